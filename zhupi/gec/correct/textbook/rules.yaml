# The errors that textbooks of HSK 1 to 5 list. docs/correcting.md has the notation, and words.yaml the classes.
#
#   patterns  What to find → what to write for the parts in [brackets]. 1, 2 and 3 stand for those parts.
#   mends     Wrong sentences, with what the rule makes of them. The first is shown to students.
#   leaves    Right sentences that look like the error.
#
# The examples are the rules' tests. Where two rules would edit one place, the earlier one does.

# Conjunction pairs

although:
  category: conjunction
  name: {zh: 虽然……但是……, en: "虽然…但是 (although)"}
  explanation:
    zh: “虽然”“尽管”表示让步，后一句用“但是”或“可是”转折。
    en: After 虽然 or 尽管 (although), the second clause turns with 但是 or 可是.
  patterns:
    - not-after(因为/由于 ……) 虽然/尽管/虽说 not-before(… <contrast> <break> | …… 但/可是/却/不过/然而) … ，? [所以/因此/于是] → 但是
    - not-after(因为/由于 ……) 虽然/尽管/虽说 not-before(…… 但/可是/却/不过/然而) … ， [所以/因此] → 但是
    - <start> … 虽然/尽管 not-before(…… 但/可是/却/不过/然而) … ， [而且/并且] not-before(也/还) … 。 → 但是
  mends:
    虽然汉字很难，所以我很喜欢写。: 虽然汉字很难，但是我很喜欢写。
    汉字虽然很难，而且很有意思。: 汉字虽然很难，但是很有意思。
    虽然很累，所以他还是去了。: 虽然很累，但是他还是去了。
    虽然他也很忙，因此还是来了。: 虽然他也很忙，但是还是来了。
  leaves:
    - 虽然过得没那么富有，至少我很快乐。
    - 虽然很累，但是工作没做完，所以我不能休息。
    - 他虽然年轻，而且没有经验，却做得很好。

not-only:
  category: conjunction
  name: {zh: 不但……而且……, en: "不但…而且 (not only … but also)"}
  explanation:
    zh: “不但”“不仅”表示递进，后一句用“而且”。结果和预想相反时，用“不但不（没）……反而……”。
    en: 不但 and 不仅 (not only) are followed by 而且, where English has “but”. For the opposite of what was expected, 不但不 or 不但没 takes 反而.
  patterns:
    - 不但/不仅/不光 not-before(不/没 | …… 而且/并且) … ，? [但是/可是] → 而且
    - 不但/不仅/不光 not-before(不/没 | …… 而且/并且 | … 还/也/更/且/又) … ， [所以/但] <break> → 而且
    - 不但 not-before(不/没/是/局限/限于) … ， [而是] → 而且
    - 不但/不仅 <degree>? <adjective>/<predicate> ，? [和] <degree>/<modal>/<adjective> not-before(…… 也/还/而且/更) → 而且
    - 不但 不/没 not-before(…… 反而/还) … ， [但是/可是/所以] → 反而
  mends:
    她不但会唱歌，但是会跳舞。: 她不但会唱歌，而且会跳舞。
    这里不仅安静，所以很干净。: 这里不仅安静，而且很干净。
    他不但聪明，而是很努力。: 他不但聪明，而且很努力。
    这个菜不但便宜和很好吃。: 这个菜不但便宜而且很好吃。
    他不但没生气，但是笑了。: 他不但没生气，反而笑了。
  leaves:
    - 她不但会唱歌，而且会跳舞，但是不会画画。

because:
  category: conjunction
  name: {zh: 因为……所以……, en: "因为…所以 (because)"}
  explanation:
    zh: “因为”“由于”说原因，后一句用“所以”说结果。
    en: After 因为 or 由于 (because), the result comes with 所以.
  patterns:
    - <start> <time>? <nominal>? 因为/由于 not-before(…… 所以/因此/虽/尽管/本来/如果 | … 就/才/而/还是/等) … ， [但是/可是] not-before(… 是/也/还/却/仍) … 。 → 所以
    - ， 可是/但是/不过 因为 not-before(…… 所以/因此/虽/尽管/本来/如果 | … 就/才/而) … ， [但是/可是] … 。 → 所以
  mends:
    因为他病了，但是没来上课。: 因为他病了，所以没来上课。
    我想去，可是因为下雨，但是没去。: 我想去，可是因为下雨，所以没去。
  leaves:
    - 因为这不是大错，可是也不能不改。
    - 因为我想去，但是没有钱，所以没去。
    - 我没去，因为下雨了，但是他去了。

purpose:
  category: conjunction
  name: {zh: “为了”和“因为”, en: "为了 and 因为"}
  explanation:
    zh: “为了”说目的，“因为”说原因。“为了……”后面直接说做什么。
    en: 为了 gives a purpose, and 因为 a cause. What is done for the purpose follows directly.
  patterns:
    - <start> [为了] <nominal> (<degree>/不 <adjective> | 只有/没有 <quantity>/<object>) ， 所以 → 因为
    - ^ <linker>? [因为] 学好/提高/保护/了解/锻炼/练习/准备/庆祝/实现/赚钱/减肥 not-before(… 了/很/太/是/不/要/有/会/能/对/可以) … ， <person> → 为了
    - <start> 为了 not-before(<nominal> <degree>/不/只有/没有) … ， [但是/可是] →
  mends:
    为了天气不好，所以我们没去。: 因为天气不好，所以我们没去。
    因为提高口语水平，我每天跟中国人聊天。: 为了提高口语水平，我每天跟中国人聊天。
    为了学好汉语，但是他来到了中国。: 为了学好汉语，他来到了中国。
  leaves:
    - 因为锻炼对身体好，我每天跑步。

if:
  category: conjunction
  name: {zh: 如果……就……, en: "如果…就 (if)"}
  explanation:
    zh: “如果”“要是”“既然”的后一句用“就”，不用“所以”。“就”放在主语后面。
    en: After 如果, 要是 or 既然, the result comes with 就, not 所以. 就 follows the subject.
  patterns:
    - ^ <linker>? <nominal>? 如果/要是/假如/既然/只要 not-before(… 就/因为 | …… 所以 … 所以) … ， [所以/但是] <nominal>? 就 →
    - ^ <linker>? <nominal>? 如果/要是/假如/既然/只要 not-before(… 就/因为 | …… 所以 … 所以) … ， [所以] [<person>] → 2 就
    - ^ <linker>? <nominal>? 如果/要是/假如/既然/只要 not-before(… 就/因为 | …… 所以 … 所以) … ， [所以] before(<modal>/不/很/没/请/<action>) not-before(可以 看/说/知道) → 就
  mends:
    如果明天下雨，所以我不去。: 如果明天下雨，我就不去。
    要是你不舒服，所以别去了。: 要是你不舒服，就别去了。
    既然你来了，所以我们就开始吧。: 既然你来了，我们就开始吧。
  leaves:
    - 他担心如果没人管孩子会学坏，所以父母很少出门。
    - 如果下雨就不能去，所以我很担心。

as-long-as:
  category: conjunction
  name: {zh: 只要……就……, en: "只要…就 (as long as)"}
  explanation:
    zh: “只要”表示有这个条件就够了，和“就”搭配。“才”和“只有”搭配。
    en: 只要 (as long as) goes with 就. 才 goes with 只有 (only if).
  patterns:
    - not-after(不) [只要] not-before(… 就/便 | …… 只有/这样/那样/就) … ，? <nominal>? 才 能/会 → 只有
    - not-after(不) 只要 not-before(… 就/便 | …… 只有/这样/那样/就) … ，? <nominal>? [才] not-before(能/会) 一定? <modal>/<verb>/有/行 → 就
  mends:
    只要你努力，才能学好汉语。: 只有你努力，才能学好汉语。
    只要有护照，才可以办卡。: 只要有护照，就可以办卡。
  leaves:
    - 只要有人帮忙就行，这样才能按时做完。

only-if:
  category: conjunction
  name: {zh: 只有……才……, en: "只有…才 (only if)"}
  explanation:
    zh: “只有”“除非”表示必要的条件，和“才”搭配。“就”和“只要”搭配。
    en: 只有 and 除非 (only if) go with 才. 就 goes with 只要 (as long as).
  patterns:
    - (^ <linker>? (<person> <break>)? | 认为/觉得/相信/知道/说/明白) 只有 not-before(<number> | …… 才/只要/如果) … ，? <nominal>? [就] 能/会/可以 not-before($) → 才
    - 除非 not-before(…… 才/否则/不然) … ， <person>? [就] 会/能/可以 → 才
  mends:
    只有多练习，就能说得流利。: 只有多练习，才能说得流利。
    除非下雨，我就会坐车。: 除非下雨，我才会坐车。
  leaves:
    - 这次不用考试，只有一篇作文就可以。
    - 只有十块钱，就能买两个。

no-matter:
  category: conjunction
  name: {zh: 无论……都……, en: "无论…都 (no matter)"}
  explanation:
    zh: “无论”“不管”表示条件变了结果也不变，后一句用“都”或“也”。
    en: After 无论 or 不管 (no matter), the second clause has 都 or 也.
  patterns:
    - ^ <linker>? <person>? 无论/不管/不论 not-before(…… 都/也/总/只要/如果 | 怎么说/怎样/如何/怎么样) … ， (<nominal> (和 <nominal>)?)? [就/才] not-before(是 <person>/要/不/想 | 算/像/此/是/一定) <modal>/<action>/<verb>/<feeling>/<adverb>/是/很 → 都
    - ^ <linker>? 无论/不管/不论 … ， [但是/可是/所以] <nominal>? 都/也 →
    - ^ <linker>? 无论/不管/不论 not-before(…… 都/也/总/还/只/就/一定/反正 | 怎么说/怎样/如何/怎么样) … 多/多么/什么/哪儿/怎么样/<a-not-a> … ， <pronoun> [] 要/会/不/坚持/喜欢/去 → 都
  mends:
    不管天气怎么样，我就要去。: 不管天气怎么样，我都要去。
    无论多忙，但是他都去跑步。: 无论多忙，他都去跑步。
    不管工作多忙，他坚持锻炼。: 不管工作多忙，他都坚持锻炼。
  leaves:
    - 不管是谁，只要努力，就能成功。

even-if:
  category: conjunction
  name: {zh: 即使……也……, en: "即使…也 (even if)"}
  explanation:
    zh: “即使”“哪怕”的后一句用“也”，不用“但是”或“就”。
    en: After 即使 or 哪怕 (even if), the second clause has 也, not 但是 or 就.
  patterns:
    - ^ <linker>? <person>? 即使/哪怕/就算 not-before(…… 也/都/还/仍/只) … ， <person>? [就/才] <break> <modal>/不/<action> → 也
    - ^ <linker>? <person>? 即使/哪怕/就算 not-before(… 也) … ， [但是/可是/所以] <person>? 也 →
    - <start> <linker>? 即使/哪怕/就算 not-before(…… 也/都/还/仍/依然) … ， [但是/可是/所以] [<person>] <modal>/不 → 2 也
  mends:
    即使下雨，但是我要去。: 即使下雨，我也要去。
    即使很累，他就不休息。: 即使很累，他也不休息。
    哪怕再难，但是我也要学。: 哪怕再难，我也要学。
  leaves:
    - 即使下雨也没关系，但是我要带伞。

as-soon-as:
  category: conjunction
  name: {zh: 一……就……, en: "一…就 (as soon as)"}
  explanation:
    zh: 两件事紧接着发生，用“一……就……”。
    en: When one thing follows another at once, 一 goes with 就.
  patterns:
    - <person>/<time>/， 一 not-before(…… 就) (<predicate> | 到 家 | 看见/看到/听到/想到 <object>/<person>) ，? <person>? [才] not-before(知道/发现/明白/想起/发觉/看/觉察) → 就
  mends:
    我一下课才去食堂。: 我一下课就去食堂。
  leaves:
    - 我一看表才发现迟到了。

he-clauses:
  category: conjunction
  name: {zh: “和”不连接句子, en: "和 does not join clauses"}
  explanation:
    zh: “和”一般连接名词。连接句子或两个谓语时，用“也”“还”，或者不用连词。
    en: 和 joins nouns. Where English joins clauses with “and”, Chinese has 也, 还 or no word at all.
  patterns:
    - <degree> <quality> [和] <degree> <adjective> $ → 也
    - <opening> <predicate> ， [和] <pronoun> 也/还/很 →
    - not-after(一边 … | ， …) ， [和] not-before(<noun> | … 的/一样/一起/比) <degree>/<modal> → 也
  mends:
    她很漂亮和很聪明。: 她很漂亮也很聪明。
    我学习汉语，和他也学习汉语。: 我学习汉语，他也学习汉语。
    他会说英语，和会说日语。: 他会说英语，也会说日语。
  leaves:
    - 下个月有考试，和实习。
    - 他常常回家，和父母一起吃饭。

both-and:
  category: conjunction
  name: {zh: 又……又……、一边……一边……, en: "又…又 and 一边…一边"}
  explanation:
    zh: “又……又……”“既……又……”“一边……一边……”要成对使用，中间不用别的连词。
    en: 又…又, 既…又 and 一边…一边 come in pairs, with no other conjunction between them.
  patterns:
    - 又/既 <adjective> [和/跟] <adjective> $ → 又
    - 又 <quality> [也] <quality> $ → 又
    - not-after(一边 ……) 一边 not-before(…… 一边/边/一面) <activity> ，? [和/也/又] <activity> $ → 一边
    - 又/既 <adjective> ，? [和/而且/跟] 又 <adjective> →
    - 既 <adjective>/<predicate> ，? [但是/和/而且] not-before(… 又/也/还) <adjective> $ → 又
  mends:
    这个房间又大和干净。: 这个房间又大又干净。
    苹果又大也甜。: 苹果又大又甜。
    他一边吃饭和看电视。: 他一边吃饭一边看电视。
    他的房间又大和又亮。: 他的房间又大又亮。
    坐地铁既方便，而且便宜。: 坐地铁既方便，又便宜。
  leaves:
    - 他一边吃饭和聊天，一边看电视。

not-but:
  category: conjunction
  name: {zh: 不是……而是……、与其……不如……, en: "不是…而是, 与其…不如 and 宁可…也"}
  explanation:
    zh: “不是”和“而是”，“与其”和“不如”，“宁可”和“也”，都是固定的搭配。
    en: 不是 (not) pairs with 而是 (but), 与其 (rather than) with 不如, and 宁可 (would rather) with 也.
  patterns:
    - 不是 <nominal> ， [但是/可是] not-before(<pronoun> <role>? $) <nominal> 。 → 而是
    - ^ 与其 not-before(说 | …… 不如/宁/毋) … ， [不然/但是/而且/所以/还是] → 不如
    - 宁可/宁愿 not-before(…… 也/都) … ， <pronoun>? [就/才/但是] 不/要 → 也
  mends:
    他不是老师，但是学生。: 他不是老师，而是学生。
    与其等车，但是走路去。: 与其等车，不如走路去。
    我宁可走路，就不坐他的车。: 我宁可走路，也不坐他的车。
  leaves:
    - 他不是老师，但是他会教。

besides:
  category: conjunction
  name: {zh: 除了……还……, en: "除了…还 (besides)"}
  explanation:
    zh: “除了……以外”表示补充时用“还”或“也”，表示排除时才用“都”。
    en: When 除了 means “besides”, it goes with 还 or 也. It goes with 都 when it means “except”.
  patterns:
    - 除了 not-before(…… 什么/其他/别的/所有/每/哪) … ， 我/你/他/她 [都] 喜欢/会/想/学/去/爱 <doing>? 过/了? <object> $ → 还
    - 除了 … ， (别的/其他/其他的/所有的 <noun> | 大家) [还] not-before(有/是/没) <action>/<feeling> → 都
  mends:
    除了篮球以外，我都喜欢足球。: 除了篮球以外，我还喜欢足球。
    除了小王以外，其他同学还来了。: 除了小王以外，其他同学都来了。
  leaves:
    - 除了香菜，我都喜欢。

