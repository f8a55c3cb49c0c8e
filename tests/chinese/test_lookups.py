import pytest

from zhupi.chinese import cedict, hsk


@pytest.mark.parametrize(
    ("word", "reading", "expected"),
    [
        ("便宜", None, "cheap; inexpensive"),
        ("东西", None, "thing; stuff"),
        ("长", "zhǎng", "chief; head"),
        ("长", "cháng", "length; long"),
        ("书", None, "book; letter; document; to write"),
        ("后", None, "back; behind"),
        ("一点儿", None, "a bit"),
    ],
)
def test_a_meaning_is_that_of_the_usual_entry_or_of_the_reading(word, reading, expected):
    assert cedict.meaning(word, reading).startswith(expected)


def test_readings_and_measure_words():
    assert cedict.readings("便宜") == ["pián yi", "biàn yí"]
    assert cedict.readings("绿色") == ["lǜ sè"]
    assert cedict.measure_words("书") == ["本", "册", "部"]
    assert (cedict.readings("二个"), cedict.meaning("二个"), cedict.measure_words("二个")) == ([], None, [])


def test_each_usual_reading_is_one_of_the_dictionarys():
    assert {w: r for w, r in cedict._usual_readings().items() if cedict.readings(w)[0] != r} == {}


def test_levels_go_by_the_standard():
    assert [hsk.level("一一", standard) for standard in ("2025", "2021", "2.0")] == [6, 7, None]
    assert hsk.level("一下", "2021") == hsk.level("一下儿", "2021") == 1
    assert hsk.label(7) == "7-9"


def test_a_meaning_is_the_one_that_a_reader_meets_and_is_fit_for_a_class():
    assert "passive" in cedict.meaning("被") and "then" in cedict.meaning("便", "biàn")
    assert [cedict.meaning(word) for word in ("鸭子", "烟花")] == ["duck", "fireworks"]


def test_each_usual_meaning_is_for_a_reading_that_the_dictionary_has():
    for word, reading in (key.split(" ", 1) for key in cedict._usual_meanings()):
        assert reading in cedict.readings(word), word
