from zipfile import ZipFile

import pyarrow.parquet as pq
import pytest

from zhupi.errors import InputError
from zhupi.gec.data.prepare.clean import Pair
from zhupi.gec.data.prepare.settings import PrepareSettings, Synthetic
from zhupi.gec.data.prepare.synthetic import fitted
from zhupi.gec.model.tags import apply_tags
from zhupi.gec.steps import PreparePairs
from zhupi.pipeline.engines import Engine
from zhupi.steps.base import Context
from zhupi.training.prepared import read_report

CLEAN = [
    f"我们在{place}看见了很多{thing}，大家都觉得非常有意思。"
    for place in "山湖海河城村林园店校"
    for thing in "鸟鱼花树人车书画船马"
]


@pytest.fixture
def settings(tmp_path):
    def make(rows, format="mucgec", held_out=(), **options):
        for name, lines in (("train", rows), ("dev", held_out)):
            numbered = lines if format == "text" else [f"{n}\t{line}" for n, line in enumerate(lines)]
            (tmp_path / name).write_text("\n".join(numbered), encoding="utf-8")
        corpora, exclude = ([{"path": str(tmp_path / name), "format": format}] for name in ("train", "dev"))
        options = {"correct_share": 0, "follow_up_share": 0} | options
        return PrepareSettings(output=str(tmp_path / "out"), corpora=corpora, exclude=exclude, **options)

    return make


def prepared(settings):
    PreparePairs(settings).update(Context(Engine("local")))
    report = read_report(settings.output)
    rows = pq.read_table(settings.output).to_pylist()
    return report, [("".join(row["tokens"]), "".join(apply_tags(row["tokens"], row["tags"]))) for row in rows]


def test_rows_are_split_folded_and_counted(settings):
    rows = [
        "他跑的快。我买了一个书。\t他跑得快。我买了一本书。",
        "這個問題很複雜雜。\t這個問題很複雜。",
        "他跑的快。\t他跑得很快。",
        "她比我很高。\t跟我比她高多了。\t她比我高。",
        "这句看不懂。\t无法标注",
        "今天下雨。\t完全是另外一句话了",
    ]
    report, pairs = prepared(settings(rows))
    assert pairs == [
        ("他跑的快。", "他跑得快。"),
        ("我买了一个书。", "我买了一本书。"),
        ("这个问题很复杂杂。", "这个问题很复杂。"),
        ("她比我很高。", "她比我高。"),
    ]
    assert report["rows_dropped"] == {"no usable reference": 1}
    assert report["sentences_dropped"] == {"duplicate": 1, "rewritten": 1}
    assert (report["rows_folded"], report["spare_references"], report["rows"]) == (1, 1, 4)


def test_overlaps_are_found_on_both_sides_and_in_either_script(settings):
    held_out = [
        "我昨天去图书官借了三本很有意思的小说。\t我昨天去图书馆借了三本很有意思的小说。",
        "天汽好。\t天气好。",
    ]
    rows = [
        "天器好。\t天气好。",
        "天氣好！\t天氣真好！",
        "我前天去图书官借了三本很有意思的小说。\t我前天去图书馆借了三本很有意思的小说。",
        "他跑的快。\t他跑得快。",
    ]
    report, pairs = prepared(settings(rows, held_out=held_out))
    assert report["rows_dropped"] == {"exact overlap": 2, "near overlap": 1}
    assert pairs == [("他跑的快。", "他跑得快。")]


def test_synthetic_errors_are_seeded_and_correct_rows_have_their_share(settings):
    options = {"format": "text", "synthetic": {"copies": 3}, "correct_share": 0.2}
    report, pairs = prepared(settings(CLEAN, **options))
    assert report["written"]["correct"] / report["rows"] == pytest.approx(0.2, abs=0.04)
    assert {len(wrong) - len(right) for wrong, right in pairs if wrong != right} >= {-1, 0, 1}
    assert prepared(settings(CLEAN, **options))[1] == pairs != prepared(settings(CLEAN, seed=1, **options))[1]


