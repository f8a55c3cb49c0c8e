"""Hiding what is not prose within a text's lines: tags, code, maths, templates, link targets and paths.

Each repeat in these patterns is bounded or stops at the next opening, so unclosed ones take linear time.
"""

import re

from zhupi.chinese.text import HANZI, has_hanzi
from zhupi.formats.flowed import PARAGRAPH_END
from zhupi.gec.prose.file_names import file_names
from zhupi.gec.tokens import MASK, without_urls

_SIGN = re.compile(r"[<{\[&*~`#\\$%()=|>+.-]")
_GOES_ON = rf"(?!{PARAGRAPH_END}|\n[^\S\n]*\n)"
"""No paragraph ends here."""
_BRACKETS = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\)){0,300}+\)){0,1000}+\)"
_LABEL = rf"(?:`[^`\n]{{0,200}}+`|[^\[\]\\{PARAGRAPH_END}]|\\.|\[[^\[\]]*+\]){{0,500}}+"
_TARGET = rf"""
    \( \s*+ (?: <[^<>\n]*+> | (?: \\. | [^()\s] | {_BRACKETS} )*+ )
       (?: \s++ (?: "(?:\\.|[^"]){{0,1000}}+" | '(?:\\.|[^']){{0,1000}}+' | {_BRACKETS} ) )? \s*+ \)
    | {_BRACKETS} | \[[^\[\]]*+\]
"""
_ATTRIBUTES = r"""
    (?: \s++ [a-z:@\#\[(*] (?: "[^"]{0,2000}+" | '[^']{0,2000}+' | => | [^<>] ){0,2000}+ | \s*+ ) /?>
"""
_MARKUP = re.compile(
    rf"""
    (?P<block>
        <(?P<element>pre|script|style|textarea|math|svg)\b (?:(?!<(?P=element)\b).)*? </(?P=element)\s*>
      | \[code\b (?:(?!\[code\b).)*? \[/code\]
      | \{{[%{{][<%-]?\s*(?P<tag>raw|highlight|code|codeblock|mermaid|plantuml|math|katex)\b
        (?:(?!\b(?P=tag)\b).)*? (?:end|/)(?P=tag)[^{{}}]*+\}}++
      | \\begin\{{(?P<environment>[a-z*]{{1,30}})\}}
        (?:(?!\\begin\{{(?P=environment)).)*? \\end\{{(?P=environment)\}}
      | </?(?:br|hr|p|div|li|[uod]l|d[dt]|t[dhr]|table|h[1-6]|title|blockquote|option|button|section|summary)
        {_ATTRIBUTES}
      | ```[a-z]*+\r?\n (?:(?!```)[^{PARAGRAPH_END}])*+ (?:```)?
      | (?-i:\\N) )
    | (?P<maths>
        \$\$ (?:{_GOES_ON}.)+? \$\$ | \$\$(?=[ \t]*+[\r\n{PARAGRAPH_END}]) .+? \$\$ | \$\$
      | \$ (?![，。、；：？！]|\d[\d.,]*+\s*+[{HANZI}，。、；：？！])
        (?:{_GOES_ON}[^$。]){{1,1000}}+ \$ (?!\d)
      | \\\( (?=[^\n]{{0,200}}?[=^_+\\][^)]) (?:(?!\\\().){{1,2000}}? \\\)
      | \\\[ (?=[\r\n{PARAGRAPH_END}]|[^\]]{{0,200}}?[=^_+\\][^\]]) (?:(?!\\\[).){{1,2000}}? \\\] )
    | (?P<escaped> \\[!-/:-@\[-`{{-~] )
    | (?P<code>
        (?<!`)(?P<ticks>`++) (?:{_GOES_ON}.)+? (?<!`)(?P=ticks)(?!`)
      | <(?P<inline>code|kbd|samp|tt|var)\b (?:(?!<(?P=inline)\b).)*? </(?P=inline)\s*>
      | !?\[\[ (?:(?!\[\[)[^\n])*? \]\]
      | !\[{_LABEL}\] (?:{_TARGET})? | \[{_LABEL}\]\[\] | \[img\][^\[\]]*+\[/img\]
      | \[[ ]?["'][^\[\]\n]*["'][ ]?\](?![(\[])
      | (?<![{HANZI}\w.]) [{HANZI}\w.]{{1,40}}+ (?: \(\) | {_BRACKETS} (?=函[数數式]) )
      | (?<=[调調]用) [{HANZI}\w.]{{1,8}}+ {_BRACKETS}
      | <[a-z][a-z0-9+.-]*+:[^\s<>]*+> )
    | (?P<unseen>
        <!-- (?:(?!<!--).)*? --> | <!\[CDATA\[ (?:(?!<!\[).)*? \]\]> | <![a-z][^<>]*+>
      | </?[a-z][a-z0-9:._-]{{0,40}} {_ATTRIBUTES}
      | </[{HANZI}]++> | <[{HANZI}]++\s++[^\s<>=]++=[^<>]*+>
      | <(?P<name>[{HANZI}]++)>(?=.{{0,2000}}?</(?P=name)>)
      | \{{\\[^{{}}]{{1,200}}\}}
      | \[/?(?:[bius]|url|color|size|font|quote)(?:=[^\[\]]{{1,200}})?\](?![(\[])
      | \[\^[^\[\]]++\]:? | \[![a-z]++\]
      | &(?:nbsp|ensp|emsp); )
    | (?P<template>
        \{{\{{ (?:(?!\{{\{{).)*? \}}\}}++ | \{{% (?:(?!\{{%).)*? %\}} | <[%?] (?:(?!<[%?]).)*? [%?]>
      | \{{ (?:[^{{}}{PARAGRAPH_END}]|\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*+\}}){{1,2000}}+ \}}
      | %\([^()\n]++\)[a-z] )
    | (?P<link> \[(?P<words>{_LABEL})\] (?:{_TARGET}) )
    | (?P<call>
        (?<![a-z0-9_]) (?: [a-z_][a-z0-9_]*+ {_BRACKETS} | \((?:[^\s(),，。]++,[ ])++[^\s(),，。]++\) ) )
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE | re.DOTALL | re.ASCII,
)
_LINE_MARKS = re.compile(
    rf"(?<![^\r\n{PARAGRAPH_END}])(?:[ \t]*+(?:>|(?:[-+*]|#{{1,6}}|\d{{1,9}}[.)]|\[[ xX]\])(?=\s)))++"
)
"""Those of a quotation, a list or a heading."""
_GLOSS = re.compile(rf"[a-z]?[A-Z][A-Za-z0-9]*\([{HANZI}，、,]+\)")
"""A name with its explanation, as in HSK(汉语水平考试), which is no call."""
_EMPHASIS = re.compile(r"(\*{1,3}|~~)([^*~\n]{1,500})\1")
_TABLE_ROW = re.compile(r"^[ \t]*+\|.*\|", re.MULTILINE)
_LINE = re.compile(f"[^\r\n{PARAGRAPH_END}]+")
_STATEMENT = re.compile(
    r"""\s*+ (?:
        (?: def | class | return | import | from | if | elif | for | while | function | const | let | var
          | echo | SELECT | INSERT | UPDATE | DELETE | CREATE | \$ | >>> ) [ ]
      | select [ ] .{1,500} [ ]from[ ]
      | [\w.]{1,8}+ \( [^(),]*+ , [^()]*+ \) ;? \s*+ $
      | [\w.\[\]]++ [ ]++ [-+*/:]?= [ ]++ \S | [A-Za-z_][A-Za-z0-9_.]*+ = \S )""",
    re.VERBOSE,
)
_CODE_SIGN = re.compile("[A-Za-z=$>(]")
_STRING_OR_COMMENT = re.compile(r"""\"[^"]*+"|'[^']*+'|\s(?:\#|//|--)\s.*""")
_FULL_WIDTH = re.compile("[，。、；：？！]")


