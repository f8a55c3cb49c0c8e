"""Finding the names of people, places and works, in simplified script.

The dictionaries know famous names. Others are told by their shape: a surname and a given name that make no
word, or a run of the characters that spell foreign names.

`is_known_name` and `name_length` find the names that are sure enough to be shown as such. `possible_names`
finds those and the doubtful ones too, for a corrector that would rather leave an error than spoil a name.
Cheap tests come first throughout, so that CC-CEDICT is loaded only for a word that needs it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from zhupi.chinese import cedict, hsk, lexicon
from zhupi.chinese.text import HANZI

SURNAMES = frozenset(
    "王李张刘陈杨赵吴徐孙胡朱郭何罗郑梁谢宋唐许韩冯邓曹彭肖萧董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆汪范廖贾"
    "韦邹孟熊秦邱尹薛闫阎雷侯陶贺顾郝龚邵覃戴莫孔汤林黄柯詹欧岳樊殷倪聂乔翟俞鲁葛伍庞邢裴霍虞卞阮祁滕邬佟岑"
)
WORDLIKE_SURNAMES = frozenset(
    "周马高曾田于任金石夏付傅方白江段龙史黎毛万钱严武常温康施文牛洪安易颜庄章兰齐申尚柳梅盛凌纪舒童毕单季宁游包左关"
    "谷辛管祝焦甘景柴华喻成花路蓝赖简连古"
)
"""These are everyday characters too, so they start a name only where a name is likely."""
DOUBLE_SURNAMES = frozenset(
    ["欧阳", "司马", "诸葛", "上官", "司徒", "慕容", "皇甫", "东方", "夏侯", "令狐", "公孙"]
)
NOT_IN_NAMES = frozenset(
    "的地得了着过是在有和与跟给对把被让说也都就还又很不没我你他她它们这那个吗呢吧啊去来到要会能从为等及或已将并而"
)
FOREIGN = frozenset(
    "阿埃艾爱安奥巴拜班邦保鲍贝本比彼波伯勃博布茨达戴丹道德登迪蒂顿多厄恩尔法凡菲费芬夫弗福盖甘戈哥格根古哈海罕汉翰赫亨华"
    "霍基吉加贾杰捷金卡凯坎康考柯科克肯库昆拉莱赖兰朗劳勒雷蕾黎里丽利莉林琳隆卢鲁路伦罗洛马玛迈麦曼梅蒙米密缪摩莫姆穆"
    "纳娜奈内尼妮宁纽努诺欧帕潘佩彭皮珀普齐奇乔切琼丘萨塞赛桑瑟森沙莎什施史舒丝斯松苏索塔泰坦汤特提图托瓦万威韦维温文沃"
    "乌伍西希锡谢辛休逊雅亚扬耶伊因尤约泽扎詹朱兹佐"
)
GIVEN = frozenset(
    "明华丽红军伟芳娜敏静强磊洋勇艳杰娟涛超霞刚平辉玲桂英兰梅萍燕鹏飞宇浩凯健俊帆晨欣怡婷雪琳颖倩慧莹洁佳嘉思雨子梓轩涵"
    "文志建国海晓小春秋冬金玉秀美云龙凤林松峰山东亮光永德忠义天家新成立振世学大朋月星阳宁安乐雅诗梦彤瑶琪萱睿博泽豪毅丹芬"
)
"""Characters that are common in given names."""
TITLES = frozenset(
    """先生 小姐 女士 太太 夫人 老师 同学 教授 医生 大夫 经理 师傅 校长 主任 阿姨 叔叔 爷爷 奶奶 大爷 大妈
    伯伯 老板 律师 博士 教练 某""".split()  # noqa: SIM905
)
_INTRODUCING = frozenset("叫 名叫 叫做 是 和 与 跟 同学 老师 朋友 记者 同事 同桌 同屋".split())  # noqa: SIM905
_MAYBE_INTRODUCING = (*_INTRODUCING, "姓", "给", "对", "长", "员")
_DISTRICTS = "省市县镇乡村区州"
_PLACE_WORDS = ("山脉", "大道", "街道", "社区", "盆地", "水库", "胡同", "古镇")
_PLACES = frozenset([*_DISTRICTS, *"路街巷山河湖江岛峰岭湾溪寨屯庄桥寺", *_PLACE_WORDS])
_NAME_TAGS = ("nr", "nrt", "nrfg", "ns")
"""jieba's parts of speech for people and places."""
_OTHER_NAME_TAGS = ("nt", "nz", "j")
"""Those for organisations, other proper nouns and abbreviations."""
_CAPITALISED_WORD = re.compile(
    "(?:星期|周|礼拜)[一二三四五六日天]|[一二三四五六七八九十正腊]{1,2}月份?|.+[语话文元币]|.+[东西南北中]部|[东西南北]+部"
    "|山上|大雪|小雪|少年宫|上帝|地球|太阳|月球|互联网"
)
"""English capitalises these, and so CC-CEDICT does, but they are vocabulary."""
_EVERYDAY_FROM = 2000
"""The count in jieba's dictionary from which a character is a word in its own right."""
_COMMON_FROM = 300
"""jieba tags many everyday words of two characters as names, such as 明白 and 东西."""
_CONTEXT = 6
_LONGEST_REST = 4
"""The most characters that are taken to follow the first word of a name."""
_RUN = re.compile(f"[{HANZI}]+")
_FOREIGN_RUN = re.compile(f"[{''.join(sorted(FOREIGN))}·]{{3,}}")


