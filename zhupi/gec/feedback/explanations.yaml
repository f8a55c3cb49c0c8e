# What a note says. Each category has a name and a general explanation, which must hold for every edit in it.
# Under `cases` are narrower explanations; explanations.py gives one only where the edit shows that it applies.
# An example is a wrong sentence and the right one.

de:
  name: {zh: 的/地/得, en: 的/地/得}
  zh: “的”常在名词前，“地”常在动词前，“得”常在动词或形容词后。三个字读音相同，用法不同。
  en: 的 usually comes before a noun, 地 before a verb, and 得 after a verb or an adjective. All three sound the same.
  example: [他跑的很快。, 他跑得很快。]
  cases:
    to 的:
      zh: “的”放在修饰语后面，后面通常跟名词；意思清楚时，名词可以不说。
      en: 的 follows a description. A noun usually comes next, unless it is understood.
      example: [这是我昨天买书。, 这是我昨天买的书。]
    to 地:
      zh: “地”放在动词或形容词前面，它前面的词说明“怎么样”。
      en: 地 comes before a verb or an adjective. The words before it say in what way.
      example: [她高兴的笑了。, 她高兴地笑了。]
    to 得:
      zh: “得”放在动词或形容词后面，引出程度、结果，或者表示能不能做到。
      en: 得 follows a verb or an adjective, and leads to its degree, its result, or whether it can be done.
      example: [他跑的很快。, 他跑得很快。]
    是……的:
      zh: 前面有“是”的句子，句末常用“的”和它呼应，构成“是……的”。
      en: A clause with 是 often closes with 的, in the pattern 是……的.
      example: [我是坐火车来。, 我是坐火车来的。]
    final 的:
      zh: 句末的“的”常和“是”或“会”一起用，不是每句话都要用。
      en: At the end of a clause, 的 often goes with 是 or 会. Most clauses end without it.
      example: [我很喜欢这个城市的。, 我很喜欢这个城市。]
    without 的:
      zh: 不是每个地方都要用“的”，比如关系紧密的两个词之间常常不用。
      en: 的 is not needed everywhere. It is often left out between two words that belong closely together.
      example: [她是我们的汉语的老师。, 她是我们的汉语老师。]

measure_word:
  name: {zh: 量词, en: Measure word}
  zh: 数词或“这、那”和名词之间一般要有量词，不同的名词用不同的量词。
  en: A measure word usually stands between a number, 这 or 那 and its noun. Different nouns take different ones.
  example: [我买了三个书。, 我买了三本书。]
  cases:
    to 两:
      zh: 表示数量时，量词前面一般用“两”；“二”用在“第二、十二、二月”等词里。
      en: To count things, 两 usually goes before the measure word. 二 is for words such as 第二, 十二 and 二月.
      example: [我有二个妹妹。, 我有两个妹妹。]
    to 二:
      zh: 表示顺序时，或者在“十二、二十”这样的数字里，用“二”，不用“两”。
      en: 二, not 两, is used for order, and in numbers such as 十二 and 二十.
      example: [这是我第两次来中国。, 这是我第二次来中国。]
    own measure:
      zh: “天”和“年”直接跟在数词或“每”后面，不用“个”。
      en: 天 and 年 follow a number or 每 directly, without 个.
      example: [我学了三个年汉语。, 我学了三年汉语。]
    without:
      zh: 量词不是处处都要用，一个数量后面也只用一个量词。
      en: A measure word is not needed everywhere, and one quantity takes only one.
      example: [我买了一个本书。, 我买了一本书。]