def hide_markup(text: str) -> str:
    """Returns a text of the same length that holds only the prose.

    Whatever a sentence reads like a word, such as code or a path, becomes `MASK`. Tags become spaces, and
    what ends a sentence, such as `<br>` or a table's `|`, becomes `PARAGRAPH_END`.
    """
    if _CODE_SIGN.search(text):
        text = _LINE.sub(_without_statement, text)
    if _SIGN.search(text):
        text = _LINE_MARKS.sub(blank, text)
        text = _MARKUP.sub(_hidden, text)
        text = _EMPHASIS.sub(lambda found: found[2].center(len(found[0])), text)
        text = _TABLE_ROW.sub(lambda row: row[0].replace("|", PARAGRAPH_END), text)
    return _without_file_names(without_urls(text))


def is_punctuated(line: str) -> bool:
    """Returns whether a line has Chinese punctuation outside of what would be its strings and its comment."""
    return _FULL_WIDTH.search(_STRING_OR_COMMENT.sub("", line)) is not None


def blank(found: re.Match[str]) -> str:
    """Returns spaces to stand for a match."""
    return " " * len(found[0])


def _without_statement(line: re.Match[str]) -> str:
    """Code also turns up without any fence, as a row of its own."""
    is_code = _STATEMENT.match(line[0]) and not is_punctuated(line[0])
    return MASK * len(line[0]) if is_code else line[0]


def _hidden(found: re.Match[str]) -> str:
    kind, size = found.lastgroup, len(found[0])
    if kind == "link":
        words = _MARKUP.sub(_hidden, found["words"])
        return f" {words}".ljust(size)
    if kind == "escaped" or (kind == "call" and not _is_call(found)):
        return found[0]
    if kind == "block" or PARAGRAPH_END in found[0]:
        return PARAGRAPH_END * size
    return " " * size if kind == "unseen" else MASK * size


def _is_call(found: re.Match[str]) -> bool:
    """One without hanzi needs no mask, as nothing in it can be edited."""
    follows_code = found.string.endswith(("=", "."), 0, found.start())
    return has_hanzi(found[0]) and (follows_code or not _GLOSS.fullmatch(found[0]))


def _without_file_names(text: str) -> str:
    pieces, position = [], 0
    for start, end in file_names(text):
        pieces += [text[position:start], MASK * (end - start)]
        position = end
    return "".join(pieces) + text[position:]
