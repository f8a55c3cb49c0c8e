"""Why a file was left out or read only in part, in words for a teacher who uses no terminal.

The readers' own messages are in English and name flags. Those go to standard error and to summary.csv.
"""

import re
from typing import NamedTuple

from zhupi.gec.feedback.explanations import Language


class Reason(NamedTuple):
    """A kind of trouble with a file: a `code` for programs, and what to tell a person in each language."""

    code: str
    zh: str
    en: str

    def text(self, language: Language) -> str:
        """Returns the words in this language."""
        return self.zh if language == "zh" else self.en


_UNREADABLE = Reason(
    "unreadable",
    "文件打不开，可能已经损坏。请重新保存一次。",
    "It cannot be opened, and may be damaged. Save it again.",
)
_BY_MESSAGE = {
    # These quote a library, whose words could pass for any of the other signs.
    "^(is damaged|not readable as|cannot be read)": _UNREADABLE,
    "this kind of file": Reason(
        "kind",
        "不支持这种文件，请另存为 .docx 或 .txt。",
        "This kind of file is not read. Save it as .docx or .txt.",
    ),
    "is encrypted": Reason(
        "encrypted",
        "文件有密码，或者是旧版 Word 格式。请去掉密码，另存为 .docx。",
        "It has a password, or is in an old Word format. Save it as .docx, with no password.",
    ),
    "open it in Word": Reason(
        "imported",
        "文件里有导入的内容，读不出来。请用 Word 打开，再保存一次。",
        "It has imported text that cannot be read. Open it in Word and save it again.",
    ),
    "holds no Chinese": Reason(
        "no_chinese",
        "没有找到中文正文。图片和代码里的文字读不出来。",
        "No Chinese text was found in it. Text in pictures or in code is not read.",
    ),
    "is not reviewed;": Reason(
        "unread",
        "只读了正文。页眉、页脚、批注、图表、图片或隐藏的文字没有读。",
        "Only the body was read, not the text in headers, footers, comments, pictures or hidden passages.",
    ),
    "indented by four": Reason(
        "indented",
        "缩进四个空格的行在 Markdown 里是代码，没有批改。",
        "Lines indented by four spaces are code in Markdown, and were not reviewed.",
    ),
    "over the limit|too large": Reason(
        "too_long", "文件太长，请分成几个文件。", "It is too long. Split it into several files."
    ),
    "encoding|invalid bytes": Reason(
        "encoding",
        "读不出文字，请另存为 .docx 或 UTF-8 文本。",
        "Its text cannot be read. Save it as .docx, or as text in UTF-8.",
    ),
    "needs the task": Reason(
        "no_rater",
        "粤语文章需要难词模型，本服务器没有启用。",
        "A Cantonese passage needs the model that rates words, and this server was started without it.",
    ),
    "Cantonese|Japanese": Reason(
        "language",
        "全文或部分句子看起来是粤语或日语，不是普通话，这些内容没有处理。",
        "Some or all of it seems to be Cantonese or Japanese rather than Mandarin, and that was left alone.",
    ),
}


def reason_for(message: str) -> Reason:
    """Returns the kind of trouble that a reader's `message` reports. The message must not hold the path."""
    return next((reason for sign, reason in _BY_MESSAGE.items() if re.search(sign, message)), _UNREADABLE)
