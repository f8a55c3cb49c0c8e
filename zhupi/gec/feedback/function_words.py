"""The closed classes of words that decide an edit's category, in simplified script."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


DE = _words("的 地 得")
WITH_DE = _words(
    "觉得 记得 懂得 值得 获得 取得 赢得 晓得 认得 显得 使得 免得 省得 难得 舍得 不得 心得 所得 得到 得意 "
    "得知 得以 得分 得病 得罪 得出 目的 的确 的话 似的 地方 地球 地区 地点 地址 地图 地铁 地理 地位 地震 "
    "地道 地板 地上 地下 地面 土地 当地 各地 外地 本地 内地 场地 草地 基地 陆地 产地 天地 大地 耕地 等地"
)
"""Words in which 的, 地 or 得 is no particle."""
ASPECT = _words("了 着 过")
WITH_ASPECT = _words(
    "为了 除了 不了 得了 了解 了不起 随着 接着 沿着 趁着 着急 着凉 着名 着作 着想 睡着 显着 不着 不过 "
    "经过 通过 度过 超过 难过 错过 路过 过去 过来 过程 过分 过年 过节 过度 过于 过敏 过期 过日子 过生日"
)
"""Words in which 了, 着 or 过 marks no aspect."""
NUMERALS = frozenset("0123456789０１２３４５６７８９一二两三四五六七八九十百千万亿几半多这那哪每各某整")
MEASURE_WORDS = _words(
    "个 位 名 口 只 条 头 匹 本 张 件 把 支 枝 根 块 片 颗 粒 棵 朵 辆 台 架 部 艘 座 栋 幢 所 家 间 层 "
    "套 双 对 副 幅 封 篇 首 段 句 份 门 节 堂 项 场 次 遍 趟 顿 种 类 杯 瓶 碗 盘 包 盒 箱 袋 束 群 批 "
    "串 顶 道 届 笔 面 扇 盏 枚 些 股 阵 滴 列 则 册 页 斤"
)
PREPOSITIONS = _words(
    "在 从 对 给 跟 向 往 朝 离 为 于 自 由 以 比 替 对于 关于 至于 为了 根据 按 按照 依照 随着 沿着 除了 "
    "自从 趁 当 通过 作为 来说 而言"
)
LOCALIZERS = _words("上 里 中 下 内 那儿 那里 这儿 这里")
"""They close the phrase that a preposition opens, as in 在生活中."""
CONJUNCTIONS = _words(
    "虽然 尽管 虽 但 但是 可是 不过 然而 却 因为 因 由于 所以 因此 因而 于是 不但 不仅 不只 不光 而且 "
    "并且 并 且 而 而是 反而 如果 要是 假如 若 只要 只有 除非 否则 不然 无论 不管 不论 即使 哪怕 就算 "
    "既然 既 或 或者 还是 和 与 及 以及 然后 一边 与其 宁可 一旦"
)
PAIRS = {
    "concession": (_words("虽然 尽管"), _words("但 但是 可是 不过 却")),
    "cause": (_words("因为 由于"), _words("所以 因此 因而")),
    "addition": (_words("不但 不仅 不只 不光"), _words("而且 并且 还 也")),
    "condition": (_words("如果 要是 假如 只要 既然 一旦"), _words("就")),
    "only": (_words("只有 除非"), _words("才")),
    "regardless": (_words("无论 不管 不论"), _words("都 也")),
    "even": (_words("即使 哪怕 就算"), _words("也")),
    "instead": (_words("不是"), _words("而是")),
}
"""The words that can open each pair of conjunctions, and those that can close it."""
BA_BEI = _words("把 被")
NEGATIONS = _words("不 没 没有 别 未 无 不要 不会 不是")
COMPLEMENTS = _words(
    "到 见 完 好 懂 住 掉 成 错 光 会 开 清楚 上 下 来 去 进 出 回 起 走 起来 下来 下去 上来 上去 出来 "
    "出去 进来 进去 回来 回去 过来 过去"
)
AUXILIARIES = _words(
    "是 有 要 想 会 能 可以 应该 愿意 喜欢 希望 打算 决定 觉得 认为 知道 需要 开始 没有 让 请"
)
"""Verbs that another verb follows as their object, and not as their complement."""
PRONOUNS = _words("我 你 您 他 她 它 我们 你们 他们 她们 咱们")
DEGREE_ADVERBS = _words("很 非常 太 十分 特别 挺 相当 比较 更 最")
FINAL_PARTICLES = _words("吗 呢 吧 啊 呀 嘛")
SIMILAR_SHAPES = _words(
    "了子 人入八 己已 士土 未末 天夫 日目白自 大太犬 见贝 午牛 千干于 力刀 今令 问间 休体 我找 四西 木本 "
    "王玉主 乌鸟 拔拨 喝渴 几儿九 万方 住往 去丢 外处 车东 手毛"
)
"""Groups of simple characters that learners mix up, and whose shape codes need not show it."""