@pytest.mark.parametrize(
    ("kind", "lengths"),
    [("learned", {1}), ("sound", {0}), ("drop", {-1, -2, -3}), ("double", {1, 2, 3}), ("swap", {0})],
)
def test_each_weight_makes_its_own_kind_of_error_and_spares_latin_words(settings, kind, lengths):
    weights = {name: int(name == kind) for name in ("learned", "sound", "drop", "double", "swap")}
    rows = [f"{text.replace('都', '都也')}\t{text}" for text in (f"A4 {text}" for text in CLEAN[:20])]
    options = settings(rows, synthetic={"copies": 2, "errors_per_hundred": 0.1, **weights})
    report, pairs = prepared(options)
    assert report["written"]["synthetic"] >= 30
    made = [source for source, _ in pairs if kind == "learned" or "都也" not in source]
    assert {len(source) - len("A4" + CLEAN[0]) for source in made} <= lengths
    assert all(source.startswith("A4") for source, _ in pairs)


def test_a_changed_corpus_is_noticed(settings):
    prepared(first := settings(["他跑的快。\t他跑得快。"]))
    assert is_prepared(first)
    assert not is_prepared(settings(["她跑的快。\t她跑得快。"]))


def test_a_folder_of_other_files_is_never_replaced(settings, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="not prepared data"):
        prepared(settings(["他跑的快。\t他跑得快。"]))
    assert (tmp_path / "out" / "thesis.txt").exists()


def test_a_pair_without_a_target_is_not_taught_as_correct(settings):
    report, pairs = prepared(settings(["他跑的快。\t他跑得快。", "我买了一个书。\t"], correct_share=0.5))
    assert report["rows_dropped"] == {"no usable reference": 1}
    assert not any("书" in source for source, _ in pairs)


def test_prepared_data_is_remade_when_damaged_but_not_over_a_users_file(settings, tmp_path):
    prepared(chosen := settings(["他跑的快。\t他跑得快。"]))
    (tmp_path / "out/part-00000.parquet").rename(tmp_path / "out/notes.md")
    assert not is_prepared(chosen)
    with pytest.raises(InputError, match="holds notes"):
        prepared(chosen)


def is_prepared(settings):
    step = PreparePairs(settings)
    return step.destination.is_up_to_date(step.recipe())


def test_a_small_corpus_gets_more_copies_with_errors_like_its_own(settings):
    rows = [f"{text.replace('非常', '飞常')}\t{text}" for text in CLEAN[:20]]
    report, pairs = prepared(settings(rows, synthetic={"min_rows": 100, "like_pairs": True}))
    assert report["written"] == {"real": 20, "synthetic": 100}
    # The writers only ever replace a character, so nothing is dropped or doubled.
    assert all(len(source) == len(target) for source, target in pairs)
    assert len({char for source, _ in pairs for char in source} - set("".join(rows))) > 20


def test_the_kinds_and_the_rate_of_errors_are_measured():
    sample = [Pair("我吃饭在食堂", "我在食堂吃饭"), Pair("请把门关了了", "请你把门关了"), Pair("好", "好")]
    found = fitted(Synthetic(min_rows=1000, like_pairs=True), sample, sentences=3)
    assert (found.copies, found.errors_per_hundred) == (10, 20)
    assert (found.sound, found.drop, found.double, found.swap) == (0, 1 / 3, 1 / 3, 1 / 3)
    assert fitted(Synthetic(copies=2), sample, sentences=3) == Synthetic(copies=2)


def test_a_large_archive_is_not_cut_like_a_text_file(settings, tmp_path, monkeypatch):
    monkeypatch.setattr("zhupi.formats.sections.SECTION_BYTES", 16)
    with ZipFile(tmp_path / "cged.zip", "w") as archive:
        archive.writestr("a.txt", "<TEXT>他跑的很快。</TEXT><CORRECTION>他跑得很快。</CORRECTION>")
    corpora = [{"path": str(tmp_path / "cged.zip"), "format": "cged"}]
    report, _ = prepared(settings([]).updated("", corpora=corpora, exclude=[]))
    assert report["written"]["real"] == 1
