"""Finding the file names, paths and addresses in Chinese prose, which sets them off by no spaces.

Where it is unclear how far a name reaches, it is taken to reach further, as an edit would break it.
"""

import re
from collections.abc import Iterator

from zhupi.chinese.text import HANZI, has_hanzi

_SIGN = re.compile(r"[./\\]")
_SUFFIX = r"""
    \. (?!net(?![a-z]))
    (?: [a-z][a-z0-9]{0,9} | [A-Z][A-Z0-9]{1,4} | 7z | 3gp | Docx? | Xlsx? | Pptx? | Pdf | Txt | Jpg )
    (?! [A-Za-z0-9] | \.[A-Za-z] )
"""
_CHINESE_DOMAIN = "中[国國]|公司|[网網][络絡址]|政[务務]|公益|香港|[台臺][湾灣]"
_EXTENSION = re.compile(
    rf"""(?<=[^.]) {_SUFFIX}
    | @ [\w.-]{{1,60}} \. (?:{_CHINESE_DOMAIN})
    | (?<=[{HANZI}]) \. (?:{_CHINESE_DOMAIN}) (?![{HANZI}])""",
    re.VERBOSE,
)
"""What ends a file's name, an e-mail address or a domain."""
_FOLDER = "目[录錄]|文件[夹夾]|[资資]料[夹夾]|路[径徑]"
_RUN = re.compile(
    rf"""(?<=[“「《"]) [^\n，。：“”「」《》"]{{1,100}}? {_SUFFIX} (?=[”」》"])
    | [^\s，。、；：？！“”‘’「」『』《》"'<>|]+""",
    re.VERBOSE,
)
"""What could hold a name. Only one in quotation marks may have spaces."""
_PATH = re.compile(
    rf"""
    (?<![A-Za-z0-9]) [A-Za-z]:[\\/]
    | (?<![!-~]) (?: ~ | \.\.? | [$%][A-Za-z_]++%? ) [\\/]
    | (?<![!-~]) / [A-Za-z_.][A-Za-z0-9_.-]*+ /
    | (?: ^ | (?<=[在到至于於]) ) / [^/]++ /
    | ^ .*? (?:{_FOLDER}) [是为為] [^/]{{1,40}}+ /
    | ^ [^/]++ / (?= [^/]++ / .{{1,100}}? (?:{_FOLDER}) )
    | ^ (?: [^\\:]*+ \\++ [{HANZI}] | [a-z_.][a-z0-9_.-]{{2,}}+ / (?: [a-z0-9_.-]++ / )*+ [{HANZI}] )
    """,
    re.VERBOSE,
)
_LEAD = re.compile(
    "打[开開]|[查参參详詳][看见見阅閱]|[保储儲]存[为為在到至成]|[放存]在|命名[为為]|另存[为為]|名[为為]|叫做?|位[于於]"
    f"|(?:文件|[档檔]案|附件|名字?|名[称稱]|{_FOLDER})[是为為]|[请請][把将將]|(?<=[,;:])[把将將]"
    "|(?:[邮郵]箱|地址|[网網]址|域名)[是为為]|(?:[邮郵]件|[发發]送)[到至给給]|[访訪][问問]"
    f"|(?<=[{HANZI}]{{5}}),"
)
"""Words that introduce a name, and are seldom part of one."""
_LATIN_NAME = re.compile(rf"(?<=[{HANZI}])[A-Za-z]{{2}}[A-Za-z0-9_./-]*$")
_LONGEST_NAME = 100


def file_names(text: str) -> Iterator[tuple[int, int]]:
    """Yields the start and the end of each file name, path or address that holds hanzi."""
    if not _SIGN.search(text):
        return
    for run in _RUN.finditer(text):
        for start, end in _in_run(run[0]):
            if has_hanzi(run[0][start:end]):
                yield run.start() + start, run.start() + end


def _in_run(run: str) -> Iterator[tuple[int, int]]:
    """A name ends with its extension. A path without one ends with the run."""
    position = 0
    for extension in _EXTENSION.finditer(run):
        start = _after_lead(run, max(position, extension.start() - _LONGEST_NAME), extension.start())
        if path := _PATH.search(run[position : extension.start()]):
            yield _path_start(run, position, path), extension.end()
        elif not _LATIN_NAME.search(run, start, extension.start()):
            yield start, extension.end()
        position = extension.end()
    if path := _PATH.search(run[position:]):
        yield _path_start(run, position, path), len(run)


def _path_start(run: str, offset: int, path: re.Match[str]) -> int:
    return _after_lead(run, offset + path.start(), offset + path.end() - 1)


def _after_lead(run: str, start: int, end: int) -> int:
    """The last character before `end` always belongs to the name."""
    for lead in _LEAD.finditer(run, start, end - 1):
        start = lead.end()
    return start
