"""Inside any row, only prose is edited. In these texts 码 is never prose, and 好 always is."""

import pytest

from tests.gec.scripted import reckless, rewriting
from zhupi.gec.correct.decode import Scope, correct_texts
from zhupi.gec.correct.protect import Replacements
from zhupi.gec.prose.markdown import mask_row
from zhupi.gec.settings import Decoding

ROWS = [
    "好：\n```python\ndef 码(码):\n\n    print(码, 码)\n```\n好。",
    "好：\r\n- 好\r\n  ~~~\r\n  码,码\r\n  ~~~\r\n好",
    "好\n```\n码,码",
    "~~~\n好，好。",
    "好：\n\n    码(码,码)\n    SELECT 码,码;\n\n好\n\n    好，好A好。",
    "---\n码: 码,码\n---\n好",
    "+++\n码 = '码'\n+++\n好",
    "print(码.码,码.码)",
    "SELECT 码,码 FROM 码;",
    "码 = [码, 码]  # 码，码",
    "if 好，好。",
    "好`码,码`好``码`码``好",
    "好$码(码,码)$好，好$5，好$10好。",
    "好\n$$\n码,码\n$$\n好\\(码=码\\)好\\[好\\]好\\begin{align}码,码\\end{align}",
    "好{{ 码.码 }}好{码}好${码,码}好%(码)s好{% if 码 %}好<%= 码 %>",
    "好{% raw %}码,码{% endraw %}好[code]码[/code]好",
    '{"码":"码,码","码":{"码":1}}',
    """<a href="码,码" title='码>码' @click="码(码)">好</a><code>码</code><!-- 码 -->好""",
    "<script>\n码\n\n码\n</script>好<pre>码</pre>",
    '好[好](码/码(码).md "码,码")好![码](码,码.png)好[好](#码)好[好](码 码)',
    "好[[码.码]]好![[码(码).png]]好[好][码]好[码]\n\n[码]: 码/码,码",
    "[好]: 好,好\n[好]: 好",
    "好 码.码.docx 好，好：码(码).PDF好“码,码.tar.gz”好，码_final.txt",
    "好 D:\\码\\码(码) 好，好C:/码/码.pdf好，\\\\码\\码，码\\码(码)",
    "好 /码/码.码 好，好/home/码,码，好~/码，好 ../码(码) 好",
    "好/好/好，好Node.js好example.com好.好...ok好3.5好",
    "好 $$ 好。\n\n好\n\n$$\n码,码\n$$\n好$5，好$码,码$好，好$5,好,好10$。",
    "好```\n码.码\n\n码\n```",
    '<Tab onClick={() => go()} label="码,码">好<码 码="a">好</码><码>好</码><好>',
    '好 码.码() 好 df["码"] 好 =SUM(码,码) 好 getName(码)，HSK(好)iPhone(好,好)',
    "select 码,码 from 码\n好=好",
    "好 docs/码 好，好在/码/码，好 $HOME/码，TCP/IP/UDP好，Windows/Linux/好",
    "好：码.JSON，码.Docx，码.3gp，好“码 码.docx”好.net好，好好好好好,码.jpg",
    "好，码@码.中国，码.码@码.码.公司好，码.中國，好@好.好，好.中国好",
    "好https://a.org/wiki/IP码，好www.a.cn/s?ie=8&wd=py码。好https://a.cn/a好。",
    "好，码/码/码目录，好路径是码/码，好/好目录",
    "码(码,码);\n好调用码(码,码)好，码(码,码)函数好(好,好)好\n好(好)\n好(好,好)。",
]


def correct(text, predict, **scope):
    return correct_texts([text], predict, Decoding(), scope=Scope(**scope))[0]


@pytest.mark.parametrize("text", ROWS)
def test_only_prose_is_read(text):
    masked = mask_row(text)
    assert len(masked) == len(text) and "码" not in masked and masked.count("好") == text.count("好")


@pytest.mark.parametrize("text", ROWS)
@pytest.mark.parametrize("textbook_rules", [False, True])
def test_no_model_rule_or_replacement_reaches_the_rest(text, textbook_rules):
    replacements = Replacements((("码", "马"),))
    result = correct(text, reckless, replacements=replacements, textbook_rules=textbook_rules)
    assert result.corrected.count("码") == text.count("码")
    for edit in result.edits:
        assert (
            "码" not in text[max(edit.start - 1, 0) : edit.start] or "码" not in text[edit.end : edit.end + 1]
        )


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("他跑的很快,请打开报告.终稿.docx看看。", "他跑的很快,请打开__________看看。"),
        ("文件在D:\\资料\\合同(新).pdf里。", "文件在_______________里。"),
        ("请调用合计(单价, 数量)。", "请调用__________。"),
        ("- [x] *他*跑", "       他 跑"),
    ],
)
def test_where_a_name_or_a_mark_begins(text, read):
    assert mask_row(text) == read


def test_a_replacement_applies_right_up_to_what_is_masked():
    replacements = Replacements((("帐号", "账号"), ("http", "HTTP")))
    result = correct("帐号{{ x }}帐号`x` http://a.cn", rewriting({}), replacements=replacements)
    assert result.corrected == "账号{{ x }}账号`x` http://a.cn"


def test_a_tables_cells_are_read_apart():
    seen = []
    correct("| 北京 | 北京烤鸭 |", rewriting({}, seen=seen))
    assert seen == [["北京", "北京烤鸭"]]


@pytest.mark.parametrize(
    ("text", "rules", "corrected"),
    [
        ("**重要**然后走。", {"要然": "要，然"}, None),
        ("**“好”**，他说。", {"，": ""}, None),
        ("用`甲`的`乙`。", {"的": ""}, None),
        ("他<b>的</b>来了。", {"的": ""}, None),
        ("- 起锅", {"起锅": ""}, None),
        ("他**跑的**很快。", {"跑的": "跑得"}, "他**跑得**很快。"),
        ("[他跑的很快](跑的)", {"跑的": "跑得"}, "[他跑得很快](跑的)"),
    ],
)
def test_an_edit_keeps_the_markup_working(text, rules, corrected):
    assert correct(text, rewriting(rules, 0.95)).corrected == (corrected or text)
