"""Why a file was left out or read only in part, in words for a teacher who uses no terminal.

The readers' own messages are in English and name flags. Those go to standard error and to summary.csv.
"""

from typing import NamedTuple

from zhupi.gec.feedback.explanations import Language


class Reason(NamedTuple):
    """What to tell a person about a kind of trouble with a file, in each language."""

    zh: str
    en: str

    def text(self, language: Language) -> str:
        """Returns the words in this language."""
        return self.zh if language == "zh" else self.en


class Caveat(NamedTuple):
    """Why a part of a file was passed over: a key of `REASONS`, and the reader's own words."""

    code: str
    detail: str


UNREADABLE = "unreadable"
"""The code of a failure whose error has no code that is among the `REASONS`."""

REASONS = {
    UNREADABLE: Reason(
        "文件打不开，可能已经损坏。请重新保存一次。",
        "It cannot be opened, and may be damaged. Save it again.",
    ),
    "kind": Reason(
        "不支持这种文件，请另存为 .docx 或 .txt。",
        "This kind of file is not read. Save it as .docx or .txt.",
    ),
    "encrypted": Reason(
        "文件有密码，或者是旧版 Word 格式。请去掉密码，另存为 .docx。",
        "It has a password, or is in an old Word format. Save it as .docx, with no password.",
    ),
    "imported": Reason(
        "文件里有导入的内容，读不出来。请用 Word 打开，再保存一次。",
        "It has imported text that cannot be read. Open it in Word and save it again.",
    ),
    "no_chinese": Reason(
        "没有找到中文正文。图片和代码里的文字读不出来。",
        "No Chinese text was found in it. Text in pictures or in code is not read.",
    ),
    "unread": Reason(
        "只读了正文。页眉、页脚、批注、图表、图片或隐藏的文字没有读。",
        "Only the body was read, not the text in headers, footers, comments, pictures or hidden passages.",
    ),
    "indented": Reason(
        "缩进四个空格的行在 Markdown 里是代码，没有批改。",
        "Lines indented by four spaces are code in Markdown, and were not reviewed.",
    ),
    "too_long": Reason("文件太长，请分成几个文件。", "It is too long. Split it into several files."),
    "encoding": Reason(
        "读不出文字，请另存为 .docx 或 UTF-8 文本。",
        "Its text cannot be read. Save it as .docx, or as text in UTF-8.",
    ),
    "unanswered": Reason(
        "模型没能检查这一篇，请再试一次。", "The model gave no usable answer for it. Try it again."
    ),
    "no_rater": Reason(
        "粤语文章需要难词模型，本服务器没有启用。",
        "A Cantonese passage needs the model that rates words, and this server was started without it.",
    ),
    "language": Reason(
        "全文或部分句子看起来是粤语或日语，不是普通话，这些内容没有处理。",
        "Some or all of it seems to be Cantonese or Japanese rather than Mandarin, and that was left alone.",
    ),
}
