"""The pages' own words, in Chinese and in English."""

LABELS = {
    "class": ("全班汇总", "Class summary"),
    "counts": ("{characters} 字，{edits} 条建议", "Characters: {characters} · Suggestions: {edits}"),
    "class_counts": (
        "{essays} 篇，{characters} 字，{edits} 条建议",
        "Essays: {essays} · Characters: {characters} · Suggestions: {edits}",
    ),
    "suggestions": ("修改建议", "Suggestions"),
    "no_edits": (
        "模型没有建议，这不表示文中没有错误。",
        "The model has no suggestion. There may still be errors.",
    ),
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
    "not_a_grade": (
        "这是模型提出的建议数，不是成绩：多数错误它发现不了。",
        "This counts the model's suggestions and is no grade: it misses most errors.",
    ),
    "by_type": ("按类型", "By type"),
    "essay": ("作文", "Essay"),
    "essays": ("篇数", "Essays"),
    "characters": ("字数", "Characters"),
    "times": ("次数", "Times"),
    "common": ("最常见的修改", "Commonest corrections"),
    "change": ("修改", "Change"),
    "examples": ("例句", "Examples"),
    "more": ("完整列表见 {}。", "{} has the whole list."),
    "failures": ("未批改的文件", "Files not reviewed"),
    "caution": (
        "红字是模型的建议，可能有误，请由老师确认。",
        "Red marks are a model's suggestions. Some are wrong, so a teacher should confirm them.",
    ),
    # It holds for both sets in docs/reviewing.md.
    "measured": (
        "在学习者语句上测试，约六成建议与参考答案一致，找出的错误不到一成。",
        "In tests on learners' sentences, about six in ten matched a reference correction, "
        "and they found under a tenth of the errors.",
    ),
}