or:
  category: conjunction
  name: {zh: “还是”和“或者”, en: "还是 and 或者 (or)"}
  explanation:
    zh: 让人选择的问句用“还是”，陈述句用“或者”。
    en: A question that offers a choice has 还是. A statement has 或者.
  patterns:
    - <start> not-before(…… 吗/吧/么/<question-word>/<a-not-a>/是否/能否/难道) … 你/您/你们/他/她/我们/咱们 … ，? not-after(，) [或者] … ？ → 还是
    - <opening> not-after(<knowing>/问/想/是 ……) <predicate> [还是] <predicate> 。 → 或者
    - <person>/<day> <adverb>+? 可以/能 <predicate>/<going> ，? [还是] <predicate> 。 → 或者
  mends:
    你喝茶或者喝咖啡？: 你喝茶还是喝咖啡？
    周末我常常看书还是听音乐。: 周末我常常看书或者听音乐。
    我们可以坐地铁还是坐出租车。: 我们可以坐地铁或者坐出租车。
  leaves:
    - 你有茶或者咖啡吗？
    - 我不知道他看书还是听音乐。

# Comparisons

bi-degree:
  category: word_choice
  name: {zh: “比”字句不用“很”, en: No 很 in a comparison with 比}
  explanation:
    zh: “比”字句不用“很”“非常”“太”“最”“极了”。可以在形容词前用“更”，或者在后面加“多了”“得多”，两种方法只用一种。
    en: A comparison with 比 takes no 很, 非常, 太, 最 or 极了. Put either 更 before the adjective, or 多了 or 得多 after it.
  patterns:
    - 比 <break> not-before(起/如/较) … not-after(、) [太] [not-before(多/少) <adjective>] [了] $ → 2 多了
    - 比 <nominal> (<action> 得)? [<degree>] not-before(多 <adjective>/<noun>) <adjective>/<feeling> →
    - 比 <break> not-before(起/如/较/<degree>) … not-after(<quality> 还 | <quality>/出/了/得/是/不/要/<listed-verb> not-after(<intransitive>)) [<degree>] not-before(多/少) <adjective> (了/多了/得多/一点儿/一些)? $ →
    - 比 <nominal> <adjective> [极了] $ → 多了
    - 比 <nominal> <quality> 得 [很] 多 $ →
    - 比 <nominal> not-after(<adjective>) [很/非常] 多/少 $ →
    - 比 <nominal> [最] <adjective> $ → 更
    - 比 <nominal> <adjective> [很/非常] $ → 多了
    - 比 … [更] <adjective> 得多/多了/很多 $ →
    - 比 <nominal> <adjective> [得很] $ → 得多
  mends:
    哥哥比我很高。: 哥哥比我高。
    今天比昨天太冷了。: 今天比昨天冷多了。
    坐飞机比坐火车非常快。: 坐飞机比坐火车快。
    这本书比那本好极了。: 这本书比那本好多了。
    这里的人比我想的很多。: 这里的人比我想的多。
    他比我们最高。: 他比我们更高。
    中药比西药苦很。: 中药比西药苦多了。
    他比以前更胖得多。: 他比以前胖得多。
    汉字比拼音难得很多。: 汉字比拼音难得多。
    今天比昨天冷得很。: 今天比昨天冷得多。
  leaves:
    - 这种树长得比较慢所以价钱很高。
    - 他比我们很多人都努力。
    - 哥哥比我高很多。
    - 这场比赛很精彩。
    - 能比他快很难。

bi-amount:
  category: word_order
  name: {zh: “比”字句中差别的位置, en: The amount in a comparison}
  explanation:
    zh: 相差多少要放在形容词后面：A 比 B + 形容词 + 数量。
    en: The size of the difference follows the adjective. A 比 B + adjective + amount.
  patterns:
    - 比 <nominal> [有点儿/有一点儿] [<adjective>] $ → 2 一点儿
    - 比 <nominal> 只/还/要/大概? [一点儿/一点/一些/很多/得多 | <number> 岁/厘米/公分/米/公斤/斤/块/块钱/元/度/倍/分钟] [<adjective> 了?] $ → 2 1
    - 比 <nominal> [有点/有一点] [<adjective>] $ → 2 一点
  mends:
    姐姐比我两岁大。: 姐姐比我大两岁。
    今天比昨天有点儿冷。: 今天比昨天冷一点儿。
    这个房间比那个有点小。: 这个房间比那个小一点。
  leaves:
    - 姐姐比我大两岁。

bi-negation:
  category: negation
  name: {zh: 比较句的否定, en: Negative comparisons}
  explanation:
    zh: 比较的否定一般说“A 没有 B + 形容词”，“不”不放在形容词前面。
    en: To say “not as … as”, use A 没有 B + adjective. 不 does not go before the adjective.
  patterns:
    - "[比] [<nominal>] [不] not-before(好/舒服/方便/安全/容易/高兴/开心/幸福/健康) <quality> $ → 没有 2"
    - "[比] [<pronoun>] [不] 好 $ → 没有 2"
    - "[不] [<quality>] [比] [<nominal>] $ → 没有 4 2"
    - <noun>/<pronoun> [没/没有] [比] <pronoun> <quality> 。 → 没有
  mends:
    我比他不高。: 我没有他高。
    我的汉语比她不好。: 我的汉语没有她好。
    我跑得不快比他。: 我跑得没有他快。
    弟弟没比我高。: 弟弟没有我高。
  leaves:
    - 我不比他高。

bi-order:
  category: word_order
  name: {zh: “比”字句的语序, en: Word order with 比}
  explanation:
    zh: “比……”“跟……”放在形容词或“一样”前面。
    en: The phrase with 比 or 跟 comes before the adjective or 一样.
  patterns:
    - "[<degree>] [<adjective>] [比 <nominal>] $ → 3 2"
    - "[更/还? <quality>] not-after(好) [比 <nominal>] $ → 2 1"
    - "[不? 一样 <quality>?] [跟/和 <nominal>] $ → 2 1"
  mends:
    他高比我。: 他比我高。
    北京很冷比上海。: 北京比上海冷。
    我的手机一样跟你的。: 我的手机跟你的一样。
  leaves:
    - 人的大脑好比电脑。
    - 他的身高比我高。

same-as:
  category: preposition
  name: {zh: 跟……一样, en: "跟…一样 (the same as)"}
  explanation:
    zh: 表示相同说“A 跟 B 一样 + 形容词”，不用“比”，也不加“很”。否定说“跟……不一样”。
    en: Sameness is A 跟 B 一样 + adjective, without 比 or 很. The negative is 跟…不一样.
  patterns:
    - "[比] <nominal> 不? 太? 一样/不同/差不多 <quality>? $ → 跟"
    - 跟/和 <nominal> 差不多? 一样 [很/非常] not-before(<feeling>) <quality> $ →
    - 跟/和 … [一样] [不] ，/。 → 2 1
  mends:
    我比他一样高。: 我跟他一样高。
    他跟我一样很高。: 他跟我一样高。
    这里跟北京一样不。: 这里跟北京不一样。
  leaves:
    - 他跟我一样很喜欢音乐。

not-as:
  category: word_choice
  name: {zh: 没有……那么……, en: "没有…那么 (not as … as)"}
  explanation:
    zh: 用“没有”“不如”比较时，形容词前可以用“那么”“这么”，不用“很”“更”。
    en: In a comparison with 没有 or 不如, the adjective may take 那么 or 这么, but not 很 or 更.
  patterns:
    - <noun>/<pronoun>/<day>/的/得/也/还 没有/不如 (<person> 的? | <listed-place>/<listed-name>/<day>/<language>/以前/现在/过去 的? <noun>? | <person> 的 <noun> | <count> <measure> <noun>? | <nominal> 的) [很/非常/更/太/一样] <adjective> $ →
    - 没有/不如 <nominal> 那么/这么 [很/非常] <adjective> →
    - 不如 <nominal> [很/非常/更] <adjective> $ →
  mends:
    我没有他很高。: 我没有他高。
    今天不如昨天更暖和。: 今天不如昨天暖和。
    我没有他那么很忙。: 我没有他那么忙。
    坐车不如骑车很方便。: 坐车不如骑车方便。
  leaves:
    - 在这里没有车很麻烦。

double-degree:
  category: word_choice
  name: {zh: 程度词不重复, en: One word of degree is enough}
  explanation:
    zh: “越来越”“极了”“得很”和“雪白”“干干净净”这样的词已经表示程度，不再加“很”“非常”“太”。“越来越”已经表示变化，后面用“多”“高”，不用“增加”“提高”。
    en: 越来越, 极了, 得很 and words like 雪白 or 干干净净 already give a degree, so they take no 很, 非常 or 太. 越来越 already shows change, so it takes 多 or 高, not 增加 or 提高.
  patterns:
    - 越来越 [<degree>/更/比较] <adjective>/<feeling> →
    - 越 <hanzi> <hanzi>? 越 [很/非常/更] <adjective>/<feeling> →
    - "[很/非常/十分/特别/太] <adjective>/<feeling> 极了/得很/得不得了 →"
    - "[很/非常/十分/特别] not-before(笔直 | <doubled> 的/地 <hanzi>) <vivid> →"
    - "[很/非常] 最/更/太/比较/非常 <break> not-after(非常非常) <adjective>/<feeling> →"
    - 最/更/比较/有点儿/有一点儿 [很/非常/更] <adjective>/<feeling> $ →
    - <adjective> [得很] 极了 →
    - <adjective> 得 [很/非常] 不得了/要命 →
    - 很/非常/十分/特别 before(<doubled> 的/地 <hanzi>) <hanzi> [<hanzi> <hanzi>] <hanzi> →
    - not-after(率/量/水准/水平/要求/寿命 …) 越来越 [增加] 了? $ → 多
    - 越来越 [减少] 了? $ → 少
    - 越来越 [提高] 了? $ → 高
  mends:
    天气越来越很冷。: 天气越来越冷。
    雨越下越很大。: 雨越下越大。
    这个菜很好吃极了。: 这个菜好吃极了。
    房间打扫得很干干净净。: 房间打扫得干干净净。
    她很最漂亮。: 她最漂亮。
    今天比较很冷。: 今天比较冷。
    冬天冷得很极了。: 冬天冷极了。
    我紧张得很不得了。: 我紧张得不得了。
    她有一间很干干净净的房间。: 她有一间很干净的房间。
    来旅游的人越来越增加。: 来旅游的人越来越多。
    河里的鱼越来越减少了。: 河里的鱼越来越少了。
    她的水平越来越提高。: 她的水平越来越高。
  leaves:
    - 我非常非常高兴。

a-little:
  category: word_choice
  name: {zh: “有点儿”和“一点儿”, en: "有点儿 and 一点儿 (a little)"}
  explanation:
    zh: “有点儿”放在形容词前面，多表示不满意；“一点儿”放在形容词后面或名词前面，表示程度轻或数量少。
    en: 有点儿 goes before an adjective and often complains. 一点儿 follows an adjective, or stands before a noun for a small amount.
  patterns:
    - 请/可以/能/能不能/再 <pronoun>? (<action> 得?)? [一点儿/一点] [<quality>] 吗/吧? $ → 2 1
    - not-after(比/有/没 … | 这/那/<quality>) <noun>/<pronoun>/<day>/觉得/感到/感觉/可是/但是/不过/就是/还/也/得/头 [] 一点儿/一点 not-before(小/大/长/短/苦/油/甜 not-before($)) <unwelcome> 了? $ → 有
    - 请/可以/能/能不能/再/比 … <quality> [有点儿/有一点儿/有点] 吗/吧? $ → 一点儿
    - 吃/喝/买/会/说/要/学 了? [有点儿/有一点儿] <thing> $ → 一点儿
    - not-after(不) 会/能 说/写/听懂 [<language>] [一点儿/一点] $ → 2 1
    - <opening> 吃/喝/买/加/放 了? [<thing>] [一点儿/一些] 吧? $ → 2 1
    - <noun>/<pronoun>/<day>/觉得 not-after(比 …… | 请/可以/能/要/应该/再/得/让 …) [<unwelcome> after(累/饿/渴/困/疼/紧张/担心/害怕/难过/不舒服)] [一点儿/有点儿/有一点儿] 。 → 有点儿 1
  mends:
    今天我一点儿累。: 今天我有一点儿累。
    请你一点儿慢。: 请你慢一点儿。
    可以便宜有点儿吗？: 可以便宜一点儿吗？
    我会说有点儿汉语。: 我会说一点儿汉语。
    我会说汉语一点儿。: 我会说一点儿汉语。
    我想喝水一点儿。: 我想喝一点儿水。
    今天我累一点儿。: 今天我有点儿累。
  leaves:
    - 我一点儿也不累。
    - 他不怕这一点儿苦。

adjective-predicate:
  category: other
  name: {zh: 形容词谓语句不用“是”, en: No 是 before an adjective}
  explanation:
    zh: 形容词可以直接作谓语，一般前面用“很”，不用“是”。说年龄也不用“是”或“有”。
    en: An adjective is a predicate by itself, usually with 很 and without 是. An age needs no 是 or 有 either.
  patterns:
    - ^ <linker>? <time>? <nominal> <time>? 也/都? <break> [是] <break> 很/非常/十分/特别 not-before(多/少/<verdict>) <adjective> $ not-before(…… <contrast>/就是 | ？) →
    - ^ <linker>? <time>? <person>/天气 <time>? [是] not-before(多/少/老/小/大/新/好/标准) <quality> 。 → 很
    - ^ <person> 今年/现在 [是/有] <number> 岁 $ →
    - ^ 我 [是/有] <number> 岁 $ →
  mends:
    我的老师是很热情。: 我的老师很热情。
    今天我是忙。: 今天我很忙。
    我今年是二十岁。: 我今年二十岁。
    我有十八岁。: 我十八岁。
  leaves:
    - 这件衣服是很漂亮，不过太贵了。
    - 她是很热情的人。

# Negation

mei-you:
  category: negation
  name: {zh: “有”用“没”否定, en: 有 is negated with 没}
  explanation:
    zh: “有”的否定是“没有”，不说“不有”。
    en: The negative of 有 is 没有, never 不有.
  patterns:
    - not-after(无/莫/岂/何/不/能/得/可/要/非/绝/决/没有 | 没有 …) [不] 有 not-before(的/益/利/害/趣/名/用/些 | <hanzi> 吗) → 没
    - 有 [不] 有 → 没
  mends:
    我不有时间。: 我没有时间。
    你有不有词典？: 你有没有词典？
  leaves:
    - 万物无不有其规律。