@lru_cache(maxsize=1 << 16)
def is_known_name(word: str) -> bool:
    """Return whether the dictionaries have `word` as a name alone. A word of an HSK list is never one."""
    if not word[1:] or hsk.is_listed(word):
        return False
    if entries := cedict.entries(word):
        is_idiom = any("(idiom)" in sense for entry in entries for sense in entry.senses)
        if is_idiom or (_CAPITALISED_WORD.fullmatch(word) and not _is_person(word)):
            return False
        is_tagged = lexicon.tag(word) in ("ns", "nrt") and not cedict.has_everyday_sense(word)
        return all(entry.is_name for entry in entries) or (is_tagged and any(e.is_name for e in entries))
    # jieba's tags are noisy, so the word must also have the shape of a name.
    tag = lexicon.tag(word)
    if tag not in _NAME_TAGS or not NOT_IN_NAMES.isdisjoint(word):
        return False
    if FOREIGN.issuperset(word) or (tag == "ns" and word[2:] and word[-1] in _DISTRICTS):
        return True
    return len(word) < 4 and _is_full_name(word[0], word[1:], is_expected=False)


def name_length(words: Sequence[str], index: int) -> int:
    """Return how many of `words`, from `index` on, make a name that the dictionaries lack, or else 0.

    `words` are those of one run of Chinese characters.
    """
    word = words[index]
    before = words[index - 1] if index else ""
    ahead = words[index + 1 : index + 3]
    following = ahead[0] if ahead else ""
    if _is_surname(word) and (before == "姓" or following in TITLES) and not _is_counted(before):
        return int(before == "姓" or word not in "常万成路花包管单连易安于任时")
    if word in "小老阿" and following in SURNAMES:
        return 2
    if word in "小阿" and following in GIVEN:
        return 2 if following in "明红华丽强军刚" or not _is_everyday(following) else 0
    return max(_full_name_length(before, word, ahead), _foreign_length(words[index : index + 8]))


