"""The user's own lists."""

import time

import pytest

from tests.gec.scripted import rewriting
from zhupi.errors import InputError
from zhupi.gec.correct.decode import Scope, correct_texts
from zhupi.gec.correct.protect import ProtectedTerms, Replacements, as_pairs, parse_replacements, parse_terms
from zhupi.gec.settings import Decoding

LIST = {
    "帐号": "账号",
    "登陆": "登录",
    "登陆舰": "登陆舰",
    "人民": "人民币",
    "app": "App",
    "的的": "",
    "裡": "裏",
}


def correct(text, rules=None, protect=()):
    scope = Scope(replacements=Replacements(as_pairs(LIST)))
    return correct_texts(
        [text], rewriting(rules or {}), Decoding(min_confidence=0.8), ProtectedTerms(protect), scope
    )[0]


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("请登陆帐号。", "请登录账号。"),
        ("請登陸這個網站。", "請登錄這個網站。"),
        ("登陆舰来了。", "登陆舰来了。"),
        ("十元人民，五元人民币。", "十元人民币，五元人民币。"),
        ("这个app让人happy。", "这个App让人happy。"),
        ("好的的。", "好。"),
        ("在這裡，這裏。", "在這裏，這裏。"),
        ("佢哋唔識登陸。", "佢哋唔識登錄。"),
        ("见 https://a.cn/app/登陆 这一页。", "见 https://a.cn/app/登陆 这一页。"),
        ('<a title="登陆">登陆</a>', '<a title="登陆">登录</a>'),
    ],
)
def test_replacements_always_apply_to_the_text_itself(text, right):
    result = correct(text)
    assert result.corrected == right
    assert all(edit.confidence == 1 for edit in result.edits)


def test_a_replacement_outranks_the_model_and_yields_to_a_protected_term():
    assert correct("请登陆，我很高心。", {"登陆": "登山", "高心": "高兴"}).corrected == "请登录，我很高兴。"
    assert correct("十元人民。", {"人民。": "人民币。"}).corrected == "十元人民币。"
    assert correct("诺曼底登陆，请登陆。", protect=["诺曼底登陆"]).corrected == "诺曼底登陆，请登录。"


def test_a_list_takes_the_usual_separators():
    lines = ["# 注释", "", "帐号\t账号", "登陆 → 登录", "a=b", "甲,乙", "丙 丁", "的的\t", "Git Hub\tGitHub"]
    expected = {
        "帐号": "账号",
        "登陆": "登录",
        "a": "b",
        "甲": "乙",
        "丙": "丁",
        "的的": "",
        "Git Hub": "GitHub",
    }
    assert parse_replacements(lines, "list.txt") == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["错误,正确", "帐号,账号,,", ",,,", "的的,,,"],
        ["本社用词表,", "错误,正确", "帐号,账号", "的的,"],
        ["Wrong\tRight", '"帐号"\t"账号"', '"的的"\t""'],
        ["帐号;账号", "的的;"],
    ],
)
def test_a_list_saved_from_a_spreadsheet(lines):
    assert parse_replacements(lines, "list.csv") == {"帐号": "账号", "的的": ""}


@pytest.mark.parametrize(
    "lines", [["俞志鹏、邬晓彤"], ['"俞志鹏",男', "邬晓彤\t女"], ["俞志鹏;", " 邬晓彤 "]]
)
def test_terms_in_a_row_or_a_table_are_protected(lines):
    assert ProtectedTerms(parse_terms(lines)).covered("男生俞志鹏和邬晓彤") == {2, 3, 4, 6, 7, 8}


@pytest.mark.parametrize("line", ["登陆", "甲\t乙\t丙", "\t乙", "帐号\t账户"])
def test_a_bad_line_is_named(line):
    with pytest.raises(InputError, match=r"list\.txt, line 2"):
        parse_replacements(["帐号\t账号", line], "list.txt")


@pytest.mark.parametrize("entries", [["甲"], {"甲": 1}, {" ": "乙"}, {"\ud800": "乙"}])
def test_a_bad_mapping_is_refused(entries):
    with pytest.raises(InputError, match="replace"):
        as_pairs(entries)


def test_overlapping_terms_take_linear_time():
    terms, started = ProtectedTerms("啊" * length for length in range(1, 301)), time.process_time()
    assert len(terms.covered("啊" * 20_000)) == 20_000
    assert time.process_time() - started < 2


@pytest.mark.parametrize("rules", [{"就质物": "物质"}, {"权就": "权物"}, {"质物优": "质权"}])
def test_no_part_of_an_edit_to_a_protected_term_is_made(rules):
    text = "债权人有权就质物优先受偿，很高心。"
    assert correct(text, rules | {"高心": "高兴"}, ["质物"]).corrected == text.replace("高心", "高兴")