mei-past:
  category: negation
  name: {zh: 过去的事用“没”否定, en: 没 for what has not happened}
  explanation:
    zh: 说动作没有发生、没有完成或没有经历过，用“没（有）”，不用“不”。
    en: To say that something did not happen, is not finished or was never done, use 没(有), not 不.
  patterns:
    - not-after(不/得/能/可/无/岂/是) [不] not-before(想 | …… 吗/么/？) <action>/<intransitive> 过 not-before(来/去/多/于/了/日子/年/节/分/头/瘾/夜/度) → 没
    - not-after(如果/要是/假如/说 ……) <past-day> <part-of-day>? <person>? <time>? 也/都/还? [不] not-before(…… 就/吗 | … 了 | 想) 去/来/吃/喝/做/写/看/买/带/参加/回/睡/复习/上课/上班/上学/下雨/下雪/起床/洗澡/休息/找到/看见/看到/听懂/完成/打/给/告诉/交/准备 → 没
    - <person>/<thing> 还 [不] <doing>/找/想/睡 完/好/到/懂 <object>? 呢? $ not-before(…… 就/吗/？) → 没
    - not-after(如果/要是/怎么/为什么/若/再 …) 还 [不] 收到/找到/买到/得到/学会/完成/想好/准备好/习惯过 not-before(…… 就/吗/？) → 没
    - <duration> 都? [不] not-before(见 了/你) 见面/回家/回国/联系/见/下雨 <person>? 了 $ → 没
    - <person> [不] 带/穿/吃 <object>/<thing> 就 <predicate>/走/出去 了 → 没
    - <person>/都/可是/但是 [不] 带 钱包/伞/雨伞/钥匙/护照/钱/手机/课本 ， not-before(…… 就/怎么/会/也/吗) after(了 …… | 昨天/那天 ……) → 没
    - 从来/还/以前 [不] <action> 过 (<object>/<place> | 这么/那么/这样) → 没
  mends:
    我不去过长城。: 我没去过长城。
    昨天他不来上课。: 昨天他没来上课。
    我还不做完作业。: 我还没做完作业。
    我还不收到你的信。: 我还没收到你的信。
    我们三年不见面了。: 我们三年没见面了。
    他不吃早饭就去上课了。: 他没吃早饭就去上课了。
    下雨了，我不带伞，衣服湿了。: 下雨了，我没带伞，衣服湿了。
    我从来不坐过飞机。: 我从来没坐过飞机。
  leaves:
    - 昨天他不想去。
    - 我不吃过期的东西。

bu-state:
  category: negation
  name: {zh: 状态和将来的事用“不”否定, en: 不 for states and for the future}
  explanation:
    zh: 否定“是”“喜欢”“知道”“会”等动词、形容词和将来的事，用“不”，不用“没”。
    en: Verbs like 是, 喜欢, 知道 and 会, adjectives and future actions are negated with 不, not 没.
  patterns:
    - <person>/所以/但是/可是/也/都/还/这/那/永远/一直/从来/一点儿也 [没/没有] not-before(… 的话 | … 过/上/到/多久/几 | <hanzi> <hanzi>? <hanzi>? <hanzi>? 的 not-after(<pronoun> 的) | 可以/会/愿意/应该 … 的) 是/喜欢/知道/认识/会/应该/愿意/可以/想吃/想买/爱 <break> → 不
    - <noun>/<pronoun>/也/都/并 [没/没有] 很/太? 高兴/漂亮/好吃/好看/贵/便宜/忙/累/冷/热/难/舒服/远/高/大/热闹/方便/干净/好/饿/容易/近/开心/安静/辣 $ not-after(太大/太多/很大/很高/太高/很好/太好) → 不
    - ^ <linker>? <person>? <future-day> <part-of-day>? <person>? [没/没有] 去/来/上课/上班/参加/回家/回国 not-before(…… 就/的/话) → 不
  mends:
    我没喜欢喝咖啡。: 我不喜欢喝咖啡。
    这件衣服没有贵。: 这件衣服不贵。
    明天我没去学校。: 明天我不去学校。
  leaves:
    - 这里也没有可以坐下来休息的地方。
    - 我没有喜欢的人。
    - 明天我没有课。

mei-le:
  category: aspect
  name: {zh: “没”和“了”不同时用, en: No 了 after 没}
  explanation:
    zh: 用“没（有）”否定动作时，动词后不再用“了”。
    en: When 没(有) negates an action, the verb takes no 了.
  patterns:
    - not-after(<duration>/久/已经/再/早/<digit> 年/天/月 … | 有/差点/差点儿/从来) 没 有? not-before(过) <action> 完/到/好/懂? [了] <object>/<place>/<person> →
    - not-after(<duration>/久/已经/再/早/就/长时间/多年/日子/很少 …… | 有) <person>/<past-day>/还/<part-of-day> 没 有? (<intransitive> | <action> 完/到/好/懂? <object>/<place>?) not-after(问题) [了] $ →
  mends:
    我昨天没吃了早饭。: 我昨天没吃早饭。
    他还没回家了。: 他还没回家。
  leaves:
    - 我三天没吃早饭了。
    - 我好久没回家了。

all-not:
  category: negation
  name: {zh: 用“也”“都”强调否定, en: 也 or 都 in an emphatic negation}
  explanation:
    zh: 强调否定时，“一点儿”“一个”“什么”“连……”放在前面，否定词前要用“也”或“都”。
    en: In an emphatic negation, 一点儿, 一个, 什么 or 连… comes first, and 也 or 都 stands before 不 or 没.
  patterns:
    - <person> 一点儿 [] 不 <quality>/<feeling>/懂/知道/明白/会 $ → 也
    - <person>/<time>/^ not-after(为) 什么 <noun>? [] 不/没/没有 <modal>? <action>/知道/懂 。 → 都
    - <person> 连 (<object> | 一 <measure> <noun>) [] 不/没 not-before(… 都/也) <modal>/<action>/有 → 都
    - <person> [不] [一点儿 也/都?] <quality>/<feeling> $ → 2 1
    - <person>/<time>/的时候 (一 <measure> <noun>/话 | 一点儿 <noun>) [] 不/没/没有 not-before(… 都/也) <modal>? <action>/认识/懂/有 了? $ → 也
    - not-before(连 … 的 <noun>/人 ，) <break> 连 <break> not-before(… 都/也/还) <nominal>/<activity> [] 不/没 <modal>/<action>/<intransitive>/知道/懂/有 → 都
    - <opening> [不/没 (会/能)? <action>/懂] [<object>] [一点儿] $ → 3 2 也 1
  mends:
    他连一个汉字不认识。: 他连一个汉字都不认识。
    我一点儿不累。: 我一点儿也不累。
    她什么没说。: 她什么都没说。
    我不一点儿也累。: 我一点儿也不累。
    我一句话不会说。: 我一句话也不会说。
    这个问题连老师不知道。: 这个问题连老师都不知道。
    我不会说中文一点儿。: 我一点儿中文也不会说。
  leaves:
    - 你为什么不说？

# Numbers and measure words

liang:
  category: measure_word
  name: {zh: 量词前用“两”, en: 两 before a measure word}
  explanation:
    zh: 量词前表示数量的 2 说“两”，不说“二”。
    en: Before a measure word, two is 两, not 二.
  patterns:
    - not-after(徒刑 … | <digit>/第/弟/另/至/到/点/东/南/西/北/初/周/星期/礼拜/之/、/其/高/大/老/小/唯/无/期/、) [二] not-before(位/部/家/头/把手/手/台/匹 | 本 以上/院校/大学/线/生) <classifier>/个人/天/岁/周/小时/分钟/种/份/节/门/口人/公斤/公里/句/遍/盒/包/袋/顿/幅/名/趟/盘/束/架 → 两
    - 了/过/有/<doing>/去/来/住 [二] not-before(年级 | 次 <listed-verb>) 年/次/家/部/套/场/段/台/匹 → 两
    - <part-of-day>/<day>/现在/是/到 [二] 点 not-before(<digit> not-before(<digit>? 分)) → 两
    - <quality> [二] 岁/公斤/厘米 → 两
    - not-after(<digit>/第/初/高/大/之) [二] (年 没/不/了/多/半/前/以前/以后/后/的时间 | not-after(^ 二) 次 $ | 位 老师/朋友/同学/客人 | 家 <site> | 块钱) → 两
  mends:
    我有二个哥哥。: 我有两个哥哥。
    我学了二年汉语。: 我学了两年汉语。
    我们下午二点上课。: 我们下午两点上课。
    她比我小二岁。: 她比我小两岁。
    我二年没回家了。: 我两年没回家了。
  leaves:
    - 银行降低了首套和二套房的利率。
    - 他考上了二本院校。
    - 这是第二个问题。
    - 我们班有十二个学生。
    - 他上二年级。

er:
  category: measure_word
  name: {zh: 序数和多位数用“二”, en: 二 in ordinals and longer numbers}
  explanation:
    zh: 序数、日期和“十二”“二十”这样的数里用“二”，不用“两”。
    en: Ordinals, dates and numbers like 十二 or 二十 have 二, not 两.
  patterns:
    - 第 [两] <measure>/个人/天/年/课/周 → 二
    - 二/<plural-digit>? 十 [两] 个/个人/岁/点/本/天/年/月/号/块/张/位/名/分钟/件 → 二
    - "[两] 十 <digit>? <measure>/岁/年/天/分钟/号/多 → 二"
    - "[两] (年级 | 月 <number> 号/日 | 月份) → 二"
    - <number> 月 [两] 号/日 → 二
  mends:
    这是我第两次来中国。: 这是我第二次来中国。
    我们班有十两个人。: 我们班有十二个人。
    他今年两十岁。: 他今年二十岁。
    我的生日是两月五号。: 我的生日是二月五号。
    今天三月两号。: 今天三月二号。
  leaves:
    - 他花了十两银子。

half-and-more:
  category: measure_word
  name: {zh: “半”和“多”的位置, en: Where 半 and 多 go in a number}
  explanation:
    zh: “半”和表示零头的“多”放在量词后面：一个半小时，三个多月。整十的数后面先说“多”：二十多个。
    en: 半, and 多 for a fraction, follow the measure word (一个半小时, 三个多月). After round tens, 多 comes first (二十多个).
  patterns:
    - <number> 个 [小时/月/钟头/星期] [半] not-before(<hanzi> <hanzi>? <break> not-after(了/的/左右/以后/以前)) → 2 1
    - not-after(<digit>) 一/两/三/四/五/六/七/八/九 [半/多] [个] 小时/月/钟头/星期 → 2 1
    - 了 一/两/三/四/五/六/七/八/九 [半/多] [年] → 2 1
    - <number> [个半] [年/天] <break> → 2 半
    - "[一半] [小时] → 半个 2"
    - 二/<plural-digit> 十 [个/岁/本/名/位] [多] (<role>/人 | $) → 2 1
    - <digit> 十/百/千/万 [块/元] [多] 钱? $ → 2 1
  mends:
    我等了一个小时半。: 我等了一个半小时。
    他来了三多个月。: 他来了三个多月。
    我学了两多年。: 我学了两年多。
    我住了一个半年。: 我住了一年半。
    走路要一半小时。: 走路要半个小时。
    我们班有二十个多学生。: 我们班有二十多个学生。
    这件衣服三百块多钱。: 这件衣服三百多块钱。
  leaves:
    - 我等了十多个小时。

year-and-day:
  category: measure_word
  name: {zh: “年”“天”前不用“个”, en: No 个 before 年 or 天}
  explanation:
    zh: “年”“天”“岁”“分钟”本身就是量词，前面不加“个”。
    en: 年, 天, 岁 and 分钟 are measure words themselves, so they take no 个.
  patterns:
    - not-after(过/拜/同/第 了? | 第 <digit>) <number>/每 [个] 年/天/岁/分钟 <break> not-before(不满/过/大/然/使/才/生/真/赋/轻/纪/龄/级/代/头/份/度/气/空) →
  mends:
    我学了三个年汉语。: 我学了三年汉语。
    我每个天都跑步。: 我每天都跑步。
  leaves:
    - 他是一个年轻人。
    - 我们过了一个年。