def possible_names(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each possible name that overlaps `text[start:end]`, or surrounds an empty span."""
    opening = text.rfind("《", 0, start)
    closing = text.find("》", opening)
    if opening >= 0 and closing >= end:
        yield opening, closing + 1
    near = max(start - _CONTEXT, 0), end + _CONTEXT
    for run in _FOREIGN_RUN.finditer(text, *near):
        if run.start() < end and start < run.end() and not _is_ordinary(run[0]):
            yield run.span()
    for run in _RUN.finditer(text, *near):
        for first, last in _names_in_run(run[0], start - run.start(), end - run.start()):
            yield run.start() + first, run.start() + last


def _names_in_run(run: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    words = lexicon.segment(run)
    at = 0
    for index, word in enumerate(words):
        if at >= end:
            break
        word_end = at + len(word)
        if start < word_end:
            size = _known_size(word)
            if size and start < at + size:
                yield at, at + size
        if start < word_end + _LONGEST_REST:
            length = max(_doubtful_length(words, index), name_length(words, index))
            name = "".join(words[index : index + length])
            # A long foreign name is judged as a run of characters, which leaves out 古巴里, "in Cuba".
            is_foreign = len(name) > 2 and FOREIGN.issuperset(name) and not _is_surname(word)
            if name and not is_foreign and start < at + len(name):
                yield at, at + len(name)
        at = word_end


def _doubtful_length(words: Sequence[str], index: int) -> int:
    """As `name_length`, for shapes that words and misspellings have too: 王以经, or 马坊村."""
    word = words[index]
    ahead = words[index + 1 : index + 3]
    if not ahead:
        return 0
    loose = len(list(takewhile(_is_loose, ahead)))
    if _is_loose(word) and loose and ahead[-1] in _PLACES and len(ahead) == 2:
        return 3
    # The dictionary may know the first two characters of a longer name.
    is_begun = len(word) == 2 and word[0] in SURNAMES and word not in DOUBLE_SURNAMES and loose > 0
    if (is_begun or ahead[0] in _PLACES) and _is_tagged_name(word):
        return 2
    before = "".join(words[:index])
    is_plain = word in SURNAMES or word in DOUBLE_SURNAMES
    is_expected = not before or before.endswith(_MAYBE_INTRODUCING)
    if not is_plain and not (word in WORDLIKE_SURNAMES and is_expected):
        return 0
    if before.endswith(("叫", "名字是")):
        return 2 if len(ahead[0]) > 1 else 1 + len(ahead)
    if is_plain and len(ahead[0]) == 2 and NOT_IN_NAMES.isdisjoint(ahead[0]):
        return 2
    return 1 + loose if loose else 0


def _known_size(word: str) -> int:
    """Return the length of the name that `word` is, or begins with as 日本政府 does, or else 0."""
    if word in lexicon.SELDOM_ONE_WORD:
        return 0
    if _is_tagged_name(word) or _is_nickname(word):
        return len(word)
    for size in range(len(word), 1, -1):
        tag = lexicon.tag(word[:size])
        # jieba takes some names, such as 大卫, for rare nouns.
        is_rare_noun = tag == "n" and lexicon.frequency(word[:size]) < _COMMON_FROM
        if (is_rare_noun or tag in _NAME_TAGS + _OTHER_NAME_TAGS) and is_known_name(word[:size]):
            return size
    return 0


def _is_nickname(word: str) -> bool:
    """jieba's dictionary has some, such as 老李 and 小红, as ordinary words."""
    if len(word) != 2 or word[0] not in "小老阿":
        return False
    is_given = word[0] != "老" and word[1] in GIVEN and lexicon.frequency(word) < _COMMON_FROM
    return is_given or word[1] in SURNAMES


def _is_tagged_name(word: str) -> bool:
    """Return whether jieba's dictionary alone makes `word` a likely name."""
    tag = lexicon.tag(word)
    if tag not in _NAME_TAGS or len(word) < 2 or (len(word) == 2 and lexicon.frequency(word) >= _COMMON_FROM):
        return False
    return tag in ("ns", "nrt") or _is_surname(word[0]) or word[:2] in DOUBLE_SURNAMES


def _is_loose(word: str) -> bool:
    """Return whether `word` is a character that is part of no word here, and is no word of grammar."""
    return len(word) == 1 and word not in NOT_IN_NAMES


def _is_ordinary(run: str) -> bool:
    """Everyday words, such as 安宁 or 保密, can be spelt with the characters of foreign names."""
    words = (word for word in lexicon.segment(run) if len(word) > 1)
    common = sum(len(word) for word in words if lexicon.frequency(word) >= _COMMON_FROM)
    return "·" not in run and len(run) - common < 3


def _is_surname(word: str) -> bool:
    return word in SURNAMES or word in WORDLIKE_SURNAMES or word in DOUBLE_SURNAMES


def _full_name_length(before: str, word: str, ahead: Sequence[str]) -> int:
    """Return how many words make a surname and a given name, of `word` and those `ahead`, or else 0."""
    if _is_counted(before) or not ahead:
        return 0
    for count in range(len(ahead), 0, -1):
        name = "".join([word, *ahead[:count]])
        size = 2 if name[:2] in DOUBLE_SURNAMES else 1
        if (
            (_is_surname(word) or (len(word) == 2 and ahead[0] in GIVEN))
            and _is_full_name(name[:size], name[size:], before in _INTRODUCING)
            and (_is_surname(word) or is_known_name(word))
            and all(len(part) == 1 or GIVEN.issuperset(part) or is_known_name(part) for part in ahead[:count])
        ):
            return 1 + count
    return 0


def _is_person(word: str) -> bool:
    return (len(word) == 3 and word[0] in SURNAMES) or FOREIGN.issuperset(word)


def _is_full_name(surname: str, given: str, is_expected: bool) -> bool:
    if not 0 < len(given) < 3 or not NOT_IN_NAMES.isdisjoint(given):
        return False
    is_plain = surname in DOUBLE_SURNAMES or (surname in SURNAMES and surname not in "张何许余黄叶林汤雷程")
    if is_plain:
        return all(char in GIVEN or not _is_everyday(char) for char in given)
    if surname not in SURNAMES and surname not in WORDLIKE_SURNAMES:
        return False
    if not GIVEN.issuperset(given):
        return False
    return is_expected or surname in SURNAMES or (len(given) == 2 and not cedict.is_listed(given))


def _foreign_length(words: Sequence[str]) -> int:
    """Return how many of the first `words` spell a foreign name, or 0 if they are ordinary words."""
    spelt = list(takewhile(FOREIGN.issuperset, words))
    if len(spelt) < 2:
        return 0
    parts = list(takewhile(lambda word: len(word) == 1 or not hsk.is_listed(word), spelt))
    is_unusual = any(is_known_name(word) or (len(word) == 1 and not _is_everyday(word)) for word in parts)
    if len(parts) > 1 and is_unusual and not all(map(hsk.is_listed, parts)):
        return len(parts)
    return 0


def _is_everyday(char: str) -> bool:
    return lexicon.frequency(char) >= _EVERYDAY_FROM and hsk.is_listed(char)


def _is_counted(before: str) -> bool:
    """Return whether the word `before` makes a measure word of what follows, as in 一张纸."""
    return bool(before) and before[-1] in "一两二三四五六七八九十几这那每"