aspect:
  name: {zh: 了/着/过, en: 了/着/过}
  zh: “了”常表示完成或变化，“着”表示持续，“过”表示经历。它们都不是过去时，不是每个动词都要带。
  en: 了 often marks completion or change, 着 a lasting state, and 过 experience. None is a past tense, and many verbs take none.
  example: [我从来没去了北京。, 我从来没去过北京。]
  cases:
    to 了:
      zh: “了”在动词后常表示动作完成，在句末常表示情况有了变化。
      en: After a verb, 了 often shows that the action is complete. At the end of a sentence, it often marks a change.
      example: [他昨天丢钱包。, 他昨天丢了钱包。]
    to 着:
      zh: “着”放在动词后面，常表示动作或状态在持续。
      en: After a verb, 着 often shows that an action or a state goes on.
      example: [他喜欢躺看书。, 他喜欢躺着看书。]
    to 过:
      zh: “过”放在动词后面，常表示以前有这样的经历。
      en: After a verb, 过 often shows that something has been experienced before.
      example: [我从来没去了北京。, 我从来没去过北京。]
    without 了:
      zh: “了”常表示完成或变化。它不是过去时，不是每个动词、每句话都要用。
      en: 了 often marks completion or change. It is not a past tense, so many verbs and sentences go without it.
      example: [我小时候常常去了公园。, 我小时候常常去公园。]

preposition:
  name: {zh: 介词, en: Preposition}
  zh: 介词引出时间、处所、对象等。用不用、用哪一个，要看动词和句子的意思。
  en: A preposition brings in a time, a place, a person or a topic. Whether one is needed, and which, depends on the verb and the meaning.
  example: [我给中国文化很感兴趣。, 我对中国文化很感兴趣。]
  cases:
    to 在:
      zh: “在”常用来引出处所、时间或范围。
      en: 在 often brings in a place, a time or a field.
      example: [我每天图书馆学习。, 我每天在图书馆学习。]
    to 从:
      zh: “从”常用来引出起点、来源或经过的地方。
      en: 从 often brings in a starting point, a source or a route.
      example: [他离美国来。, 他从美国来。]
    to 离:
      zh: “离”用来说两个地方或两个时间之间的距离。
      en: 离 gives the distance between two places or two times.
      example: [我家从学校很近。, 我家离学校很近。]
    to 对:
      zh: “对”常用来引出态度、动作或影响所针对的人或事。
      en: 对 often brings in the person or thing that an attitude, an action or an effect is aimed at.
      example: [我给中国文化很感兴趣。, 我对中国文化很感兴趣。]
    to 给:
      zh: “给”常用来引出接受的一方，或者受到影响的一方。
      en: 给 often brings in whoever receives something, or is affected by it.
      example: [我对妈妈打电话。, 我给妈妈打电话。]
    to 跟:
      zh: “跟”常用来引出一起做事的人、说话的对象或比较的对象。
      en: 跟 often brings in a companion, a listener, or what something is compared with.
      example: [我的想法比你的一样。, 我的想法跟你的一样。]
    to 向:
      zh: “向”常用来引出动作的方向或对象。
      en: 向 often brings in the direction of an action, or the person it is addressed to.
      example: [我们要给他学习。, 我们要向他学习。]
    to 为了:
      zh: “为了”用来引出目的，或者为之努力的人。
      en: 为了 brings in a purpose, or the person for whose sake something is done.
      example: [对于学好汉语，他来了中国。, 为了学好汉语，他来了中国。]
    localizer:
      zh: 表示处所或范围时，有的名词后面要用“上、里、中、那儿”等，有的不用。
      en: To name a place or a field, some nouns need a word such as 上, 里, 中 or 那儿 after them, and others take none.
      example: [书在桌子。, 书在桌子上。]

