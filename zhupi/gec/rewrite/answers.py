"""Finding the corrected sentence in what a generator wrote, or the reason why there is none."""

import re
from collections import Counter

from zhupi.chinese.script import to_simplified
from zhupi.chinese.text import is_hanzi, sentence_spans
from zhupi.models.chat import Answer

_REMARK = "the model answered with a refusal or a remark, not with the sentence"
_INCOMPLETE = "the model's answer leaves out a part of the sentence"
_OPENING = re.compile(r"\s*(?:```\w*\s*|<answer>\s*)?")
_LABEL = re.compile(
    r"[^\n：:]{0,24}(?:[纠改更修]正|修改|正确|输出|答案|结果|(?i:correct|output|answer))[^\n：:]{0,12}[：:]\**\s*"
)
_LEAD_IN = re.compile("[^：:]*[：:]")
_LINE_END = re.compile("\n|```|</answer>")
_QUOTED = re.compile(r'([“"「`*]+)(.+?)[”"」`*]+\s*')
_SHOP_TALK = re.compile(
    "句子|原句|此句|这句|该句|原文|文本|语法|语病|病句|拼写|错别字|错误|无误|有误|正确|无需|[纠改更修]正|修改|改为|应为"
    "|抱歉|对不起|无法|助手|^(?:好的|当然|是的)[，,]"
)
_ENDING = re.compile('[。！？!?][”’」』）"]*$')


def sentence_in(answer: Answer, source: str) -> Answer:
    """Returns the part of `answer` that is `source` corrected, or else an answer with a fault.

    Thoughts, a label such as 改正：, enclosing quotation marks and any further lines are left out.
    """
    answer = answer.without_thoughts()
    if answer.fault:
        return answer
    answer = _after(_OPENING, answer)
    label = _LABEL.match(answer.text)
    lead_in = _LEAD_IN.match(source)
    if label and not (lead_in and _is_from(label[0], lead_in[0])):
        answer = _after(_OPENING, _after(_LABEL, answer))
    if line_end := _LINE_END.search(answer.text):
        answer = answer.part(0, line_end.start())
    quoted = _QUOTED.fullmatch(answer.text)
    if quoted and is_hanzi(source[0]):
        answer = answer.part(*quoted.span(2))
    return answer._replace(fault=_fault(to_simplified("".join(answer.text.split())), "".join(source.split())))


def _after(pattern: re.Pattern[str], answer: Answer) -> Answer:
    match = pattern.match(answer.text)
    return answer.part(match.end(), len(answer.text)) if match else answer


def _fault(text: str, source: str) -> str | None:
    if not text:
        return "the model's answer was empty"
    source = to_simplified(source)
    written = _hanzi(text)
    given = _hanzi(source)
    if _talks_shop(text, source):
        return _REMARK
    # A word or two can change altogether.
    if len(written) == len(given) <= 2:
        return None
    parts = [part for start, end in sentence_spans(text) for part in re.split("[：:]", text[start:end])]
    if not 0 < len(written) <= 1.5 * len(given) + 4 or not all(_is_from(part, source) for part in parts):
        return _REMARK
    lacks_ending = _ENDING.search(source) and is_hanzi(text[-1]) and len(written) < len(given) - 1
    if len(written) < 0.6 * len(given) - 1 or lacks_ending:
        return _INCOMPLETE
    return None


def _talks_shop(text: str, source: str) -> bool:
    """Whether the text has a word of a remark that is neither in the source nor mends a word of it."""
    for match in _SHOP_TALK.finditer(text):
        is_new = source.count(match[0]) < text.count(match[0])
        is_spelt_anew = len(text) <= len(source) + 1 and not set(match[0]).isdisjoint(source)
        if is_new and not (is_spelt_anew and _shared(text, source) >= 0.75 * len(_hanzi(text))):
            return True
    return False


def _is_from(text: str, source: str) -> bool:
    """Whether at least half of the text's hanzi are the source's."""
    return 2 * _shared(text, source) >= len(_hanzi(text))


def _shared(text: str, source: str) -> int:
    return (Counter(_hanzi(text)) & Counter(source)).total()


def _hanzi(text: str) -> list[str]:
    return list(filter(is_hanzi, text))
