"""Telling the quoted words that a sentence is about, as in 不要把“已经”写成“己经”, from quoted speech."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_QUOTED = re.compile(
    "|".join(
        f"{opening}[^{opening}{closing}\n]{{1,60}}{closing}"
        for opening, closing in ("“”", "‘’", "「」", "『』", "〝〞", "【】", "＂＂", '""', "''")
    )
)
_REWRITTEN = "[写读念说打拼用改换译][成作为做]"
_EXAMPLE_BEFORE = re.compile(
    rf"""(?: {_REWRITTEN} | [误错常][写读用]
      | (?:别|不[要能该]?|不应该|而|[而，；]要|[，；]应该?)[写读说用]
      | [病错例]句 | 误例 | 句子 | (?:^|[^\w])(?:错误|正确|[错误正]) | (?:错误|正确)的?(?:写法|用法|说法)
    ) [了是有为如：:\ ]{{0,3}} $""",
    re.VERBOSE,
)
_EXAMPLE_AFTER = re.compile(
    rf"""[\ ，]? (?:
        [这那][一两几]?[个句种]? (?:句子|写法|用法|说法) | 这句话(?:[里中有的不应错]|是[病错不])
      | [中里]的[“「‘"] | 应[该当]?(?:为|是[“「‘"])
      | [常被也都应该当要可以能不别误错容易替]{{0,4}} (?: {_REWRITTEN} | [写读用]错 | 混淆 )
      | 这?[是有]一?个? (?:病句|错句|语病|错别?字|错的|错误的|不对的) | 错在 | 不通顺 | 搭配不当
    )""",
    re.VERBOSE,
)
"""These two show that even a whole sentence in quotation marks is an example."""
_WORD_BEFORE = re.compile(
    "(?:应[该当]?[是为写]|请用|成语|[动名容副量助连介义]词|分不?清楚?|区[分别])[了是有为如：: ]{0,3}$"
)
_WORD_AFTER = re.compile(
    " ?(?:[这那][一两几]?个?(?:字|词|成语|短语)|一词|[二两]?字|说的是|指的是|是指|表示|意思是|应[该当]?是"
    "|的(?:意思|含义|区别|拼音))"
)
_ABOUT_WORDS = re.compile(
    "错别?字|病句|语病|写法|用法|用词|词语|[一两这那]个[字词]|[近反同]义词|读音|混淆|[写用]错|拼写|正确的是"
)
_SPEECH_BEFORE = re.compile(r"[说问答喊叫道想讲嚷][了着]?[我你他她]?们?[，,：:]? ?$")
_SPEECH_AFTER = re.compile(r"[，,]?[^，。“「]{0,8}?[说问答喊叫道][，。：]")
_MARK = re.compile("[，。；？！,;?!…]")
_LINKED = re.compile(" ?(?:[、，,/和与或跟及]|还是|而不是|不是|而非)? ?")
_SENTENCE_END = re.compile("[。？！\n]")
_LONGEST_WORD, _LONGEST_PHRASE, _REACH = 4, 10, 30


class Mention(NamedTuple):
    """The offsets of what stands between two quotation marks."""

    start: int
    end: int
    is_discussed: bool
    """The sentence talks about this wording. Otherwise it is only a word in quotation marks, like a label."""


def mentions(text: str) -> Iterator[Mention]:
    """Yields the quotations of a text in simplified script that are no speech."""
    for series in _series(text):
        before = text[max(series[0].start() - _REACH, 0) : series[0].start()]
        after = text[series[-1].end() : series[-1].end() + _REACH]
        is_example = bool(_EXAMPLE_BEFORE.search(before) or _EXAMPLE_AFTER.match(after))
        is_speech = bool(_SPEECH_BEFORE.search(before) or _SPEECH_AFTER.match(after))
        sentence = _SENTENCE_END.split(before)[-1] + _SENTENCE_END.split(after)[0]
        is_about_words = bool(_WORD_BEFORE.search(before) or _WORD_AFTER.match(after))
        if not _SPEECH_BEFORE.search(before):
            is_about_words |= bool(_ABOUT_WORDS.search(sentence))
        for quoted in series:
            start, end = quoted.start() + 1, quoted.end() - 1
            is_phrase = end - start <= _LONGEST_PHRASE and not _MARK.search(quoted[0])
            if is_example or (is_phrase and is_about_words):
                yield Mention(start, end, True)
            elif is_phrase and end - start <= _LONGEST_WORD and (len(series) > 1 or not is_speech):
                yield Mention(start, end, False)
            else:
                inner = mentions(text[start:end])
                yield from (
                    Mention(start + each.start, start + each.end, each.is_discussed) for each in inner
                )


def _series(text: str) -> Iterator[list[re.Match[str]]]:
    """Quotations that are listed together, as in “的”“地”和“得”, share what is said of them."""
    series: list[re.Match[str]] = []
    for quoted in _QUOTED.finditer(text):
        if series and not _LINKED.fullmatch(text, series[-1].end(), quoted.start()):
            yield series
            series = []
        series.append(quoted)
    if series:
        yield series
