"""The pages' own words, in Chinese and in English."""

from zhupi.gec.feedback.explanations import Language
from zhupi.gec.feedback.notes import script_of

_LABELS = {
    "class": ("全班汇总", "Class summary"),
    "all_pages": ("学生的批改稿", "Students' pages"),
    "counts": ("{characters} 字，{edits} 条建议", "Characters: {characters} · Suggestions: {edits}"),
    "class_counts": (
        "{essays} 篇，{characters} 字，{edits} 条建议",
        "Essays: {essays} · Characters: {characters} · Suggestions: {edits}",
    ),
    "decided_class_counts": (
        "{essays} 篇，{characters} 字，{edits} 处修改",
        "Essays: {essays} · Characters: {characters} · Corrections: {edits}",
    ),
    "suggestions": ("修改建议", "Suggestions"),
    "no_edits": (
        "模型没有建议，这不表示文中没有错误。",
        "The model has no suggestion. There may still be errors.",
    ),
    "decided_counts": ("{characters} 字，{edits} 处修改", "Characters: {characters} · Corrections: {edits}"),
    "corrections": ("修改说明", "Corrections"),
    "no_corrections": ("没有修改。", "There are no corrections."),
    "remarks": ("老师的话", "From your teacher"),
    "key": (
        "划掉的是原文，红字是改正，数字对应下面的说明。",
        "What is struck out was yours, and red is the correction. The numbers lead to the notes below.",
    ),
    "example": ("例", "Example"),
    "see": ("见第 {} 条。", "See note {}."),
    "by_rule": ("教材规则", "Textbook rule"),
    "credit": ("读音和释义：{}", "Readings and meanings: {}"),
    "meaning": ("释义", "Meaning"),
    "confidence": ("置信度 {:.0%}", "{:.0%} confidence"),
    "hard_words": ("难词", "Hard words"),
    "no_hard_words": ("没有发现难词。", "No hard word was found."),
    "medium": ("较难", "Medium"),
    "hard": ("难", "Hard"),
    "word": ("词", "Word"),
    "reading": ("读音", "Reading"),
    "difficulty": ("难度", "Difficulty"),
    "unvalidated": (
        "部分词语的难度未经验证：模型没有学习过该语言的评分。",
        "Some words' difficulty is unvalidated: the model saw no ratings of their language.",
    ),
    "by_essay": ("每百字建议数", "Suggestions per hundred characters"),
    "decided_by_essay": ("每百字修改数", "Corrections per hundred characters"),
    "not_a_grade": (
        "这是建议的条数，不是成绩：很多错误发现不了。",
        "This counts suggestions and is no grade: many errors are missed.",
    ),
    "teach_next": ("接下来讲什么", "What to teach next"),
    "ranked": ("按涉及的篇数排列，其次按次数。", "Ranked by the number of essays, and then of marks."),
    "category": ("类别", "Category"),
    "missing": ("缺字", "Missing"),
    "redundant": ("多余", "Redundant"),
    "substitution": ("替换", "Substitution"),
    "word_order": ("语序", "Word order"),
    "next_step": (
        "在 DOCX 里接受或拒绝修改并保存，再用 zhupi handback 生成发给学生的页面。",
        "Decide the changes in each DOCX and save it. Then zhupi handback makes the students' pages.",
    ),
    "essay": ("作文", "Essay"),
    "essays": ("篇数", "Essays"),
    "characters": ("字数", "Characters"),
    "times": ("次数", "Times"),
    "common": ("最常见的修改", "Commonest corrections"),
    "change": ("修改", "Change"),
    "examples": ("例句", "Examples"),
    "more": ("完整列表见 {}。", "{} has the whole list."),
    "failures": ("未批改的文件", "Files not reviewed"),
    "caveats": ("未完整批改的文件", "Files not reviewed in full"),
    "caution": (
        "红字是模型的建议，可能有误，请由老师确认。",
        "Red marks are a model's suggestions. Some are wrong, so a teacher should confirm them.",
    ),
    # It holds for both sets in the starter corrector's card.
    "measured": (
        "在学习者语句上测试，模型的建议约六成与参考答案一致，找出的错误约两成。",
        "In tests on learners' sentences, about three in five of the model's suggestions matched a reference "
        "correction, and they found about a fifth of the errors.",
    ),
}


def labels(language: Language, text: str = "") -> dict[str, str]:
    """Returns the words by name. Their Chinese is in the script of `text`."""
    in_script = script_of(text)
    return {name: in_script(both[language == "en"]) for name, both in _LABELS.items()}