measure-word:
  category: measure_word
  name: {zh: 名词和量词的搭配, en: The noun's own measure word}
  explanation:
    zh: 数词和名词之间要用量词，很多名词有自己专用的量词。
    en: A measure word stands between a number and a noun, and many nouns have one of their own.
  patterns:
    - <count> [not-before(本/部/篇) <measure-slot>] <modifier>? <ben> <noun-end> → 本
    - <count> [not-before(个 卡 | 张/片/块) <measure-slot>] <modifier>? <zhang> <noun-end> → 张
    - <count> [not-before(条/块/片/碗/只 鱼/毛巾/围巾 | 条/封/台) <measure-slot>] <modifier>? not-before(路/街/街道/短信) <tiao> <noun-end> → 条
    - <count> [个/张/件/只/本/座] <modifier>? 路/街 <noun-end> → 条
    - <count> [not-before(件 | 个 <modifier>? 事/事情/行李) <measure-slot>] <modifier>? <jian> <noun-end> → 件
    - <count> [not-before(只/条/头/块/片/碗) <measure-slot>] <modifier>? <zhi> <noun-end> → 只
    - <count> [条/头] <modifier>? 猫/鸟/鸡/兔子 <noun-end> → 只
    - <count> [not-before(支/把/只) <measure-slot>] <modifier>? <zhi-stick> <noun-end> → 支
    - <count> [not-before(把/张/个 椅子 | 把/支) <measure-slot>] <modifier>? not-before(刀) <ba> <noun-end> → 把
    - <count> [not-before(辆/台/部/把/条) <measure-slot>] not-before(小车) <modifier>? <liang> <noun-end> → 辆
    - <count> [not-before(台/部/个) <measure-slot>] <modifier>? <tai> <noun-end> → 台
    - <count> [not-before(双/只/支/把) <measure-slot>] <modifier>? <shuang> <noun-end> → 双
    - <number> [not-before(杯/瓶/碗/片/头/家/间/把/块/支) <measure-slot>] <modifier>? <bei> <noun-end> → 杯
    - <count> [not-before(棵/片) <measure-slot>] <modifier>? <ke> <noun-end> → 棵
    - <number> [not-before(个 <modifier>? 大楼/高楼 | 座/片/间/家/条 <modifier>? 桥/大桥 | 座/片/间) <measure-slot>] <modifier>? <zuo> <noun-end> → 座
    - <number> [not-before(封/条/个 <modifier>? 邮件/电子邮件 | 封) <measure-slot>] <modifier>? <feng> <noun-end> → 封
    - <count> [not-before(个 <modifier>? 歌曲 | 首/支/篇/部/本) <measure-slot>] <modifier>? <shou> <noun-end> → 首
    - <count> [not-before(篇/本/部) <measure-slot>] <modifier>? <pian> <noun-end> → 篇
    - <count> [not-before(部/个/家) <measure-slot>] <modifier>? <bu> <noun-end> → 部
    - <count> [个/条/头/张/辆/件] <modifier>? <pi> <noun-end> → 匹
    - <number> [个/张/件/匹] not-before(小) <modifier>? <tou> <noun-end> → 头
    - <count> [件/条/张/双/把] <modifier>? <ding> <noun-end> → 顶
    - <number> [个/件/条/本] <modifier>? <duo> <noun-end> → 朵
    - <count> [本/张/条/辆/双/棵/匹] not-before(父母/兄弟/姐妹/哥哥) <modifier>? <listed-place>? <ge>/<role> <noun-end> → 个
    - <count> [只/件] <modifier>? <role>/问题 <noun-end> → 个
    - <count> [只/件/条/张/本/把] <modifier>? 饭馆/商店/公司/银行/医院/超市/书店/饭店/餐厅/咖啡馆 <noun-end> → 家
    - <count> [只/件/条/张/本/把] <modifier>? 学校/大学/中学/小学 <noun-end> → 所
    - <count> [只/件/条/张/本/把] <modifier>? 城市 <noun-end> → 座
    - <count> [只/件/条/张/本/把/辆] <modifier>? 飞机 <noun-end> → 架
    - <count> [个/只/件/条/张/本/双] <modifier>? 眼镜 <noun-end> → 副
    - <number> [个/只/件/条/本] <modifier>? 画/画儿/中国画 <noun-end> → 幅
    - <number> [个/件/条/本] <modifier>? 话 <noun-end> → 句
    - <number> [个/件/条/张/本] <modifier>? 米饭/面条/汤/粥/牛肉面 <noun-end> → 碗
    - 有/上/了 <number> [个/件/条/张/本] <modifier>? 课 <noun-end> → 节
    - 下 了/过? 一 [个/件/条/张] 大/小? 雨/雪 <noun-end> → 场
    - <count> [件/条/张/本/只] <modifier>? 比赛/足球比赛/篮球比赛 <noun-end> → 场
    - 有/着 一 [个/条/张] <modifier>+ 眼睛 <noun-end> → 双
    - <count> [张/条/件/本] <modifier>? 手表 <noun-end> → 块
    - 有/是/了 一/<plural-digit> [] not-before(家人) <role>/苹果/问题/房间 <noun-end> → 个
  mends:
    我买了一个书。: 我买了一本书。
    他有三书。: 他有三本书。
    我要两个火车票。: 我要两张火车票。
    这件裤子很好看。: 这条裤子很好看。
    这个路很长。: 这条路很长。
    她穿着一条红色的毛衣。: 她穿着一件红色的毛衣。
    我家有一个小狗。: 我家有一只小狗。
    她养了一条猫。: 她养了一只猫。
    给我一张铅笔。: 给我一支铅笔。
    我带了一个雨伞。: 我带了一把雨伞。
    他有一个自行车。: 他有一辆自行车。
    我买了一辆电脑。: 我买了一台电脑。
    我买了一个鞋。: 我买了一双鞋。
    我喝了一个咖啡。: 我喝了一杯咖啡。
    门口有一个树。: 门口有一棵树。
    那里有一个山。: 那里有一座山。
    我写了一张信。: 我写了一封信。
    她唱了一个歌。: 她唱了一首歌。
    我写了一个作文。: 我写了一篇作文。
    我看了一本电影。: 我看了一部电影。
    他有一条马。: 他有一匹马。
    他家有两个牛。: 他家有两头牛。
    我买了一件帽子。: 我买了一顶帽子。
    他送我一个花。: 他送我一朵花。
    我吃了一张苹果。: 我吃了一个苹果。
    我有一只朋友。: 我有一个朋友。
    我有两姐姐。: 我有两个姐姐。
    学校旁边有一张饭馆。: 学校旁边有一家饭馆。
    这是一本很有名的大学。: 这是一所很有名的大学。
    这是一条小城市。: 这是一座小城市。
    天上有一辆飞机。: 天上有一架飞机。
    我买了一个眼镜。: 我买了一副眼镜。
    墙上有一个画。: 墙上有一幅画。
    他说了一个话。: 他说了一句话。
    我吃了两个米饭。: 我吃了两碗米饭。
    今天我有四个课。: 今天我有四节课。
    昨天下了一个大雨。: 昨天下了一场大雨。
    我看了一张比赛。: 我看了一场比赛。
    她有一个大眼睛。: 她有一双大眼睛。
    他送我一条手表。: 他送我一块手表。
  leaves:
    - 我们住在一个大楼里。
    - 我买了一个书包。
    - 这是一个猫的故事。
    - 我只有一只鞋。

plural:
  category: measure_word
  name: {zh: 有数量就不用“们”, en: No 们 after a quantity}
  explanation:
    zh: 名词前有数量词或“很多”时，后面不加“们”。表示事物的名词也不加“们”。
    en: A noun that has a number or 很多 before it takes no 们. Nor does a noun for a thing.
  patterns:
    - (not-after(第/这/那) <plural-digit> 多? 个/位/名 | 很多/许多/不少 | <number> 多 个/位/名) 的? <modifier>/<listed-place>? 的? <role>/人 [们] →
    - <ben>/<zhang>/<jian>/<liang>/<ke>/<ge>/<site>/东西 not-after(<role>/事/家 not-after(国家)) [们] <break> →
  mends:
    教室里有三个学生们。: 教室里有三个学生。
    我的书们在桌子上。: 我的书在桌子上。
  leaves:
    - 学生们都来了。

# Questions

double-question:
  category: other
  name: {zh: 正反问句不用“吗”, en: No 吗 in an A-not-A question}
  explanation:
    zh: “是不是”“有没有”和“还是”已经表示疑问，句末不再用“吗”。
    en: 是不是, 有没有 and 还是 make a question by themselves, so it takes no 吗.
  patterns:
    - not-after(<knowing>/看/问/说/还用 … not-after(请问 …)) <a-not-a> … [吗] $ →
    - 问 <person> … <a-not-a> … [吗] ，/。 →
    - ^ <person> <time>? <modal>? not-before(<knowing>) <action>/是/喜欢/要 <object>/<place>/<person>/<predicate> ，? 还是 … [吗] $ →
    - not-after(干) [吗] 呢 $ →
    - <action>/<quality>/一点儿 了/过 <object>? 没有 [吗] ？ →
  mends:
    你是不是学生吗？: 你是不是学生？
    她问我忙不忙吗。: 她问我忙不忙。
    你喝茶还是喝咖啡吗？: 你喝茶还是喝咖啡？
    你在做什么吗呢？: 你在做什么呢？
    你吃饭了没有吗？: 你吃饭了没有？
  leaves:
    - 你知道他是不是学生吗？
    - 你还是学生吗？

question-word:
  category: other
  name: {zh: 有疑问词不用“吗”, en: No 吗 with a question word}
  explanation:
    zh: 用“什么”“哪儿”“怎么样”等疑问词提问时，句末不用“吗”。
    en: A question with a word like 什么, 哪儿 or 怎么样 takes no 吗.
  patterns:
    - not-after(<knowing>/不/没/有/会/要/问/就 … not-after(请问 …) | 知道 ……) (怎么样 | 为什么 | 什么时候 | 什么 名字/颜色/工作/专业/地方 | 多少 | 多大 | 多久 | 多长时间 | 哪国 | 几 点/岁/号/月 | 星期几 | 是 谁/什么/哪 | 在 哪儿/哪里/哪个 | 怎么 走/去/说/写/办/来/了 | 喜欢/应该 <doing>? 什么/哪) not-before(… <knowing>/了吗/是) … [吗] $ →
    - ^ <person> 家? 有 (几 口 | 多少) … [吗] $ →
    - ^ <linker>? <time>? <person> <time>? 想/打算? (去 哪儿/哪里 | 从 哪儿/哪里 来) <intransitive>? [吗] $ →
    - 问 <person> not-before(… 有/没/还) … 什么/哪儿/哪里/哪/谁/怎么/怎么样/为什么/多少/几 … [吗] ，/。 →
    - ^ 谁/哪个/哪位 not-before(… 都/也/不/没) 是/<action> … [吗] ？ →
    - ^ <linker>? ，? <person> <time>? (应该/该/打算/想/要/是/能)? 怎么 not-before(… <knowing>/也/都/样) <action>/<listed-verb> … [吗] ？ →
    - ^ <linker>? <time>? 你/您/你们/他/她 <time>? 最? (在 <doing> | 喜欢 <doing>? | 学/姓/叫/住/做/学习/来自) 什么/哪/哪儿/哪里/谁 not-before(… <knowing>/都/也) … [吗] ？ →
    - 不知道/想知道 <person>/<nominal> … 怎么样/为什么/什么时候/<a-not-a>/在哪儿/怎么 … [吗] 。 →
  mends:
    你最近怎么样吗？: 你最近怎么样？
    你叫什么名字吗？: 你叫什么名字？
    你家有几口人吗？: 你家有几口人？
    你明天去哪儿吗？: 你明天去哪儿？
    他问我想吃什么吗。: 他问我想吃什么。
    谁是你的老师吗？: 谁是你的老师？
    我们应该怎么学习吗？: 我们应该怎么学习？
    你在做什么吗？: 你在做什么？
    我不知道他在哪儿吗。: 我不知道他在哪儿。
  leaves:
    - 你知道，他为什么这样做吗？
    - 他在哪里你知道吗？
    - 你知道他叫什么名字吗？
    - 你有什么问题吗？
    - 你想吃点儿什么吗？

question-order:
  category: word_order
  name: {zh: 疑问词的位置, en: Where the question word goes}
  explanation:
    zh: 汉语的问句和陈述句语序相同，疑问词放在答案所在的位置。
    en: A question has the word order of a statement. The question word stands where the answer would.
  patterns:
    - ^ [什么/哪儿/哪里] [<pronoun> <modal>? (<doing> | 去 | 住在 | 在 | 喜欢 | 要)] ？ → 2 1
    - <opening> [<predicate>/去/来/走/回来] [什么时候/几点 | 在 哪儿/哪里 | 跟/和 谁 一起?] ？ → 2 1
  mends:
    什么你想吃？: 你想吃什么？
    你回国什么时候？: 你什么时候回国？
  leaves:
    - 什么你都想吃？

# Separable verbs

separable-object:
  category: word_order
  name: {zh: 离合词不带宾语, en: Separable verbs take no object}
  explanation:
    zh: “见面”“结婚”“帮忙”“毕业”“旅行”等词后面不能直接带宾语。对象或地点要放在它们的前面或中间，或者换用“帮”“请”。
    en: Verbs like 见面, 结婚, 帮忙, 毕业 and 旅行 take no object. The person or place goes before them or between their halves, or else a plain verb like 帮 is used.
  patterns:
    - not-after(跟/和/与/同 … | 的/一/次/个) not-before(联系/商量/告别/视频/交流) [<mutual>] [了/过?] [<person>] <end> → 跟 3 1 2
    - not-after(的/来/去) [帮忙] 了/过? <pronoun>/<name>/妈妈/爸爸/父母/朋友/别人/老师/同学 not-before(就/也/都/才/很/不/会/是) → 帮
    - not-after(让/使/惹/一/的) [生气] [了?] [<person>] 了/吗? $ → 生 2 3 的气
    - not-after(向/给/跟/对 …) [道歉/道谢/问好/请假] [了?] [<person>] 了? $ → 向 3 1 2
    - not-after(给 …) [打电话/写信/发短信/发邮件] [了?] [<person>] 了/吗/吧/的时候? $ → 给 3 1 2
    - "[请客] [了?] [<person>] → 请 2 3"
    - not-after(从/的/大学/高中/中学 | 从 …) [毕业] [了?] [<listed-place>? 大学/高中/中学/小学 | <listed-place> after(大学)] (了/以后/后/的时候/之后 | $) → 3 1 2
    - <opening> [旅行/旅游/留学/出差] [了/过?] [<listed-place>/<sight> (和 <listed-place>)? | <quantity> 地方/国家/城市] <end> → 去 3 1 2
  mends:
    明天我要见面朋友。: 明天我要跟朋友见面。
    他常常帮忙我。: 他常常帮我。
    妈妈生气我了。: 妈妈生我的气了。
    你应该道歉他。: 你应该向他道歉。
    我每天打电话妈妈。: 我每天给妈妈打电话。
    我想请客你。: 我想请你。
    我去年毕业了大学。: 我去年大学毕业了。
    我想旅行中国。: 我想去中国旅行。
  leaves:
    - 明天我要跟朋友见面。
    - 一见面他就笑了。

separable-duration:
  category: complement
  name: {zh: 离合词和时量、动量, en: A duration inside a separable verb}
  explanation:
    zh: 时间的长短、次数和数量放在离合词的中间：睡了八个小时觉，见过两次面。
    en: How long, how often or how many goes between the halves of a separable verb, as in 睡了八个小时觉.
  patterns:
    - not-after(练习/学习/学/练) before(<separable>) not-before(结婚/离婚/留学/出差/起床/分手/搬家/报名) [<hanzi>] [<hanzi>] [了/过] [<duration>/<times>] (左右? <end> | 才) → 1 3 4 2
    - before(<separable>) [<hanzi>] [<hanzi>] [了/过] [<times>] $ → 1 3 4 2
    - <opening> before(睡觉/游泳/跑步/散步/洗澡/唱歌/跳舞/聊天/上课/上网/爬山/逛街/看书/见面/排队/打球) [<hanzi>] [<hanzi>] [<duration>/<times>/一下] 左右/吧? $ → 1 3 2
    - before(洗澡/照相/拍照/睡觉/做梦/唱歌/跳舞/请假) [<hanzi>] [<hanzi>] [了] [<number>/很多/几 个/张/首] $ → 1 3 4 2
  mends:
    我睡觉了八个小时。: 我睡了八个小时觉。
    他结婚过两次。: 他结过两次婚。
    我每天跑步半个小时。: 我每天跑半个小时步。
    我们照相了很多张。: 我们照了很多张相。
  leaves:
    - 他们结婚三年了。
    - 我睡觉睡了八个小时。

separable-inside:
  category: aspect
  name: {zh: 离合词的插入和重叠, en: Splitting and doubling a separable verb}
  explanation:
    zh: “过”“完”和“起来”的“起”放在离合词的中间。重叠时只重叠第一个字：散散步。
    en: 过, 完 and the 起 of 起来 go between the halves of a separable verb, and only the first half is doubled, as in 散散步.
  patterns:
    - before(<separable>) not-before(留学/住院/出差) [<hanzi>] [<hanzi>] [过] 了/吗? $ → 1 3 2
    - not-after(的) before(<separable>) [<hanzi>] [<hanzi>] [完] (了/以后/后/之后/就/再 | $) → 1 3 2
    - before(散步散步/聊天聊天/跑步跑步/游泳游泳/帮忙帮忙/见面见面/唱歌唱歌/跳舞跳舞/洗澡洗澡/逛街逛街) [<hanzi>] [<hanzi>] <hanzi> <hanzi> → 1
    - before(<separable>) not-before(说话/做饭/走路/看书/结婚/生气/打球/开车/吃饭) [<hanzi>] [<hanzi>] [起] 来 了? $ → 1 3 2
    - 从来 没 有? 见 [] 面 $ → 过
  mends:
    我们见面过。: 我们见过面。
    我洗澡完以后就睡觉。: 我洗完澡以后就睡觉。
    我们去散步散步吧。: 我们去散散步吧。
    突然下雨起来了。: 突然下起雨来了。
    我们从来没见面。: 我们从来没见过面。
  leaves:
    - 我们见面过程很顺利。

# Complements

duration:
  category: complement
  name: {zh: 时量补语的位置, en: Where a duration goes}
  explanation:
    zh: 动作持续的时间放在动词后面、一般宾语前面：学了两年汉语。
    en: How long an action lasts comes after the verb and before its object, as in 学了两年汉语.
  patterns:
    - <doing> not-after(过/当) [<thing>/<listed-noun>/中国菜 not-after(<intransitive>)] [了] [<duration>] (左右? <end> | 才/就) → 2 3 1
    - <doing> 了/过 not-before(<role>/<site>/整整) [<thing>/<listed-noun>] [<duration>] 左右? <end> → 2 1
    - <opening> <doing> not-before(<role>/<site>) [<thing>/<listed-noun>] [<duration>] 左右? 。 → 2 1
    - <opening> <doing> not-before(<role>/<site>/车/花) [<thing>/<listed-noun>] [<duration>] after(小时/分钟/钟头) ， → 2 1
    - <person>/<language> <time>? 已经? (在 <place>)? [<duration>] [住/学/学习/等/睡/工作/休息/玩/玩儿/待/走/跑/看/生活 了] 了? $ → 2 1
    - <person> <time>? 已经? (在 <place>)? [<duration>] [学/学习/看/听/打/踢/坐/练习/等 了] <language>/<vehicle>/电视/音乐/篮球/足球/书 了? $ → 2 1
    - <person> 每天 [<duration>] after(小时/分钟/钟头) [学习/工作/休息/运动/锻炼/练习/看/听/学/打] <thing>/<listed-noun>? $ → 2 1
    - <opening> [排/睡/洗/游/跑/聊/散/跳/唱/上/开/下/加 了] [队/觉/澡/泳/步/天/舞/歌/课/班/网/会/雨/雪] [<duration>] <end> → 1 3 2
    - 练习/学习/学/练 [<separable>] [了] [<duration>] $ → 2 3 1
    - <opening> 教 [<pronoun>] [<language>] [了] [<duration>] $ → 3 1 4 2
  mends:
    我学汉语了两年。: 我学了两年汉语。
    他看了电视三个小时。: 他看了三个小时电视。
    我每天听音乐一个小时。: 我每天听一个小时音乐。
    我每天看电视两个小时，很开心。: 我每天看两个小时电视，很开心。
    我在北京三年住了。: 我在北京住了三年。
    我两年学了汉语。: 我学了两年汉语。
    我每天两个小时学习汉语。: 我每天学习两个小时汉语。
    我们排了队两个小时。: 我们排了两个小时队。
    我练习跑步了两个星期。: 我练习了两个星期跑步。
    她教我们汉语了两年。: 她教了我们两年汉语。
  leaves:
    - 他开车两小时，到了北京。
    - 我学汉语两年了。

frequency:
  category: complement
  name: {zh: 动量补语的位置, en: "Where a number of times goes"}
  explanation:
    zh: 动作的次数放在动词后面：去过两次长城。宾语是代词时，次数和时间放在代词后面：等了他半个小时。
    en: The number of times follows the verb, as in 去过两次长城. A pronoun comes before it, or before a duration, as in 等了他半个小时.
  patterns:
    - <opening> [<duration>/<times>] [等/找/看/见/帮 了/过 <pronoun>] $ → 2 1
    - 等/找/看/见/帮/问/陪 了/过 [<duration>/<times>] [<pronoun>] $ → 2 1
    - <opening> [<times>] not-after(一次/每次) [去/来/看/吃/坐/读/听/爬 过/了] <object>/<place> $ → 2 1
    - 一天/每天 [<times>] [吃/喝/洗/刷] 药/饭/澡/牙 $ → 2 1
    - <opening> <doing> 了/过? not-before(<role>) [<thing>/房间] [<times>] $ → 2 1
    - <opening> (给 <person>/家里)? 打 了/过 [电话] [<times>] $ → 2 1
  mends:
    我们半个小时等了他。: 我们等了他半个小时。
    我等了半个小时他。: 我等了他半个小时。
    我两次去过长城。: 我去过两次长城。
    你一天三次吃药。: 你一天吃三次药。
    我每个星期打扫房间两次。: 我每个星期打扫两次房间。
    我给他打了电话两次。: 我给他打了两次电话。
  leaves:
    - 我等了他两个小时。

since:
  category: complement
  name: {zh: “来”“离开”和时量, en: "A duration after 来 or 离开"}
  explanation:
    zh: “来”“到”“离开”不能持续，时间放在处所后面，“了”放在句末：来中国两年了。
    en: 来, 到 and 离开 do not last. The time since then follows the place, and 了 ends the sentence, as in 来中国两年了.
  patterns:
    - 来/到/离开/回 [<place>] [了] [<duration>] [了?] $ → 1 3 了
  mends:
    我来中国了两年。: 我来中国两年了。
  leaves:
    - 我来中国两年了。

verb-copying:
  category: complement
  name: {zh: 带宾语的状态补语, en: A complement with 得 after an object}
  explanation:
    zh: “得”要紧跟动词。动词带宾语时，要重复动词：说汉语说得很好。
    en: 得 directly follows the verb. If the verb has an object, say the verb again, as in 说汉语说得很好.
  patterns:
    - not-after(<action>) before(<separable> | 起床) not-before(说话/帮忙/生病/生气) [<hanzi>] [<hanzi>] [得] <degree>/不/不太/比较 <adjective>/不错 $ → 1 2 1 3
    - "[<doing>] [<thing>/<listed-noun>] not-after(<doing>) [得] (<degree>/不/不太/比较 <adjective> | 不错) $ → 1 2 1 3"
    - <opening> [说] [<language>] [的?] <degree>/不/不太 好/快/慢 $ → 1 2 1 得
    - <opening> before(唱歌/跳舞/游泳/跑步/做饭/画画/开车/打球) [<hanzi>] [<hanzi>] [的?] <degree>/不/不太 好/不错/棒 $ → 1 2 1 得
    - <opening> [写/打/踢/弹/做] [汉字/字/篮球/足球/网球/乒乓球/钢琴/吉他/中国菜/菜] <degree>/不/不太 好/不错/棒/漂亮 $ → 1 2 1 得
    - "[照顾/教] [<pronoun>] [得] <degree>/那么/这么 <adjective> $ → 1 2 1 3"
  mends:
    他说汉语得很好。: 他说汉语说得很好。
    她唱歌得很好听。: 她唱歌唱得很好听。
    他说英语很好。: 他说英语说得很好。
    她唱歌很好。: 她唱歌唱得很好。
    他打篮球很好。: 他打篮球打得很好。
    她照顾我得很好。: 她照顾我照顾得很好。
  leaves:
    - 他汉语说得很好。

state-complement:
  category: de
  name: {zh: 状态补语用“得”, en: 得 before a complement}
  explanation:
    zh: 说动作做得怎么样或到了什么程度，“得”紧跟动词或形容词，“不”“很”放在“得”的后面。
    en: To say how something is done, or to what degree, 得 directly follows the verb or adjective. 不 and 很 come after it.
  patterns:
    - <break> 跑/走/睡/长/过/玩/玩儿/起/来/考/游/跳/飞/笑/哭/变/生活/休息 [的/地] <degree>/不/不太/比较/越来越/更/那么/这么 <result-quality> 了/啊/吗? $ → 得
    - 说/写/唱/做/学/吃/画/打/踢/开/讲/读/弹/洗/打扫/准备 [的/地] <degree>/不/不太/比较/越来越 快/慢/流利/好/清楚/认真/不错/棒/干净/标准/开心 了? $ → 得
    - <person>/都/也/<time> <break> 跑/睡/长/过/玩/玩儿/起/考/游/写/唱/学 [] <degree>/不太 <result-quality> not-after(多/少) $ → 得
    - <person> <time>? [不] [跑/走/说/写/唱/睡/起/游/做/学/考 得] <result-quality> 。 → 2 1
    - 累/急/忙/饿/气/疼/冷/热/高兴/激动/感动/紧张/吓/难过/兴奋 [的/地] 差点儿/不得了/要命/要死/不行/说不出/睡不着/连/直/满头 → 得
    - <language>/字/歌/菜/舞/球 说/写/唱/学/做/跳/打/踢 [] 很/非常/不太/真/特别 好/快/慢/流利/清楚/漂亮/不错 $ → 得
    - <opening> [跑/走/说/写/唱/睡/起/游/做/学/考] [<degree>/不 <result-quality>] [得] $ → 1 3 2
    - "[下] [雨/雪] [<degree> 大] $ → 2 下得 3"
    - <break> 变 [的?] 很/非常/越来越/更加/十分 <adjective> → 得
    - <adjective> [的/地] 不得了 $ → 得
  mends:
    他跑的很快。: 他跑得很快。
    她写的很认真。: 她写得很认真。
    我们玩很开心。: 我们玩得很开心。
    他不跑得快。: 他跑得不快。
    我累的说不出话来。: 我累得说不出话来。
    他汉语说很流利。: 他汉语说得很流利。
    我跑不快得。: 我跑得不快。
    昨天下雪很大。: 昨天雪下得很大。
    天气变很冷了。: 天气变得很冷了。
    孩子们开心的不得了。: 孩子们开心得不得了。
  leaves:
    - 孩子们高兴地跳了起来。
    - 他说的很对。
    - 我买的很便宜。

adverbial-de:
  category: de
  name: {zh: 状语用“地”, en: 地 before a verb}
  explanation:
    zh: 形容词放在动词前说明动作的方式，后面用“地”。
    en: A word that says in what manner something is done takes 地 before the verb.
  patterns:
    - <opening>/又/并 <degree>? <manner> not-before(得 想/要/哭/笑/叫/跳/流/大/说不/睡不/吃不 | … 让/使/令) [的/得] not-before(<listed-noun> not-after(学习/工作/生活) | … 是/的) <action>/<intransitive>/<verb>/对/跟/给/向/把/笑/哭/讲/喊/叫/点/放 not-before(态度/精神/方法/时间/不/起来/了起来) → 地
    - not-after(是/在 | 有/个 …) 逐渐/大大/盲目/好好儿 [的] not-before(<listed-noun> not-after(<listed-verb>/学习) | … 是/的/中/下) <action>/<listed-verb>/变/被/把/向 → 地
  mends:
    她高兴的说：“谢谢！”: 她高兴地说：“谢谢！”
    我们要认真得学习。: 我们要认真地学习。
    城市逐渐的扩大。: 城市逐渐地扩大。
  leaves:
    - 他们热情的欢迎让我很感动。
    - 他认真的学习态度让人佩服。
    - 我最高兴的是见到了你。

attribute-de:
  category: de
  name: {zh: 定语后的“的”, en: 的 after an attribute}
  explanation:
    zh: “很”“最”加形容词，或者“这样”“那样”修饰名词时，中间一般要用“的”。
    en: An adjective with 很 or 最 usually needs 的 before the noun that it describes, and so do 这样 and 那样.
  patterns:
    - <count> <classifier>/所 很/非常/特别/十分 not-before(多/少) <quality> [得/地?] <thing>/<role>/<site>/人 $ → 的
    - 是 <nominal>? 最/很/非常 not-before(多/少/好/大/小/高/新/低) <quality> [] <thing>/<role>/<site>/节日/人/事情/季节/运动/经历 $ → 的
    - 是 最 好/大/美 [] 季节/朋友/老师/地方/城市/礼物/办法/节日/问题 $ not-after(最大 城市/问题 | 最好 办法 | 最美 <noun>) → 的
    - <pronoun>/的 最好 [] 朋友 → 的
    - 这样/那样/什么样/怎么样 [] 情况/问题/事情/想法/人/看法/方法/环境/社会 not-before(就/才/会/们/家/类/也/都/可以/能) after(<action>/<listed-verb>/在/有/是/对 这样/那样/什么样 <hanzi>+) → 的
    - 很/非常/不 好/坏 [] 影响/印象 $ → 的
  mends:
    她是一个很漂亮女孩。: 她是一个很漂亮的女孩。
    春节是中国最重要节日。: 春节是中国最重要的节日。
    秋天是最好季节。: 秋天是最好的季节。
    我最好朋友是小王。: 我最好的朋友是小王。
    我没遇到这样情况。: 我没遇到这样的情况。
    运动对我有很好影响。: 运动对我有很好的影响。
  leaves:
    - 这样问题就解决了。
    - 我有很多朋友。

extra-de:
  category: de
  name: {zh: 多余的“的”, en: "A 的 too many"}
  explanation:
    zh: “这种”“那种”直接修饰名词，中间不用“的”。
    en: 这种 and 那种 go straight before the noun, without 的.
  patterns:
    - not-after(像/是/有) 这种/那种 [的] not-before(时候/话) <noun>/<listed-verb>/人 →
  mends:
    这种的水果很甜。: 这种水果很甜。
  leaves:
    - 我喜欢这种的。

de-shihou:
  category: de
  name: {zh: ……的时候, en: "的时候 and 时 (when)"}
  explanation:
    zh: 说某件事发生的时间，用“……的时候”或者“……时”，不能只用“时候”或“的时”。
    en: “When” is 的时候 or 时 at the end of the clause, never 时候 alone or 的时.
  patterns:
    - (<intransitive> | 很小/中学/高中/大学/小学) [] 时候 not-after(从 …) → 的
    - 的 [时] ， → 时候
  mends:
    我上课时候不看手机。: 我上课的时候不看手机。
    我到家的时，天已经黑了。: 我到家的时候，天已经黑了。
  leaves:
    - 我上课时不看手机。
    - 我小时候住在南方。

potential:
  category: complement
  name: {zh: 可能补语的否定, en: The negative potential complement}
  explanation:
    zh: 表示做不到，“不”放在动词和结果之间：听不懂，找不到。
    en: To say that a result cannot be reached, put 不 between the verb and the result, as in 听不懂.
  patterns:
    - not-after(如果/要是/假如 ……) <person>/都/也/还是/常常/总是 [不 能/会/可以?] [听/看/读] [懂] not-before(…… 就/怎么/？) → 2 不 3
    - not-after(如果/要是/假如 ……) <person>/都/也/还是/常常/总是 [不] [听/看/找/买/记/睡/想/回答] [见/清楚/到/住/着/起来/出来] after(听见/看见/清楚/找到/买到/记住/睡着/起来/出来) not-before(…… 就/怎么/不/？/吗) → 2 不 3
    - "[听/看/找/买/吃/做/写] [懂/见/到/完] [不] 了? 。 → 1 3 2"
  mends:
    我不听懂他的话。: 我听不懂他的话。
    我不找到我的钥匙。: 我找不到我的钥匙。
    这本书我看懂不。: 这本书我看不懂。
  leaves:
    - 你不看清楚就别签字。

result-order:
  category: complement
  name: {zh: 结果补语紧跟动词, en: The result follows the verb directly}
  explanation:
    zh: 结果补语和“过”要紧跟动词，中间不能插入宾语或“了”：做完了作业，吃过烤鸭。
    en: A result such as 完, and 过, directly follow the verb, with no object or 了 in between.
  patterns:
    - not-before(用) <doing> not-before(<listed-verb> 完) [<thing>/<listed-noun>] [完] (了/以后/后/之后 | $) → 2 1
    - <doing> [了] [完/懂] (<object> | $) → 2 1
    - <opening> <doing>/去 not-before(<intransitive>) [<object>/<place>] not-after(<separable>) [过] (吗 | <times> | 没有)? $ → 2 1
    - <opening> [洗/打扫/擦/收拾/做/准备] [<object>] [干净] 了? $ → 把 2 1 3
  mends:
    我做作业完了。: 我做完作业了。
    我看了完这本书。: 我看完了这本书。
    你吃烤鸭过吗？: 你吃过烤鸭吗？
    我洗衣服干净了。: 我把衣服洗干净了。
  leaves:
    - 在电脑上设置完，再关机。
    - 他看了完整的电影。

direction:
  category: complement
  name: {zh: 趋向补语和处所宾语, en: A place before 来 or 去}
  explanation:
    zh: 处所不能放在“回去”“进来”的后面。要放在“来”“去”的前面（回宿舍去），或者不用“来”“去”（进教室），或者改用“到”。
    en: A place cannot follow 回去 or 进来. Put it before the 来 or 去, as in 回宿舍去, or drop the 来 or 去, or use 到.
  patterns:
    - 走/跑? 回/进 [来/去] [not-before(这/那/哪/<intransitive>) <place> | 国] 了 $ → 2 1
    - <person>/跑/走/爬 上/下 [来/去] [了?] [楼/山] (了/吧 | $) → 3 1 2
    - 走/跑 [过来/过去] [<pronoun> 的? 面前/身边/旁边] $ → 到 2
    - 走/跑? 回/进 [来/去] 了? (not-before(这/那/哪/路上/歇/<intransitive>) <place> | 国) (吧/吗/以后/的时候 | $) →
  mends:
    他回去宿舍了。: 他回宿舍去了。
    老师走进来教室。: 老师走进教室。
    她跑上去楼了。: 她跑上楼去了。
    他走过来我的面前。: 他走到我的面前。
    放假以后我要回去上海。: 放假以后我要回上海。
  leaves:
    - 请进来歇歇脚。
    - 周末我想回去爬山。
    - 他回去学校就放假了。

# Word order

place-first:
  category: word_order
  name: {zh: 地点状语在动词前, en: The place comes before the verb}
  explanation:
    zh: 表示动作在哪儿发生的“在……”和表示起点的“从……”放在动词前面。
    en: 在 with the place where something is done, and 从 with the starting point, come before the verb.
  patterns:
    - <opening> not-before(说 <place> | 写/画/发/寄/包/开/照/种/<placing> | 结束/开始/生活/离开 | not-before(等/认识/遇到/见) <verb> 了/过? <person> 在) [<activity> | 等/认识/遇到/见/见到 了? <person> | <intransitive>/住/学 了 <duration>] not-after(不/没 认识 <person>) [在 <place>] <end> → 2 1
    - <opening> [写 了? 作业/汉字/信/日记 | 画画 | 开会 | 开车 | 包 了? 饺子 | 照相 | 照 了 <object>] [在 <place>] not-after(上) 吗/吧/呢? $ → 2 1
    - <opening> [来/出发/回来 了?] [从 <place>] $ → 2 1
    - <opening> not-after(<modal>) [住/工作/生活/学习] [在 <place>] [了?] [<duration>] 了 $ → 2 1 了 4
    - <opening> [住/工作/生活/学习/待] [在 <place>] [了?] [<duration>] $ → 2 1 3 4
    - <opening> not-before(… <person> 在 | 说/讲/找/像/写/画/发/寄/照/种/生活/离开/用/花 | <not-doing> | … 把/被/是/有/<not-doing>/<placing> … 在) [<doing> <break> … not-after(<listed-verb>/<action>/就/都/也/还/不/应/该/会/能/要/正/现/实/存/所/站/躺 not-after(<intransitive>))] [在 not-before(这/那/哪) <place>] 。 → 2 1
  mends:
    我学习汉语在北京。: 我在北京学习汉语。
    他写作业在教室里。: 他在教室里写作业。
    我们出发从学校。: 我们从学校出发。
    我已经住在北京半年了。: 我已经在北京住了半年了。
    我想住在你家三天。: 我想在你家住三天。
    我们吃了很多好吃的在夜市。: 我们在夜市吃了很多好吃的。
  leaves:
    - 他说银行在学校的对面。
    - 我住在北京。
    - 我看见他在教室。

time-first:
  category: word_order
  name: {zh: 时间状语在动词前, en: The time comes before the verb}
  explanation:
    zh: 表示动作什么时候发生的词语放在动词前面，也放在地点前面。
    en: The time when something is done comes before the verb, and before the place.
  patterns:
    - <opening> not-after(<adverb>/<modal>) [<adverb>+? <modal>+? (在 <place> | 跟/和 <person> 一起?)? <predicate>/来/去/回来/走/到] [在?] [<time>] not-after(<modal> <time> | 到/过/在/是/于 <time> | 了 <time> | <time> <time> | 就/才 … | 平时/那年/那天/后/前/时/的时候 not-after(岁 的时候 | 下课/下班/放学 以后)) 吗/吧? $ → 3 1
    - <opening> not-after(<adverb>/<modal>) [<adverb>+? (在 <place> | 跟/和 <person> 一起?)? <predicate>] after(了 …) [在?] [<past-day> <part-of-day>? | 上 个? 星期/周 <digit>/日/天] $ → 3 1
    - ^ <linker>? <time>? <people>? <time>? <adverb>+? <modal>? [<predicate>] not-after(了) [在?] [<part-of-day>? <clock>] not-after(一点) $ → 3 1
    - <noun> [出发/开始/结束/起飞/开门/关门/上课/下课] [在?] [<date>? <part-of-day>? <clock>] not-after(一点) $ → 3 1
    - ^ <linker>? <people> [在 <place>] [<time>] <adverb>? <predicate> $ → 2 1
    - <opening> [<clock> 就/才? <predicate>] [<part-of-day>] $ → 2 1
    - <opening> [<activity>] [在 <place>] [<time>] $ → 3 2 1
    - <opening> [<predicate>] [跟/和 <people> 一起?] [<time>] $ → 3 2 1
    - <opening> not-after(<adverb>/<modal>) not-before(… <not-doing> | … 是/有/的/在/到/从/比/过/向/于/和/跟 <time> | 等/问/用/说/看/想) [<action>/<intransitive> …] [<past-day>/<future-day> <part-of-day>? | 每天/今天 <part-of-day>?] not-after(<time> <time>) 。 → 2 1
  mends:
    我去商店昨天。: 我昨天去商店。
    他回国了去年。: 他去年回国了。
    我每天起床七点。: 我每天七点起床。
    我在图书馆昨天看书。: 我昨天在图书馆看书。
    火车出发八点半。: 火车八点半出发。
    他五点就起床早上。: 他早上五点就起床。
    我打工在咖啡店每个周末。: 我每个周末在咖啡店打工。
    我去旅行和朋友明年。: 我明年和朋友去旅行。
    我买了三件衣服和一双鞋上个周末。: 我上个周末买了三件衣服和一双鞋。
  leaves:
    - 我喜欢春天。
    - 我们聊天到晚上十点。

large-to-small:
  category: word_order
  name: {zh: 时间从大到小, en: Times go from large to small}
  explanation:
    zh: 说时间要从大到小：年、月、日、上午或下午、几点。
    en: A time goes from the largest unit to the smallest. The year comes first, then the month, the day, the part of the day and the hour.
  patterns:
    - not-after(<part-of-day>/<digit>/到/至/这/那/有/早/晚/快/多/第) [not-before(一点/几点) <clock>] [<date>? <part-of-day>] not-before(<digit>/好) → 2 1
    - not-after(<day>/天/日/号/个/一/到/<digit>) [<part-of-day>] [今天/明天/昨天/每天 | 星期 一/二/三/四/五/六/日/天] not-before(<part-of-day>/的) → 2 1
    - not-after(月/<digit>) [<number> 号/日] [<number> 月] not-before(<digit>) → 2 1
    - not-after(年/<digit>) [<number> 月 (<number> 号/日)?] [<digit> <digit> <digit> <digit> 年] not-before(<digit>/度/的) $ → 2 1
  mends:
    我们八点早上上课。: 我们早上八点上课。
    我晚上昨天看了电影。: 我昨天晚上看了电影。
    今天是五号三月。: 今天是三月五号。
    我生于五月2001年。: 我生于2001年五月。
  leaves:
    - 上午八点下午两点各有一节课。

phrase-first:
  category: word_order
  name: {zh: 介词短语和方式在动词前, en: With whom and how come before the verb}
  explanation:
    zh: “跟……”“对……”“离……”“为……”和表示方式的词语（坐车、用筷子、热情地）放在动词或形容词前面。
    en: Phrases with 跟, 对, 离 or 为, and words for the means or the manner, come before the verb or adjective.
  patterns:
    - <opening> not-before(<verb> 了/过? <person> | 打电话/写信/找/等/见/接/教/认识/遇到/见到/看望/吸引/包括/需要/离开) [<predicate>/去/玩/玩儿 not-after(<person>)] not-before(跟着) [跟/和 <people> 一起?] <end> → 2 1
    - <opening> [<going>/<predicate> | 上班/上学/回家/回国] not-before(坐 <vehicle> after(电梯)) [坐/骑/开 <vehicle> | 走路/打车] after(去/来/回/到/上班/上学/回家/回国/出去/旅行/旅游 …) not-after(站/场 坐/骑/开 <vehicle> | 站/场 打车 | 公园/操场/广场 …) $ → 2 1
    - <opening> [吃饭/写字 | 吃/写/说 <thing>] [用 筷子/毛笔/铅笔/刀叉/<language>] 。 → 2 1
    - "[<degree>/不/不太 远/近] not-after(不远) [离 <place>] $ → 2 1"
    - <noun>/<pronoun>/<intransitive>/都/也/们 [<degree>/不 好/热情/友好/严格/满意/重要/有用/有帮助/有好处/感兴趣/关心/照顾/客气/了解 | 有好处/有帮助/有坏处/没有好处] [对 <nominal>] $ → 2 1
    - <opening> [一起] [跟/和 <person>] <predicate> $ → 2 1
    - <opening> not-before(请/陪/带) not-before(跟着) [<predicate>] [一起] 吧/吗? $ → 2 1
    - <opening> [<doing> 了? <object>/<thing>] [为 <person>] $ → 2 1
    - <opening> [<mutual>/说话] [了?] [跟/和 <person>] (<times>/<duration> | <end>) → 3 1 2
    - <place> [不远] [离 <place>] $ → 2 1
    - <opening> [<verb> <object>/<person>] [很/非常 认真/耐心/热情/仔细] $ after(回答/欢迎/帮助/照顾/招待/解释 …) → 2 地 1
  mends:
    我去商店跟朋友一起。: 我跟朋友一起去商店。
    他去上海坐火车。: 他坐火车去上海。
    我们吃饭用筷子。: 我们用筷子吃饭。
    我家很近离学校。: 我家离学校很近。
    老师很好对我们。: 老师对我们很好。
    我一起跟朋友吃饭。: 我跟朋友一起吃饭。
    我们吃饭一起吧。: 我们一起吃饭吧。
    妈妈做了晚饭为我们。: 妈妈为我们做了晚饭。
    我商量了跟他们很多次。: 我跟他们商量了很多次。
    我家不远离学校。: 我家离学校不远。
    他们欢迎我很热情。: 他们很热情地欢迎我。
  leaves:
    - 我们跟着音乐一起“跳舞”。
    - 他们接近自然，但不远离城市。
    - 他去车站坐火车。
    - 我找老师和同学。

adverb-order:
  category: word_order
  name: {zh: 副词的位置, en: Where an adverb goes}
  explanation:
    zh: “也”“都”“就”“常常”“先”“多”等状语放在主语后面、动词前面。“也”在“都”的前面，“也”“还”在“不”的前面。
    en: Adverbs like 也, 都, 就, 常常, 先 and 多 come after the subject and before the verb. 也 comes before 都, and 也 and 还 before 不.
  patterns:
    - ^ <linker>? [也/都] not-before(有/很多/许多/不少) [<person>] not-before(们/的/<noun>) <adverb>/<modal>/<degree>/<action>/是/有/在/觉得 → 2 1
    - ^ [最/很/非常/已经/一起] [<pronoun>] <feeling>/<action> → 2 1
    - 如果/要是/只要/只有/一/既然/的话 … ， [就/才] [<pronoun>] <modal>/不/<action> → 2 1
    - <person> [都] [也] <break> → 2 1
    - <person> [不/没] [也/还] not-before(是 这样/那样/一样/如此 | …… 吗/么/嘛/？/！) 是/<feeling>/<action>/<modal> → 2 1
    - <opening> not-after(喜欢/爱/<modal>/<degree>) [<wish>? <predicate> | <degree>? <feeling> <object>/<person>/<predicate>] [也/常常/经常/已经] $ → 2 1
    - <opening> [<feeling> <object>/<person>/<predicate>] [很多/非常/很] 。 → 很 1
    - (应该/要/得/请/必须/可以 | 让/叫/建议 <person>) [<intransitive> | <doing> <thing>/<listed-noun>?] not-after(过/得/太/很) [多] ，/。 → 2 1
    - <opening> [<predicate>/走/去/吃/说] [先] 吧? $ → 2 1
    - (<opening> | ，) not-after(<degree>/不) [吃/喝/用/看/说/听/穿/开/玩] [多/少] <thing>/<listed-noun> $ not-before(？) after(应该/该/要/可以/得/必须 ……) → 2 1
    - (应该/要/得/请/必须/可以 | 让/叫/建议 <person>) [吃/喝/穿/看/买/放] [<thing>] [多/少] [一点/一点儿/一些] $ → 3 1 4 2
    - <opening> not-after(不/没) [不 <feeling>/会/懂/认识] [还] not-before(能/要/会/有/是) → 2 1
    - <opening> [<predicate>/<feeling> <person>?] [都] $ → 2 1
    - <opening> [<feeling>] [很/非常] not-before(多/少/久/<adjective>) <object>/<person> $ → 2 1
    - <opening> [<action>/要/花/用 了?] [<duration>/<times>] [大概/差不多/一共] (就 | $) → 3 1 2
    - 应该/要/必须 [说/听/读/写/看/练] [多] 、/，/。 → 2 1
    - <quality>/得/我/他/她 [不 好/高兴/方便/舒服 | <quality> | 有兴趣/有意思] [很/非常] $ not-after(得 很/非常 | 比 …) → 2 1
    - <opening> [<verb> <object>/<person> | <intransitive>] [很? <manner> 地] $ → 2 1
    - <person>/<time> [会/要] [一定] not-before(的/程度/数量/时间/会/要 | … 的) <action>/<listed-verb>/很 → 2 1
    - <person> [也] [以前/当然/现在] <adverb>/<modal>/<action>/<degree>/是/有 → 2 1
  mends:
    都我们是留学生。: 我们都是留学生。
    最我喜欢的菜是饺子。: 我最喜欢的菜是饺子。
    如果你去，就我不去了。: 如果你去，我就不去了。
    他们都也喜欢唱歌。: 他们也都喜欢唱歌。
    我不也喜欢喝酒。: 我也不喜欢喝酒。
    我喜欢唱歌也。: 我也喜欢唱歌。
    我喜欢中国菜很多。: 我很喜欢中国菜。
    你应该喝水多。: 你应该多喝水。
    你走先吧。: 你先走吧。
    你应该吃多水果。: 你应该多吃水果。
    你要喝水多一点。: 你要多喝一点水。
    我不习惯还这里的天气。: 我还不习惯这里的天气。
    我天天想他都。: 我天天都想他。
    我喜欢很中国菜。: 我很喜欢中国菜。
    我们走了十分钟大概。: 我们大概走了十分钟。
    我们应该说多。: 我们应该多说。
    我考得不好很。: 我考得很不好。
    他回答问题认真地。: 他认真地回答问题。
    我会一定参加。: 我一定会参加。
    我也以前学过法语。: 我以前也学过法语。
  leaves:
    - 你不也喜欢喝酒吗？
    - 就我们两个人去。

before-and-after:
  category: word_order
  name: {zh: “以前”“以后”的位置, en: Where 以前 and 以后 go}
  explanation:
    zh: “以前”“以后”放在表示事情或时间的词语后面：下课以后。
    en: 以前 and 以后 follow the event that they refer to, as in 下课以后 (after class).
  patterns:
    - <start> [以后/以前] [下课/下班/放学/毕业/起床/睡觉/吃饭/回国/回家/考试 | 吃 完? 早饭/午饭/晚饭/饭 | 来/到 <listed-place>] ， <pronoun> not-before(…… 现在/总/常/都/每) → 2 1
  mends:
    以后下课，我去食堂。: 下课以后，我去食堂。
  leaves:
    - 以前下课，我总去食堂，现在不去了。

two-objects:
  category: word_order
  name: {zh: 双宾语, en: "Verbs with two objects"}
  explanation:
    zh: “送”“借”“告诉”等动词后面先说人，再说东西；先说东西时，人的前面要用“给”。“告诉”“问”不用介词。
    en: After verbs like 送, 借 and 告诉, the person comes before the thing, or else after 给. 告诉 and 问 need no preposition.
  patterns:
    - <opening> 送/借/寄/还 了? <quantity> <modifier>? <noun> [] <pronoun> $ → 给
    - <opening> 给/教 了? [<quantity> <modifier>? <noun> | <language>] [<pronoun>] $ → 2 1
    - 告诉/问 [对/向/跟] <pronoun> not-before(的 | … 的) $ →
    - <opening> [给/向] [<person>] [告诉 了?] → 3 2
    - <opening> 对/跟 <person> [告诉] → 说
  mends:
    他送了一本书我。: 他送了一本书给我。
    王老师教汉语我们。: 王老师教我们汉语。
    他告诉对我，明天有考试。: 他告诉我，明天有考试。
    他对我告诉了这件事。: 他对我说了这件事。
    我给老师告诉了这件事。: 我告诉了老师这件事。
  leaves:
    - 他送了一本书给我。

# Prepositions and places

li-distance:
  category: preposition
  name: {zh: “离”和“从”, en: 离 and 从}
  explanation:
    zh: 说两地的距离用“离”，说起点用“从”。
    en: 离 gives the distance between two places. 从 gives the starting point.
  patterns:
    - <noun>/<locative> [从/跟] <place> (<degree>/不/不太/比较/有点儿/有一点儿 远/近 | 远/近 吗 | 有? 多远) 了? $ → 离
    - <opening> [离] <place> (来/出发/回来 | 到 <place>) 了/的? $ → 从
  mends:
    我家从学校很远。: 我家离学校很远。
    他离美国来。: 他从美国来。
  leaves:
    - 他从很远的地方来。

preposition-choice:
  category: preposition
  name: {zh: 介词的搭配, en: The verb's own preposition}
  explanation:
    zh: 有些词语有固定的介词结构：对……感兴趣，给……打电话，给……带来，跟……见面，向……学习，对……来说，在……的帮助下。
    en: Some expressions have a fixed preposition, as in 对…感兴趣, 给…打电话, 给…带来, 跟…见面, 向…学习, 对…来说 and 在…的帮助下.
  patterns:
    - <opening> not-after(<verb> <pronoun>) [<degree>? 感兴趣/有兴趣] [对?] [not-before(<listed-verb>) <object>] $ → 对 3 1
    - <opening> [跟/给/在/向/关于] not-before(<place> <degree>) <object> <degree>/不? 感兴趣/有兴趣 $ → 对
    - <opening> [对/向] <person> 打电话/写信/发短信 → 给
    - <opening> [对/给/向] <person> 见面/结婚/聊天/吵架 <break> → 跟
    - <noun>/<intransitive> [给/跟/为] 身体/健康/眼睛/环境 (<degree>/不 好 | 很? 有好处/有害) $ → 对
    - <person> [给/跟] <pronoun> <degree> 好/热情/友好/严格 。 → 对
    - ^ <linker>? [给/为] <person> 来说 → 对
    - ^ <linker>? 对 <person> [来看] → 来说
    - <opening> [<degree>? 感兴趣/有兴趣] [对 <object>/<activity>] $ → 2 1
    - <noun>/<pronoun> [对] <pronoun> 留下 了 … 印象 → 给
    - <opening> [给/对] <person> 学习 $ → 向
    - <opening> [对] <person> 借 了? <object> $ → 向
    - 在 <person> 的 帮助/鼓励/影响/指导/支持 [上/中/里?] ， → 下
    - <start> 对 <pronoun> [] 说 ， → 来
    - "[给] <pronoun> 联系/联络 (吧/了? $) → 跟"
    - not-after(针/面/反/相/绝/应) [对] <nominal> 带来 not-before(的) → 给
  mends:
    我很感兴趣中国文化。: 我对中国文化很感兴趣。
    他跟历史很感兴趣。: 他对历史很感兴趣。
    我常常对妈妈打电话。: 我常常给妈妈打电话。
    我想给他见面。: 我想跟他见面。
    跑步给身体很好。: 跑步对身体很好。
    老师给我们很热情。: 老师对我们很热情。
    给我来说，汉字很难。: 对我来说，汉字很难。
    对他来看，这不难。: 对他来说，这不难。
    我有兴趣对画画。: 我对画画有兴趣。
    这次旅行对我留下了很深的印象。: 这次旅行给我留下了很深的印象。
    我们应该给他学习。: 我们应该向他学习。
    我对同学借了一本书。: 我向同学借了一本书。
    在老师的帮助，我进步了。: 在老师的帮助下，我进步了。
    对我说，汉字最难。: 对我来说，汉字最难。
    有事请给我联系。: 有事请跟我联系。
    手机对我们带来了方便。: 手机给我们带来了方便。
  leaves:
    - 我对他带来的礼物很满意。
    - 我有兴趣学习书法。

locative:
  category: preposition
  name: {zh: 处所和方位词, en: Places and position words}
  explanation:
    zh: 普通名词表示处所时，后面要加“上”“里”等方位词；国名、地名后面不加“里”。动作的地点用“在”引出。
    en: An ordinary noun needs a position word like 上 or 里 after it to be a place, and a place's name takes no 里. 在 brings in where something is done.
  patterns:
    - not-after(病/瘫痪/卧/倒) 在 not-before(地) <furniture> [] (有/睡觉/看书 | 。) → 上
    - 在 <container> [] (有 | 。) → 里
    - 在 中国/北京/上海/美国/日本/韩国/英国/法国/德国/泰国/西安/台湾/香港 [里/里面/里边] <break> →
    - 在 [上/上面/上边/下面/下边/里/里面/里边/旁边/前面/前边/后面/后边/对面] [<furniture>/<container>/学校/图书馆/银行/教室] 。 → 2 1
    - ^ <linker>? <time>? 我/他/她 (<time> <adverb>? | <frequency>) [] not-before(家/大学/中学/小学/高中/网上/路上/这/那/哪) <site> 里? <activity> $ → 在
    - <opening> [在] 去/回 <place> not-after(路上/途中) $ →
    - <person> <adverb>? 住/坐/站/躺 [] (<furniture>/<container> <locative> | <person> 的? 旁边/前面/后面/对面) $ → 在
  mends:
    你的书在桌子。: 你的书在桌子上。
    手机在书包。: 手机在书包里。
    我在中国里学习汉语。: 我在中国学习汉语。
    猫在下面桌子。: 猫在桌子下面。
    我常常图书馆看书。: 我常常在图书馆看书。
    我明天在去北京。: 我明天去北京。
    他坐椅子上。: 他坐在椅子上。
  leaves:
    - 书在桌子上。

# 把 and 被

ba-order:
  category: ba_bei
  name: {zh: “把”“被”句中否定词和能愿动词的位置, en: Negation and auxiliaries before 把 or 被}
  explanation:
    zh: “不”“没”“想”“应该”等放在“把”“被”的前面。
    en: Words like 不, 没, 想 and 应该 come before 把 or 被.
  patterns:
    - not-after(<digit>/这/那/不/没/<modal>) [把 (<object> | <person>/它)] [不? 想/应该/能/可以/会/愿意/要 | 还? 没有/没 | 别/不要/必须/已经/不] not-after(化学能/电能/热能/动能/太阳能/功能/技能/可能/思想/理想/梦想/需要/机会/社会) not-before(起/到/出) <action>/<listed-verb>/<placing>/关/弄/还/交/搬 not-before(… 的/当/看作/视为/作为) → 2 1
    - "[被 <person>/<thing>] [没/没有/已经] <action>/<listed-verb>/偷/弄/骗/骂 not-before(… 的) → 2 1"
  mends:
    我把作业没做完。: 我没把作业做完。
    自行车被他没骑走。: 自行车没被他骑走。
  leaves:
    - 我终于把他的名字想起来了。
    - 他把没做完的作业带回家了。

ba-verb:
  category: ba_bei
  name: {zh: “把”“被”句的动词后要有其他成分, en: The verb after 把 or 被 needs a result}
  explanation:
    zh: “把”字句、“被”字句要说出结果，动词后面要有“了”“完”“在……”“给……”“成……”等。
    en: A sentence with 把 or 被 states a result, so its verb needs something after it, such as 了, 完, 在…, 给… or 成….
  patterns:
    - not-after(<digit>/这/那) 把 <object> 做/写/看/读 [] 了? not-after(了) 。 → 完
    - 请/帮我 <pronoun>? 把 门/窗户/灯/空调/电视/手机/电脑 关 [] $ → 上
    - not-after(<digit>/这/那/严) 把 <object> 吃/喝/洗/卖/关/丢/忘/扔 [] ($ | 以后) → 了
    - not-after(怕/担心/免得/小心 ……) <noun>/<pronoun> 被 <person>/人? 偷/吃/喝/骗/批评/骂/打/表扬/偷走/拿走/借走/骑走/打破/弄坏/弄丢/淋湿/吃完 [] 。 → 了
    - 把 <object>/它 放/挂/贴/摆/写/停 [了?] (<furniture>/<container> <locative> | 门口) $ → 在
    - 把 <object>/它 送/交/借/寄/递/卖/还 [] <person> 了/吧? $ not-after(还/借 <pronoun>) → 给
    - 把 <person> 介绍 [] <person> 了/吧? $ → 给
    - 把 <object>/它 翻译/换 [] <language>/人民币/美元 了? $ → 成
    - 把 <object> 打扫/收拾 [] $ → 干净
    - 把 <person>/<object> (送/带/搬/拿/寄 before(了) | 接/送/搬 not-before(回/进/出/上/下/家/人)) [] 了? <place>/城里 $ → 到
    - <start> <time>/<linker>? <nominal> 被 <person>/人 批评/骂/骗/偷/偷走/拿走/借走/弄坏 [] ， → 了
    - 把 <object> 打碎/打破/弄坏/弄丢/弄脏/摔坏/丢失 [] $ not-after(不但/不仅/想/要/会/能/怕/别/容易/以免/可以 ……) → 了
  mends:
    我把作业做。: 我把作业做完。
    请把门关。: 请把门关上。
    他把咖啡喝。: 他把咖啡喝了。
    我的钱包被小偷偷。: 我的钱包被小偷偷了。
    他把照片挂墙上。: 他把照片挂在墙上。
    我把书还老师了。: 我把书还给老师了。
    他把我介绍他的父母。: 他把我介绍给他的父母。
    请把这句话翻译英语。: 请把这句话翻译成英语。
    我把房间打扫。: 我把房间打扫干净。
    她把我送了宾馆。: 她把我送到了宾馆。
    昨天我被老师批评，心里很难过。: 昨天我被老师批评了，心里很难过。
    他把杯子打碎。: 他把杯子打碎了。
  leaves:
    - 他怕回家被爸爸骂。
    - 他把咖啡喝完了。

ba-needed:
  category: ba_bei
  name: {zh: 什么时候用“把”, en: When to use 把}
  explanation:
    zh: 说把某物放到某处、交给某人或变成别的，要用“把”。“喜欢”“知道”“看见”等动词不改变事物，不能用“把”。
    en: Putting a thing somewhere, passing it on or turning it into another needs 把. Verbs like 喜欢, 知道 and 看见 do nothing to their object, so they cannot take 把.
  patterns:
    - (<opening> | 请/帮 <pronoun>?) not-before(搬家/停车/存钱/留学/放假/放学/挂号) [<placing>/搬] [not-before(<quantity> not-after(这/那 <measure>)) <object>] 在/到 not-before(哪) <place> 了? $ → 把 2 1
    - <opening> [把] [<object>/<person>] [喜欢/知道/认识/看见/听见/听懂/爱/有/记得/觉得/希望] 了? $ → 3 2
    - (<opening> | 请 <pronoun>?) [翻译/换] [了?] [<object>] 成 <language>/人民币/美元 了? $ → 把 3 1
    - (<opening> | 帮 <pronoun>) [<placing>/搬] [了] not-before(家) [not-before(<quantity> not-after(这/那 <measure>)) <object>] [在/到] not-before(哪) <place> $ → 把 3 1 4 2
  mends:
    我放书在桌子上。: 我把书放在桌子上。
    我把这件事知道了。: 我知道这件事了。
    请翻译这个句子成英语。: 请把这个句子翻译成英语。
    我忘了雨伞在车上。: 我把雨伞忘在了车上。
  leaves:
    - 我想介绍她给你。
    - 我们搬家到上海了。
    - 我放了一本书在桌子上。

# Aspect

le-place:
  category: aspect
  name: {zh: “了”紧跟动词, en: "了 after the verb"}
  explanation:
    zh: 动作已经完成、宾语带数量时，“了”紧跟动词，数量放在名词前面：买了三本书。
    en: When an action is done and its object has a quantity, 了 follows the verb, and the quantity comes before the noun, as in 买了三本书.
  patterns:
    - <opening> not-before(<separable>) [<doing>] [<noun>] [了] [很多/不少 | <number> <classifier>] $ → 1 3 4 2
    - <opening> [买/吃/喝/点/借/交] [了] [<thing>] [<number> <classifier>] $ → 1 2 4 3
    - <past-day> <part-of-day>? <person>? (在 <place>)? 买/吃/喝/看/写/借/收到/认识 [] not-after(<modal> …) <number> <classifier> <modifier>? <noun> 。 → 了
  mends:
    我交朋友了很多。: 我交了很多朋友。
    我买了书三本。: 我买了三本书。
    昨天我买一件毛衣。: 昨天我买了一件毛衣。
  leaves:
    - 我买了三本书了。

habit-le:
  category: aspect
  name: {zh: 习惯、打算和状态不用“了”, en: "No 了 for habits, plans or states"}
  explanation:
    zh: 经常发生、正在进行或还只是打算的动作，动词后不用“了”。“觉得”“希望”“决定”后面接要做的事或想法时不用，“很高兴”这样的状态后面也不用。
    en: A habit, an action in progress and a mere plan take no 了 after the verb. Nor do 觉得, 希望 and 决定 before a thought or a plan, nor a state such as 很高兴.
  patterns:
    - <person>/以前/小时候 (常常/经常/总是 | 每天/每年/每周 <part-of-day>? 都) (在 <place> | 跟/和 <person> 一起?)? <doing>/去 [了] <object>/<place> $ →
    - <person>/以前/小时候 常常/经常 (在 <place> | 跟/和 <person> 一起?)? <predicate>/迟到 [了] 。 →
    - 正在 <action> [了] <object> →
    - 正在 <predicate> [了] 。 →
    - <person> <time>? 很? 想/打算/希望 <doing>/去 [了] <object>/<place> 。 →
    - <person> 觉得/认为/以为/希望/打算 [了] not-before(解/不起) <hanzi> →
    - 决定 [了] not-before(… 的/以后/之后/后/就/命运) (去/来/到 <place> | 要/不/去/学/学习/参加/买 <break>) →
    - <person>/觉得/感到/都/也/真/真的 <break> 很/非常 高兴/开心/感动/吃惊/难过/兴奋/紧张 [了] 。 not-after(已经/就/会/变/都/够 ……) →
  mends:
    我常常看了电影。: 我常常看电影。
    他以前经常迟到了。: 他以前经常迟到。
    她正在看了电视。: 她正在看电视。
    他正在睡觉了。: 他正在睡觉。
    我打算去了上海。: 我打算去上海。
    我觉得了很累。: 我觉得很累。
    我决定了去南京读书。: 我决定去南京读书。
    收到礼物，我很高兴了。: 收到礼物，我很高兴。
  leaves:
    - 你能来，我就很高兴了。
    - 我常常吃了晚饭就去散步。

zhe-guo:
  category: aspect
  name: {zh: “着”和“过”, en: "着 and 过"}
  explanation:
    zh: 状态持续用“着”；动词后有“在……”时，不再用“着”或“了”。说有没有某种经历用“过”，不用“了”。
    en: 着 marks a lasting state, but a verb that 在 follows takes neither 着 nor 了. An experience, or its lack, takes 过 and not 了.
  patterns:
    - 住/坐/站/躺/放/挂/发生/出生 [了/着] 在 not-before(<action>/<listed-verb> not-after(<place>)) … $ not-after(的 …) →
    - ^ <place> after(<locative>) 挂/放/贴/摆/写/坐/站/躺/停 [在] <quantity> → 着
    - 从来 没 有? <doing>/去/见/来 [了] → 过
    - 从来 没 有? 去/吃/见/坐/来/学/喝 [] not-before(过/面 | … 过) <object>/<place> $ → 过
    - <doing>/去/见/来 过 [了] <object> not-before(的) $ after(以前/曾经/小时候/年轻的时候 …) →
    - <action> [了] 过 <object>/<place> not-after(过 <hanzi>+ after(过程/过去/过年/过期/过道/过生日)) not-before(的) after(去/吃/看/学/见/来 了 过 …) →
  mends:
    他躺着在床上。: 他躺在床上。
    墙上挂在一幅画。: 墙上挂着一幅画。
    我从来没吃了烤鸭。: 我从来没吃过烤鸭。
    我从来没去上海。: 我从来没去过上海。
    我以前学过了法语。: 我以前学过法语。
    我去了过上海。: 我去过上海。
  leaves:
    - 他躺着在看书。

cai-le:
  category: aspect
  name: {zh: “才”的句末不用“了”, en: No 了 with 才}
  explanation:
    zh: “才”表示事情发生得晚，句末不用“了”。
    en: 才 says that something happened late, and its sentence takes no final 了.
  patterns:
    - <time>/<duration>/很晚/以后 <person>? 才 (<predicate> | 来/到/回来/睡/走/开始/结束/发现/知道/明白 | <doing> 完 <object>? | 把 <object> <verb>/退/还 (给 <person>)?) [了] $ →
  mends:
    他十点才起床了。: 他十点才起床。
  leaves:
    - 他六点就起床了。

shi-de:
  category: aspect
  name: {zh: 是……的, en: "The pattern 是…的"}
  explanation:
    zh: 强调已经发生的事的时间、地点或方式，用“是……的”，句末不用“了”。表示判断的“是很重要的”，句末也要有“的”。
    en: To stress when, where or how something happened, use 是…的, with 的 and not 了 at the end. A judgement such as 是很重要的 needs its 的 too.
  patterns:
    - <person> 不? 是 (<time> | 什么时候/怎么 | 坐/骑 <vehicle> | 从/在 <place> | 跟/和 <person> 一起?)+ (来/去/到/回 <place>? | 回来/买/认识/出生/毕业/学) [了] 吗? $ → 的
    - <person> 是 (<past-day> | 什么时候/怎么 | 从 <place>) 来 <place>? [] 。/？ → 的
    - <break> 是 <break> 很/非常/十分/特别 <verdict> [] $ not-before(…… <contrast>/就是 | ？) → 的
  mends:
    我是坐飞机来了。: 我是坐飞机来的。
    他是去年来中国。: 他是去年来中国的。
    每天复习是很重要。: 每天复习是很重要的。
  leaves:
    - 我是明天来。

about-to:
  category: aspect
  name: {zh: “快要……了”和“就要……了”, en: "快要…了 and 就要…了 (about to)"}
  explanation:
    zh: 句中有具体的时间时，用“就要……了”，不用“快要……了”。
    en: With a stated time, use 就要…了, not 快要…了.
  patterns:
    - <future-day> <time>? <person>? [快要/快] <predicate>/来/走/到 了? $ after(了) → 就要
  mends:
    我们下个月快要考试了。: 我们下个月就要考试了。
  leaves:
    - 我们快要考试了。

# Words that are confused

every:
  category: other
  name: {zh: 每……都……, en: "每…都 (every)"}
  explanation:
    zh: 主语有“每”“所有”时，动词前一般要用“都”。
    en: When the subject has 每 (every) or 所有 (all), the verb usually takes 都.
  patterns:
    - ^ <linker>? not-after(如果/要是) 几乎? (每 一? 个/位 <role>/人 | 所有 的? <role>/人) [] not-before(…… 都) (喜欢/很/应该/知道/对/有 not-before(<number>/自己/多 | … 权)) → 都
  mends:
    每个同学很努力。: 每个同学都很努力。
  leaves:
    - 每个人有两张票。

again:
  category: word_choice
  name: {zh: “再”和“又”, en: "再 and 又 (again)"}
  explanation:
    zh: 还没发生的重复用“再”，已经发生的重复用“又”。
    en: 再 is for a repetition that is still to come, and 又 for one that has happened.
  patterns:
    - (想/打算/希望/请/要/会 <pronoun>? <future-day>? 能? | <future-day>/以后 <person>? 想/一定/会?) [又] not-before(… 了/又) <action> (一 次/遍/下 | <place>/试/看? 吧? $) → 再
    - not-after(不/没/别/如果/要是/想/要 …) <past-day>/今天/今年 <person>? [再] <action>/迟到/感冒/生病/忘 到? 了 not-before(…… 就) → 又
    - ^ <person> [再] <action> 了 一 次/遍 → 又
  mends:
    请你又说一遍。: 请你再说一遍。
    他昨天再迟到了。: 他昨天又迟到了。
    我再看了一遍。: 我又看了一遍。
  leaves:
    - 明天又要考试了。

know:
  category: word_choice
  name: {zh: “认识”和“知道”, en: "认识 and 知道 (to know)"}
  explanation:
    zh: “认识”的对象是人、字或路；说了解一件事或一个信息，用“知道”。
    en: 认识 is to know a person, a character or the way. 知道 is to know a fact.
  patterns:
    - <opening> [认识] <person>/<site> (在哪儿/在哪里/是谁/叫什么/住在哪儿) → 知道
    - <opening> [认识] (这 件/个 | <person> 的) 事/事情/消息/名字/电话号码/地址/想法/答案 $ → 知道
  mends:
    我不认识他在哪儿。: 我不知道他在哪儿。
    我不认识他的名字。: 我不知道他的名字。
  leaves:
    - 我认识他的妈妈。

experience:
  category: word_choice
  name: {zh: “经验”和“经历”, en: "经验 and 经历 (experience)"}
  explanation:
    zh: “经历”是遇到过的事，“经验”是从中得到的知识或技能。
    en: 经历 is something that happened to you. 经验 is the knowledge or skill that you gained.
  patterns:
    - (难忘/愉快/有趣/特别 的 | 通过 这次) [经验] $ → 经历
    - not-after(的/有/没有 | <adjective>) [经验] 过 not-before(于/程/少/多) → 经历
  mends:
    这是一次难忘的经验。: 这是一次难忘的经历。
    我没经验过地震。: 我没经历过地震。
  leaves:
    - 他有丰富的经验。

verb-object:
  category: word_choice
  name: {zh: 动词和宾语的搭配, en: Verbs and their objects}
  explanation:
    zh: 有些名词要和固定的动词搭配：戴帽子，踢足球，骑自行车，弹钢琴。
    en: Some nouns go with a fixed verb, as in 戴帽子, 踢足球, 骑自行车 and 弹钢琴.
  patterns:
    - "[穿] 着/了/上? (<count> <measure>/顶)? <modifier>? 帽子/眼镜/手表/口罩/手套/围巾/项链/戒指/耳环 → 戴"
    - "[戴] 着/了/上? (<count> <measure>)? <modifier>? <jian>/裤子/裙子/鞋/鞋子/袜子 <noun-end> → 穿"
    - "[打] 了/过? 足球 <noun-end> → 踢"
    - "[踢/玩/玩儿] 了/过? 篮球/排球/网球/乒乓球/羽毛球 after(踢 … | 踢 <hanzi>+) → 打"
    - "[做/玩/玩儿] 太极拳 → 打"
    - "[开] 着? 自行车 <break> not-before(店/厂) → 骑"
    - "[骑] 着? 汽车/公共汽车/公交车/出租车/火车/地铁/飞机 <noun-end> → 坐"
    - <opening> [打/玩/玩儿/拉] 钢琴 <noun-end> → 弹
    - <opening> [吃] 了/过? (<count> 杯/瓶/碗)? 汤/咖啡/牛奶/啤酒/果汁/可乐/水 $ → 喝
    - <opening> [看] 了? 音乐 $ → 听
    - "[做] 了/过? (一个/很多/一些/这个)? 错误 $ → 犯"
    - <opening> [访问/参加] 了/过? <sight> $ → 参观
    - "[参观] 了/过? <person> $ → 看望"
    - "[增加/增长] 了? (<pronoun> 的 <language>? | <language>) 水平 $ → 提高"
    - "[带] 着/上 (<count> <measure>/副)? <modifier>? 帽子/眼镜/手套/口罩 $ after(头上/脸上/手上/他/她 <adverb>? 带 着 …) → 戴"
  mends:
    她穿着一顶帽子。: 她戴着一顶帽子。
    他戴着一件毛衣。: 他穿着一件毛衣。
    我喜欢打足球。: 我喜欢踢足球。
    他们在踢篮球。: 他们在打篮球。
    爷爷每天做太极拳。: 爷爷每天打太极拳。
    我开自行车去学校。: 我骑自行车去学校。
    他骑地铁去公司。: 他坐地铁去公司。
    她会玩钢琴。: 她会弹钢琴。
    我喜欢吃汤。: 我喜欢喝汤。
    我常常看音乐。: 我常常听音乐。
    我做了一个错误。: 我犯了一个错误。
    我们访问了长城。: 我们参观了长城。
    我想参观我的奶奶。: 我想看望我的奶奶。
    我想增加汉语水平。: 我想提高汉语水平。
    她带着一副眼镜。: 她戴着一副眼镜。
  leaves:
    - 他做了错误的决定。

reversed-word:
  category: word_order
  name: {zh: 字序颠倒, en: "Characters in the wrong order"}
  explanation:
    zh: 词里两个字的顺序是固定的，有时和日语、韩语相反：解决，限制，继续，介绍。
    en: The two characters of a word have a fixed order, which can be the reverse of Japanese or Korean, as in 解决, 限制, 继续 and 介绍.
  patterns:
    - not-after(解/坚/表/判/否/裁/对) [决解] → 解决
    - not-after(控/限/体/机/管/强/编/抑/抵/法/复/节/压/定/专/遏/研) [制限] not-before(制/度/额/期) → 限制
    - not-after(继/连/持/陆/手/延/后/断/续) [续继] not-before(续/承) → 继续
    - not-after(介) [绍介] → 介绍
  mends:
    这个问题很难决解。: 这个问题很难解决。
    学校制限上网的时间。: 学校限制上网的时间。
    我想续继学习。: 我想继续学习。
    我来绍介一下。: 我来介绍一下。
  leaves:
    - 我们要坚决解决问题。

look-alikes:
  category: similar_shape
  name: {zh: 形近字, en: "Characters that look alike"}
  explanation:
    zh: 有些字只差一两笔，要看清楚：己和已，候和侯，末和未，情和请，师和帅。
    en: Some characters differ by only a stroke or two, such as 己 and 已, 候 and 侯, 末 and 未, 情 and 请, or 师 and 帅.
  patterns:
    - 时/小时/有时/气 [侯] → 候
    - <pronoun> 自 [已] → 己
    - not-after(自/知/而/异) [己] 经 → 已
    - 周 [未] not-after(<digit> 周 未) → 末
    - 事/心/热/感/爱 [请] ($ | 很/非常/地/的/都/也) → 情
    - <surname>/的/位/个 老 [帅] not-before(了/哥) → 师
    - 什/怎/那/这/多/要 [幺] not-before(妹/蛾/儿) → 么
    - "身体/的/很/不/对/更/和/影响 [建] 康 not-before(城/府/路) → 健"
    - 影 [向] not-after(只影/电影/身影/背影/阴影/摄影/投影/黑影/人影 向) → 响
    - 考 [虚] not-before(拟/词) → 虑
    - "[间] 题 not-after(时间/中间/之间/空间 题) → 问"
    - 打/个/踢/看 [蓝] 球 → 篮
  mends:
    我小时侯住在农村。: 我小时候住在农村。
    我自已做饭。: 我自己做饭。
    他己经走了。: 他已经走了。
    今天是周未。: 今天是周末。
    这件事请很难。: 这件事情很难。
    他是我的老帅。: 他是我的老师。
    你叫什幺名字？: 你叫什么名字？
    祝你身体建康。: 祝你身体健康。
    噪音影向学习。: 噪音影响学习。
    我再考虚一下。: 我再考虑一下。
    我有一个间题。: 我有一个问题。
    他喜欢打蓝球。: 他喜欢打篮球。
  leaves:
    - 他激动得不能自已。
    - 他一周未归。
    - 有事请给我打电话。

sound-alikes:
  category: same_sound
  name: {zh: 音近字, en: "Characters that sound alike"}
  explanation:
    zh: 有些常用词容易写成读音相近的别字：因为，应该，或者，觉得，印象。
    en: Some common words are often written with another character of like sound, such as 因为, 应该, 或者, 觉得 and 印象.
  patterns:
    - (^ | 是) [应] 为 not-before(… 而/提供/创造/服务/负责/着想) … ， → 因
    - not-after(原/起/病/基/死) [因] 该 <modal>/<action>/<intransitive>/是/有/多/怎么 <break> → 应
    - 或 [着] not-before(急/手/重/力/火/凉/陆/迷/色/装/眼/想) → 者
    - <pronoun> <adverb>? 觉/记 [的] not-before(是/笔记/日记/单词/生词/东西) → 得
    - 印 [像] not-after(打印/复印/冲印 像) → 象
    - 总 [得/地] 来说/来看 → 的
    - "[渡] 过 了? (<count> 个/段? | <pronoun> 的)? <modifier>? 假期/暑假/寒假/周末/时光/童年/时间/生活/一天 → 度"
    - 各 [各] not-before(不/都) <noun> → 个
  mends:
    应为下雨，我没出门。: 因为下雨，我没出门。
    你因该休息。: 你应该休息。
    我喝茶或着咖啡。: 我喝茶或者咖啡。
    我觉的很冷。: 我觉得很冷。
    他给我的印像很好。: 他给我的印象很好。
    总得来说，我很满意。: 总的来说，我很满意。
    我渡过了一个愉快的周末。: 我度过了一个愉快的周末。
    各各国家的习惯不一样。: 各个国家的习惯不一样。
  leaves:
    - 应为学生提供机会，让他们多练习。
    - 我记的笔记不见了。
    - 他因该问题受到批评。
    - 我们一起渡过了难关。

zai-zuo:
  category: same_sound
  name: {zh: “在”和“再”、“坐”和“做”, en: "在 and 再, 坐 and 做"}
  explanation:
    zh: “在”表示地点，“再”表示重复；“坐”用于车、船、飞机，“做”用于事情。
    en: 在 is “at” and 再 is “again”. 坐 is for vehicles, and 做 is “to do”.
  patterns:
    - <person>/住/坐/站/放/<adverb> [再] not-before(<listed-verb>/<action>/家 <hanzi> not-after(里)) <place> (<activity> | $) → 在
    - 请 <pronoun>? [在] <action> 一 遍/次 → 再
    - <opening> [做/作] 了? <vehicle> (去/来/回/到/上班/上学) → 坐
    - "[坐] 了/完? 作业/家务/早饭/午饭/晚饭/中国菜/运动 → 做"
    - (给 <pronoun> | 想/要/能/可以) [在] <action> 一 遍/次 → 再
  mends:
    我住再北京。: 我住在北京。
    请在说一遍。: 请再说一遍。
    我做飞机去上海。: 我坐飞机去上海。
    我在家坐作业。: 我在家做作业。
    我给你在说一遍。: 我给你再说一遍。
  leaves:
    - 他在说一个故事。