conjunction:
  name: {zh: 关联词, en: Conjunction pair}
  zh: 关联词表示前后的关系。要按意思来选；有的成对使用，不能随意搭配。
  en: A linking word shows how two parts are related, so the meaning decides it. Some come in fixed pairs.
  example: [虽然很累，所以我很高兴。, 虽然很累，但是我很高兴。]
  cases:
    concession:
      zh: “虽然、尽管”先承认一个事实，后面用“但是、可是”等转折。
      en: 虽然 or 尽管 grants a fact, and a word such as 但是 or 可是 brings the contrast.
      example: [虽然很累，所以我很高兴。, 虽然很累，但是我很高兴。]
    cause:
      zh: “因为、由于”说原因，“所以”等引出结果。
      en: 因为 or 由于 gives the cause, and a word such as 所以 brings the result.
      example: [因为下雨，但是我没去。, 因为下雨，所以我没去。]
    addition:
      zh: “不但、不仅”后面用“而且、还、也”，表示更进一层。
      en: 不但 or 不仅 (not only) is followed by 而且, 还 or 也 (but also).
      example: [他不但会唱歌，但是会跳舞。, 他不但会唱歌，而且会跳舞。]
    condition:
      zh: “如果、只要、既然”等先说条件或前提，后面常用“就”引出结果。
      en: After a condition or a premise with 如果, 只要 or 既然, the result often has 就.
      example: [只要努力，才能学好。, 只要努力，就能学好。]
    only:
      zh: “只有、除非”说必需的条件，后面常用“才”。
      en: 只有 or 除非 (only if) is usually followed by 才.
      example: [只有多练习，就能学好。, 只有多练习，才能学好。]
    regardless:
      zh: “无论、不管”后面常用“都、也”，表示结果不变。
      en: 无论 or 不管 (no matter) is usually followed by 都 or 也.
      example: [不管多忙，他就去跑步。, 不管多忙，他都去跑步。]
    even:
      zh: “即使、哪怕、就算”后面常用“也”，表示结果不变。
      en: 即使, 哪怕 or 就算 (even if) is usually followed by 也.
      example: [即使下雨，我就要去。, 即使下雨，我也要去。]
    instead:
      zh: “不是……而是……”否定前面的，肯定后面的。
      en: 不是……而是…… denies the first thing and affirms the second.
      example: [他不是老师，但是学生。, 他不是老师，而是学生。]

negation:
  name: {zh: 否定, en: Negation}
  zh: 汉语有“不、没、别”等几个否定词。用不用、用哪一个，要看句子的意思。
  en: Chinese has several negative words, such as 不, 没 and 别. The meaning decides whether one is needed, and which.
  example: [我不有时间。, 我没有时间。]
  cases:
    to 没:
      zh: “没（有）”常表示事情没发生或还没完成；否定“有”也用“没”。
      en: 没(有) usually says that something did not happen, or has not yet. 有 is negated with 没 too.
      example: [我还不吃完。, 我还没吃完。]
    to 不:
      zh: “不”常用来否定意愿、习惯、性质和将来的事；“没”多用于没发生的事。
      en: 不 usually negates wishes, habits, qualities and the future. 没 is mostly for what did not happen.
      example: [我以前没喜欢喝茶。, 我以前不喜欢喝茶。]

ba_bei:
  name: {zh: 把/被, en: 把/被}
  zh: “把”字句说怎样处理某个人或东西，“被”字句说主语受到了什么动作。不是这样的意思，一般不用。
  en: 把 says what is done with someone or something, and 被 what is done to the subject. Other sentences usually take neither.
  example: [我把这本书喜欢。, 我喜欢这本书。]
  cases:
    to 把:
      zh: “把”将宾语放到动词前面，说明对它做了什么、结果怎么样。
      en: 把 puts the object before the verb, to say what is done with it and with what result.
      example: [请你书放在桌子上。, 请你把书放在桌子上。]
    to 被:
      zh: “被”表示主语是动作的承受者；做动作的一方放在“被”后面，也可以不说。
      en: 被 shows that the subject undergoes the action. The doer follows 被, or is left out.
      example: [我的自行车把人偷了。, 我的自行车被人偷了。]

complement:
  name: {zh: 补语, en: Complement}
  zh: 动词后面的“到、完、好、上、来、去”等说明结果或方向。用不用、用哪一个，意思不一样。
  en: After a verb, a word such as 到, 完, 好, 上, 来 or 去 gives its result or direction. Adding or changing one changes the meaning.
  example: [我终于找了钥匙。, 我终于找到了钥匙。]

