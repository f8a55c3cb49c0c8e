import json
from dataclasses import replace

import pytest

from tests.marked import parse
from zhupi.errors import InputError
from zhupi.gec.records import Edit, apply_edits
from zhupi.serve.languagetool import Check


def edit(text, start, end, replacement):
    kind = "missing" if start == end else "substitution" if replacement else "redundant"
    return Edit(start, end, text[start:end], replacement, kind, 0.5)


def applied(document, matches):
    """As an editor does it, in UTF-16."""
    units = document.encode("utf-16-le")
    for match in reversed(matches):
        start, end = 2 * match["offset"], 2 * (match["offset"] + match["length"])
        units = units[:start] + match["replacements"][0]["value"].encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


@pytest.mark.parametrize(
    ("text", "spans", "underlined"),
    [
        ("😀😀他跑的很快", [(4, 5, "得")], ["的"]),
        ("𠮷请把门关。", [(5, 5, "上")], ["关"]),
        ("去学校", [(0, 0, "我")], ["去"]),
        ("👍🏽去 学校", [(2, 2, "我"), (4, 4, "了")], ["去", "学"]),
        ("她比我很高", [(3, 4, ""), (4, 4, "还")], ["很"]),
        ("好", [(0, 0, "很"), (1, 1, "。")], ["好"]),
    ],
)
def test_applying_the_matches_gives_the_corrected_text(text, spans, underlined):
    edits = [edit(text, *span) for span in spans]
    matches = Check({"language": "zh-CN", "text": text}).reply(edits)["matches"]
    assert applied(text, matches) == apply_edits(text, edits)
    contexts = [
        (m["context"]["text"].encode("utf-16-le"), m["context"]["offset"], m["length"]) for m in matches
    ]
    assert [
        units[2 * at : 2 * (at + length)].decode("utf-16-le") for units, at, length in contexts
    ] == underlined


def test_markup_is_counted_and_never_edited():
    parts = [{"markup": "<p 😀>"}, {"text": "他跑"}, {"markup": "<b>"}, {"text": "的快"}]
    parts += [{"markup": "</p>", "interpretAs": "\n\n"}, {"text": "去学校"}]
    check = Check({"language": "auto", "data": json.dumps({"annotation": parts})})
    assert check.text == "他跑的快\n\n去学校"
    document = "".join(part.get("text") or part["markup"] for part in parts)
    edits = [edit(check.text, 2, 3, "得"), edit(check.text, 6, 6, "我")]
    matches = check.reply(edits)["matches"]
    assert applied(document, matches) == "<p 😀>他跑<b>得快</p>我去学校"
    assert [match["sentence"] for match in matches] == ["他跑的快", "去学校"]
    assert check.reply([edit(check.text, 1, 3, "走得")])["matches"] == []


@pytest.mark.parametrize(
    ("form", "rules"),
    [
        ({"disabledRules": "X,ZHUPI_MISSING"}, ["ZHUPI_REDUNDANT"]),
        ({"disabledCategories": "GRAMMAR"}, []),
        ({"enabledOnly": "true", "enabledRules": "ZHUPI_MISSING"}, ["ZHUPI_MISSING"]),
    ],
)
def test_rules_can_be_switched_off(form, rules):
    check = Check({"language": "zh", "data": '{"text": "她很很高"}', **form})
    matches = check.reply([edit(check.text, 1, 2, ""), edit(check.text, 4, 4, "。")])["matches"]
    assert [match["rule"]["id"] for match in matches] == rules


@pytest.mark.parametrize(
    ("form", "named"),
    [
        ({"text": "a"}, "language"),
        ({"language": "en-US", "text": "a"}, "language"),
        ({"language": "zh"}, "exactly one"),
        ({"language": "zh", "text": "", "data": "{}"}, "exactly one"),
        *(({"language": "zh", "data": d}, "data") for d in ("", "[]", "{}", '{"annotation": [{"text": 1}]}')),
    ],
)
def test_a_bad_form_names_its_field(form, named):
    with pytest.raises(InputError, match=named):
        Check(form)


def test_a_match_is_a_whole_word_and_says_why():
    text, edits = parse("这里的菜很便[易>宜]。")
    (match,) = Check({"language": "zh", "text": text, "motherTongue": "de"}).reply(edits)["matches"]
    assert (match["offset"], match["length"], match["replacements"]) == (5, 2, [{"value": "便宜"}])
    assert match["message"].startswith("Same sound: 便易 → 便宜. 易 (yì) and 宜 (yí)")
    assert (match["rule"]["id"], match["rule"]["subId"]) == ("ZHUPI_SUBSTITUTION", "same_sound")


def test_a_textbook_rule_is_named_and_can_be_switched_off():
    text, (found,) = parse("虽然很累，[所以>但是]我去了。")
    edits, form = [replace(found, rule="although")], {"language": "zh", "text": text}
    (match,) = Check(form).reply(edits)["matches"]
    assert (match["rule"]["id"], match["shortMessage"]) == ("ZHUPI_TEXTBOOK_ALTHOUGH", "虽然……但是……")
    assert not Check(form | {"disabledRules": match["rule"]["id"]}).reply(edits)["matches"]
    assert Check(form).wants_textbook_rules
    assert not Check(form | {"disabledRules": "ZHUPI_TEXTBOOK"}).wants_textbook_rules
