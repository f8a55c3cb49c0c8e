import pytest

from zhupi.chinese.text import is_hanzi
from zhupi.gec.prose.markdown import mask


@pytest.mark.parametrize(
    "text",
    [
        "好`码`好``码`码``好`码\n码`好",
        "好\n\n```码\n码\n\n码\n```\n好\n\n    码\n\n~~~\n码",
        "- 好\n\n  ```\n  码\n  ```\n> 1. 好\n>\n>        码",
        '好[好](http://a.cn/码_(码) "码")好![码](码.png)好[![码](码)](码)好',
        "好[好][码]好[码]好\n\n[码]: http://a.cn/码",
        "好<http://a.cn/码>好<span title='码'>好</span><code>码</code><!-- 码 -->好",
        "---\ntitle: 码\n---\n# 好\n\n| 好 | `码` |\n|---|---|\n| **好** | 好 |",
        "好\\[好\\]好\\`好\\`好",
        "好 https://a.cn/a_码 好[好]好a<b，好c>好<CODE>码</CODE>",
        '好[好](a_(b_(码)))好[好](a "码)码")好',
        "---\n# 码\n码: 码\n---\n好",
        "好[好\n\n好]好`好",
        "```\n> ```\n码\n```\n好\n- > ~~~\n  > 码\n  >\n  > 码",
        "好\n>     码\n\n> ```\n> 码\n\n好",
        "--- \n'码': |\n  ```\n\n  码\n...\n好",
        "title: 码\ntags:\n  - 码\n---\n好",
        "---\n好，好：好\n\n---",
        "好\n\n$$\n码\n\n码\n$$\n\n好{{ 码 }}好[^码]\n\n[^码]: 好好",
        "<script>\n码\n\n码\n</script>\n\n<div\n  title='码'>\n好\n</div>\n\n<!--\n\n码\n-->",
        "# 码 码\n\n# 好\n\n[好](#码-码)",
        "# 码\n\n# 码码\n\n好[[#码]][好](./a.md#码码-1)",
        "<details>\n<summary>好</summary>\n```\n码\n\n码\n```\n</details>\n\n好",
        "| 好 | `码|码` |\n|---|---|---|\n\n好 | 好\n-|-\n`码|码` | 好",
        "!!! note\n\n    好\n\n        码\n\n[^1]: 好\n\n    好",
        "好{\n\n好\n\n好}\n\n\\[\n码\n\\]\n\n{% mermaid %}\n码\n{% endmermaid %}",
    ],
)
def test_only_prose_reaches_the_models(text):
    prose, editable, _ = mask(text)
    assert len(prose) == len(editable) == len(text)
    assert [is_hanzi(char) for char in prose] == [char == "好" for char in text]
    assert all(free == (char == "好") for char, free in zip(text, editable, strict=True) if is_hanzi(char))


def test_markup_leaves_no_token_to_edit_beside():
    assert mask("> - **他**跑`a`。")[0] == "      他  跑___。"


def test_an_indented_paragraph_is_noticed():
    assert mask("# 题目\n\n    他跑的很快。").hides_indented_chinese
    assert not mask("题目\n\n    print(1)").hides_indented_chinese