word_order:
  name: {zh: 语序, en: Word order}
  zh: 汉语靠语序表示词和词的关系，词的位置不能随意改变。
  en: Chinese shows how words are related by their order, so a word cannot stand just anywhere.
  example: [我学习汉语在北京。, 我在北京学习汉语。]

same_sound:
  name: {zh: 同音字, en: Same sound}
  zh: 读音相同或相近的字，意思不一样。写字或打字时，要按意思选字。
  en: Characters that sound the same or alike differ in meaning. When you write or type, choose by the meaning.
  example: [我们明天在见。, 我们明天再见。]

similar_shape:
  name: {zh: 形近字, en: Similar shape}
  zh: 有些字样子很像，却是不同的字。要注意不一样的笔画和偏旁。
  en: Some characters look alike but are different. Look for the strokes or the part in which they differ.
  example: [我自已做饭。, 我自己做饭。]

word_choice:
  name: {zh: 用词, en: Word choice}
  zh: 选词要看意思，也要看它常和哪些词一起用。
  en: Choose a word by its meaning, and by the words that it usually goes with.
  example: [我想增加汉语水平。, 我想提高汉语水平。]
  cases:
    part of a word:
      zh: 很多词由两个字组成，其中的一个字不一定能单独用。
      en: Many words have two characters, and one of them alone may not do.
      example: [我不喜这个颜色。, 我不喜欢这个颜色。]

punctuation:
  name: {zh: 标点, en: Punctuation}
  zh: 标点表示停顿和语气，帮助读者看清句子的结构。
  en: Punctuation shows pauses and tone, and helps the reader to see how a sentence is built.
  example: [你好你叫什么名字。, 你好，你叫什么名字？]
  cases:
    full width:
      zh: 写中文要用全角标点，每个标点占一个字的位置。
      en: Chinese uses full-width marks, each as wide as a character.
      example: ["你好,老师！", 你好，老师！]
    to 。:
      zh: 一句话说完了，用句号。
      en: A full stop ends a complete statement.
      example: [我很喜欢学汉语，, 我很喜欢学汉语。]
    to ，:
      zh: 句子中间的停顿，一般用逗号。
      en: A comma marks a pause inside a sentence.
      example: [如果下雨。我就不去。, 如果下雨，我就不去。]
    to 、:
      zh: 并列的词语之间，用顿号。
      en: The mark 、 separates the items of a list.
      example: [我买了苹果，香蕉和梨。, 我买了苹果、香蕉和梨。]
    to ？:
      zh: 问句的末尾用问号。
      en: A question ends with a question mark.
      example: [你去哪儿。, 你去哪儿？]

other:
  name: {zh: 其他, en: Other}
  zh: 把修改前后的句子各读一遍，比较它们有什么不同。
  en: Read the sentence with and without the change, and compare the two.
  cases:
    missing:
      zh: 读一读加上以后的句子，看意思是不是更完整、更通顺。
      en: Read the sentence with the addition, and see whether it is more complete or more natural.
    redundant:
      zh: 读一读去掉以后的句子，看是不是更简洁、更通顺。
      en: Read the sentence without these words, and see whether it is simpler or more natural.
    two degrees:
      zh: “很、非常、太”等表示程度的词，一般只用一个。
      en: One word of degree, such as 很, 非常 or 太, is usually enough.
      example: [汉字非常很难。, 汉字非常难。]
    是 before a quality:
      zh: 用“很、非常”说某人或某物怎么样时，前面一般不用“是”，除非表示强调。
      en: 是 is usually left out before a description with 很 or 非常, unless it is there for emphasis.
      example: [这个菜是很好吃。, 这个菜很好吃。]
    script:
      zh: 同一篇文章里，简体字和繁体字不要混用。
      en: Keep to one script, simplified or traditional, throughout a text.
