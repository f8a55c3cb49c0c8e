# The classes that the patterns in rules.yaml name. docs/correcting.md gives the notation.
# Everything is in simplified script. Traditional text is converted before it is matched.

words:
  # People
  pronoun: 我 你 您 他 她 我们 你们 他们 她们 咱们 大家 它
  role: >-
    爸爸 妈妈 父母 父亲 母亲 哥哥 姐姐 弟弟 妹妹 爷爷 奶奶 外公 外婆 叔叔 阿姨 舅舅 姑姑 儿子 女儿 孩子 小孩 丈夫 妻子 太太 先生
    爱人 家人 家里人 亲戚 朋友 同学 同事 同屋 室友 邻居 语伴 老师 教授 校长 学生 大学生 中学生 小学生 留学生 医生 大夫 护士 病人
    警察 司机 导游 服务员 售货员 经理 老板 房东 客人 顾客 客户 游客 观众 工人 演员 歌手 运动员 老人 年轻人 男生 女生 男孩 女孩 姑娘
    别人 外国人 小偷 男朋友 女朋友 好朋友 网友 队友 教练 律师 记者 作家 画家 厨师 工程师 设计师 翻译 秘书 职员 员工 领导 家长 小朋友
    表哥 表姐 表弟 表妹 姥姥 姥爷 老公 老婆 兄弟 姐妹 乘客 师傅 小伙子 女孩子 男孩子 班长 研究生 陌生人 上班族 老太太 老奶奶 老爷爷
  surname: 王 李 张 刘 陈 杨 赵 黄 周 吴 徐 孙 胡 朱 高 林 何 郭 马 罗 梁 宋 郑 谢 韩 唐 金 白 田 丁
  given-name: >-
    小明 小红 小丽 小华 小美 小刚 小强 李明 王明 李华 王丽 大卫 玛丽 安娜 麦克 马克 约翰 汤姆 杰克 彼得 山本 田中 小林 小文 小雨
    小芳 张明 张伟 李娜 王芳 王小明 李小龙 露西 莉莉 保罗 马丁 迈克 艾米 佐藤

  # Numbers
  digit: 0 1 2 3 4 5 6 7 8 9 零 一 二 两 三 四 五 六 七 八 九 十 百 千 万 几
  plural-digit: 两 三 四 五 六 七 八 九 十 几
  classifier: 个 本 张 条 件 只 支 把 辆 台 双 杯 瓶 碗 块 位 头 匹 棵 朵 座 家 间 封 首 篇 部 顶 片
  measure: >-
    <classifier> 名 口 种 份 套 节 门 场 次 遍 趟 顿 句 段 束 幅 盒 包 袋 斤 公斤 所 架 艘 颗 根 副 层 些 道 盘

  # Times
  day: >-
    今天 明天 后天 昨天 前天 今年 明年 后年 去年 前年 今晚 昨晚 明晚 周末 每天 每年 每周 每晚 那天 寒假 暑假 春节 圣诞节 国庆节 春天
    夏天 秋天 冬天 除夕 中秋节 端午节 元旦 新年 情人节 假期 那年 有一天 第二天 大前天 平时
  part-of-day: 早上 早晨 上午 中午 下午 傍晚 晚上 夜里
  past-day: >-
    昨天 前天 昨晚 去年 前年 刚才 上周 上星期 上个星期 上个月 上个周末 上周末 上次 上学期 上个学期 今天早上 昨天晚上 那天 上个周六
    前几天 今天上午
  future-day: 明天 后天 明晚 明年 后年 下周 下星期 下个星期 下个月 下个周末 下周末 下次 下学期 下个学期
  time-unit: 年 天 周 分钟 小时 星期 个月 个小时 个钟头 个星期 个礼拜 个学期 个晚上 个下午 个上午

  # Places
  site: >-
    家 学校 大学 中学 小学 高中 教室 宿舍 食堂 餐厅 饭馆 饭馆儿 饭店 酒店 宾馆 图书馆 体育馆 游泳馆 游泳池 健身房 博物馆 咖啡馆
    咖啡店 咖啡厅 茶馆 酒吧 电影院 医院 银行 邮局 商店 商场 超市 书店 市场 公园 动物园 操场 广场 球场 机场 车站 火车站 地铁站 公司
    工厂 办公室 房间 厨房 客厅 卧室 校园 门口 海边 河边 湖边 楼下 楼上 网上 路上 外面 外边 国外 家乡 老家 农村 城市 这儿 这里 那儿
    那里 哪儿 哪里 礼堂 教学楼 宿舍楼 校门口 东门 西门 南门 北门 大门 院子 花园 阳台 洗手间 卫生间 地方 国家 小区 街上 山上 山顶
    车上 地上 台上 郊区 市中心 夜市 小店 学院 单位 班 外地 乡下 海滩 微信上 路边 KTV 晚会上 课上 候机室
  sight: 长城 故宫 天安门 颐和园 天坛 兵马俑 西湖 博物馆 美术馆 动物园 名胜古迹 寺庙
  # A noun that ends in one of these names a place.
  site-ending: 馆 店 场 院 室 厅 园 站 校 楼 门 国 城 市 区 街 路 村 镇 山 河 湖 海 房 厂 局 所 堂 学 口 边 岛 部
  furniture: 桌子 椅子 床 沙发 书架 黑板 墙 书桌 地 地板 架子 餐桌 窗台 本子
  container: 书包 箱子 盒子 冰箱 抽屉 口袋 钱包 柜子 衣柜 杯子 包 行李箱 袋子 瓶子 背包 垃圾桶
  locative: >-
    里 上 下 里面 里边 上面 上边 下面 下边 外面 外边 前面 前边 后面 后边 旁边 对面 附近 中间 左边 右边 门口 中 边 旁 里头 底下 外 内
    一楼
  vehicle: 车 汽车 公共汽车 公交车 公车 出租车 火车 高铁 地铁 飞机 船 自行车 摩托车 电动车 大巴 巴士 捷运 校车 班车 轮船 电梯 计程车 单车

  # Adverbs and auxiliaries
  degree: 很 非常 十分 特别 太 真 挺 相当 极其
  frequency: 常常 经常 总是 往往 天天 常
  adverb: >-
    <frequency> 也 都 还 就 才 又 再 先 只 一直 已经 正在 一起 一般 通常 有时候 有时 刚 刚刚 终于 一定 从来 不 没 没有 马上 立刻
    突然 曾经 从小 每次 偶尔 很少 最好 一个人 亲自 只好 第一次 还是 大概 差不多 几乎 一共
  modal: 想 要 会 能 可以 应该 得 必须 打算 准备 喜欢 爱 希望 愿意 开始 决定 需要 计划 不用 不要 别 敢 肯 习惯 坚持 继续
  linker: >-
    所以 但是 可是 但 不过 然后 而且 因为 虽然 如果 要是 于是 后来 最后 现在 以前 以后 平时 最近 因此 那么 其实 小时候 那时候 有时候
    请问 比如 另外 首先 其次 接着 结果 当时 那时 这时 从此 总之 当然 突然 马上 尽管 由于 只要 同时 并且 一般 刚才 或者 却
  contrast: 但是 但 可是 可 却 不过 然而 还是 仍然 仍 依然 只是 也 还 而
  question-word: 什么 谁 哪 哪儿 哪里 怎么 怎样 怎么样 为什么 为何 如何 多少 几 啥 多久 多大
  knowing: >-
    知道 晓得 告诉 记得 记住 清楚 明白 了解 理解 确定 想过 想想 想到 看看 看出 问问 问过 说说 讲讲 猜 解释 介绍 听说 考虑 在乎 在意 关心 注意 发现
    决定 能 可以 不是 难道 不就 不管 无论 不论 懂 教 想象 见过 查 管

  # Adjectives
  unwelcome: >-
    贵 累 忙 难 冷 热 远 疼 痛 饿 渴 困 胖 瘦 辣 咸 酸 苦 油 甜 吵 脏 乱 慢 晚 小 大 长 短 旧 矮 重 紧 紧张 着急 担心 害怕 生气 难过 伤心 失望
    麻烦 复杂 奇怪 无聊 孤单 寂寞 后悔 难受 不舒服 不高兴 不方便 不习惯 不好意思 感冒 发烧 头疼 想家
  quality: >-
    高 矮 大 小 多 少 长 短 快 慢 好 差 坏 贵 便宜 冷 热 远 近 难 容易 忙 累 胖 瘦 早 晚 新 旧 老 重 轻 厚 薄 宽 窄 深 强 弱 低 甜
    辣 咸 酸 苦 香 饿 渴 疼 吵 脏 乱 美 帅 棒 亮 漂亮 好看 好吃 好喝 好听 好玩 好玩儿 难看 难吃 有意思 有趣 有名 有用 高兴 开心 快乐
    愉快 幸福 安静 热闹 干净 整齐 热情 友好 流利 清楚 认真 努力 用功 聪明 可爱 年轻 健康 舒服 方便 安全 危险 简单 复杂 重要 暖和
    凉快 新鲜 紧张 轻松 辛苦 麻烦 无聊 精彩 丰富 严重 严格 温柔 善良 幽默 活泼 美丽 发达 标准 地道 难过 生气 着急 满意 兴奋 激动
    感动 奇怪 合适 厉害 困难 顺利 稳定 普遍 流行 有效 便利 舒适 宽敞 明亮 拥挤 干燥 潮湿 湿 凉 暖 淡 浓 高大 苗条 成熟 耐心 细心
    仔细 粗心 懒 笨 穷 富 优秀 成功 自由 繁华 难听 难学 难懂 不错 深刻 值得
  # Adjectives that pass judgement, and so usually stand in 是…的.
  verdict: 重要 必要 严重 危险 正常 普遍 自然 合理
  colour: 红色 白色 黑色 蓝色 绿色 黄色 粉色 灰色 紫色 咖啡色
  doubled: 干干净净 漂漂亮亮 高高兴兴 开开心心 快快乐乐 舒舒服服 清清楚楚 整整齐齐 安安静静 认认真真 热热闹闹
  vivid: 雪白 漆黑 通红 冰凉 笔直 火红 金黄 碧绿 <doubled> 高高的 大大的 长长的 红红的 圆圆的 胖胖的 甜甜的
  manner: >-
    认真 努力 仔细 耐心 热情 高兴 开心 兴奋 激动 生气 着急 伤心 难过 愉快 安静 大声 小声 小心 顺利 积极 不停 不断 飞快 慢慢 轻轻 悄悄 偷偷 静静
    渐渐 好好 高高兴兴 开开心心 认认真真 安安静静 急急忙忙 舒舒服服
  result-quality: 快 慢 早 晚 好 差 高 远 多 少 饱 香 棒 帅 流利 清楚 漂亮 好看 好听 开心 高兴 愉快 快乐 幸福 认真 干净 整齐 不错 标准 舒服 充实

  # Verbs
  feeling: 喜欢 爱 想 想念 希望 了解 担心 害怕 怕 关心 讨厌 习惯 感兴趣
  state: 是 喜欢 知道 认识 像 姓 会 应该 愿意 可以 觉得 属于 需要
  # Verbs that no place or time needs to precede: a clause, or 在 and a place, can follow them.
  not-doing: >-
    <feeling> <modal> 觉得 认为 以为 发现 看见 看到 见到 听见 听到 听说 知道 相信 记得 忘记 忘了 感觉 感到 想起 想到 想象 怀疑 证明
    说明 表示 显示 表明 估计 确定 确保 保证 成为 作为 属于 包括 具有 拥有 没有 还有 只有 就是 还是 不是 也是 都是 可能 不能 不会
    能够 等于 在于 位于 存在 出现 发生 出生 保持 集中 体现 表现 建立 留下 停留 隐藏 找到 来自 看看 问问 告诉 关键 如果 比如 根据
    通过 经过 结果 开始 结束 确认 确信 打听 查看 查询 搞清 弄清
  placing: 放 挂 贴 摆 扔 丢 忘 留 停 存 藏 装 落
  giving: 送 借 还 寄 交 递 卖 发 带 介绍 推荐
  doing: >-
    看 听 说 读 写 吃 喝 买 卖 做 学 学习 教 打 踢 玩 玩儿 唱 跳 画 洗 穿 用 坐 骑 开 弹 拍 照 找 等 上 练 练习 复习 预习 准备 参加
    参观 打扫 收拾 整理 研究 讨论 借 换 寄 发 包 爬 逛 查 背 修 尝 租 取 办 过 当 搬 带 送 煮 炒 烤 擦 刷 种 养 钓 拉 吹 演 讲 点 订
    选 考 念 抄 改 翻译 检查 锻炼 表演 庆祝 举行 举办 完成 购买 观看 欣赏 游览 品尝 了解 喂 接 交 赚 挣 切 捡 批评 照顾 帮助 安排
    解释
  action: >-
    <doing> 去 来 回 到 走 跑 睡 住 见 带 拿 给 送 问 想 试 考 下 吃饭 告诉 回答 帮助 帮 离开 听说 认识 遇到 见到 看到 看见 听到 收到 介绍 邀请 访问
    工作 休息 旅行 旅游 运动 锻炼
  separable: >-
    睡觉 游泳 跑步 散步 洗澡 唱歌 跳舞 聊天 见面 吃饭 上课 上班 上网 开会 开车 考试 请假 放假 加班 爬山 逛街 排队 打工 滑冰 滑雪
    理发 照相 拍照 吵架 打架 结婚 离婚 生病 住院 出差 帮忙 说话 看书 做饭 画画 打球 走路 堵车 下雨 下雪 发烧 生气 留学 抽烟 喝酒
    看病 谈话 搬家 钓鱼 骑车 踢球 吃药 打针 刷牙 洗脸 化妆 报名 签名 鼓掌 握手 分手 道歉 请客 上当 熬夜 起床 值班 做梦 跳绳
  intransitive: >-
    <separable> 学习 工作 休息 起床 下课 下班 上学 放学 回家 回国 出发 出门 旅行 旅游 运动 锻炼 锻炼身体 练习 复习 玩 玩儿 购物 毕业
    实习 读书 集合 开始 结束 开门 关门 起飞 约会 聚会 比赛 表演 自习 打电话 聊天儿 生活 面试 上大学 散散步 聊聊天 野餐 露营 健身
    休假 度假 过年 过生日 买单 结账 上车 下车 登机 报到 商量 讨论 见 迟到 睡午觉 做客 退休 告别
  mutual: 见面 结婚 离婚 聊天 聊天儿 吵架 打架 握手 约会 分手 谈话 合作 打招呼 谈恋爱 商量 交流 联系 告别 通话 视频
  result: 完 懂 见 到 清楚 明白 会 住 着 起 动 惯 出来 起来 下去

  # Nouns, by the measure word that they take
  ben: 书 小说 词典 字典 杂志 课本 护照 漫画书
  zhang: >-
    床 桌子 纸 票 照片 相片 地图 明信片 名片 信用卡 银行卡 光盘 邮票 车票 机票 门票 电影票 火车票 飞机票 书桌 贺卡 双人床 单人床
    餐桌 卡 试卷 海报 唱片 照片儿 电话卡 画儿
  tiao: >-
    裤子 裙子 牛仔裤 连衣裙 短裤 围巾 领带 毛巾 项链 河 路 马路 街 街道 鱼 蛇 短信 小河 大河 小路 公路 胡同 金鱼
    丝巾 皮带
  jian: 衣服 衬衫 衬衣 毛衣 大衣 外套 上衣 旗袍 羽绒服 夹克 T恤 西装 运动服 雨衣 睡衣 事 事情 行李
  zhi: 猫 狗 鸟 鸡 鸭 鸭子 兔子 熊猫 大熊猫 猴子 老虎 老鼠 羊 蝴蝶 烤鸭 小猫 小狗 小鸟 狮子 乌龟 青蛙 蚊子 蜜蜂 松鼠
  zhi-stick: 笔 铅笔 钢笔 毛笔 圆珠笔
  ba: 椅子 伞 雨伞 刀 钥匙 剪刀 吉他 扇子 尺子 梳子 小提琴 勺子
  liang: 车 汽车 自行车 出租车 摩托车 公共汽车 公交车 卡车 电动车
  tai: 电脑 电视 电视机 冰箱 洗衣机 空调 照相机 相机 打印机 笔记本电脑 机器 微波炉 电风扇 钢琴
  shuang: 鞋 鞋子 皮鞋 运动鞋 球鞋 高跟鞋 拖鞋 袜子 筷子 手套 靴子 凉鞋 新鞋 布鞋
  bei: 咖啡 茶 绿茶 红茶 奶茶 水 牛奶 果汁 啤酒 可乐
  ke: 树 大树 苹果树
  zuo: 山 高山 桥 大桥 大楼 高楼 小山 小桥 寺庙 塔
  feng: 信 邮件 电子邮件
  shou: 歌 歌曲 诗 民歌 古诗
  pian: 文章 作文 课文 论文 日记
  bu: 电影 电视剧
  pi: 马
  tou: 牛 猪 大象
  ding: 帽子
  duo: 花 玫瑰花
  ge: >-
    苹果 西瓜 鸡蛋 面包 包子 饺子 蛋糕 杯子 书包 问题 汉字 故事 国家 地方 房间 手机 礼物 红包 朋友 橘子 香蕉 公园 教室 星期
    主意 办法 爱好 计划 梦想 愿望 节日 句子 词 箱子 盘子 碗 球 足球 篮球
  language: 汉语 中文 英语 英文 日语 日文 韩语 法语 德语 俄语 西班牙语 外语 普通话 中国话 汉字 口语
  thing: >-
    <ben> <zhang> <tiao> <jian> <zhi> <zhi-stick> <ba> <liang> <tai> <shuang> <bei> <ke> <zuo> <feng> <shou> <pian> <bu> <ding>
    <duo> <ge> <language> <vehicle> 东西 饭 菜 米饭 早饭 午饭 晚饭 面条 面 肉 汤 酒 药 钱 字 画 球 课 门 窗户 灯 碗 包 事 话 作业
    钱包 太极拳 京剧 书法 人 手 蛋 奶 糖 盐 油 烟 棋 琴 舞 题 词 房 楼 店 雨 雪 风 草 表 卡 包子 水果 垃圾 功课 行李 牛肉面 火锅
    游戏 太极 春节 生日 手表 眼镜 报纸 卡拉 面试 晚会 会议 活动 工作 比赛 考试 运动 电话 音乐 生词 单词 课文 西红柿 现金

phrases:
  number:
    - <digit>+
  count:
    - <number>
    - 这/那/哪/每 <number>?
  name:
    - <given-name>
    - 小/老 <surname>
    - <surname> 老师/先生/小姐/经理/医生/大夫/教授/同学/阿姨/叔叔/老板
  person:
    - <pronoun> (俩/两个人/全家/一家/一家人)?
    - <name>
    - (<pronoun> 们? 的?)? (<role>/班/<site> 的)? (<count> 个/位/名/些 | 很多/一些/有些/有的/许多/不少/别的/其他)? <modifier>? (老/男/女/同班 | <listed-place>/<language>)? <role> 们?
    - (<count> 个/位 | 很多/有些)? <listed-place> 人
    - <pronoun> 的? 学校/公司/班/家/大学
    - 人们/全家人/一家人/每个人/很多人/有些人/有的人/许多人
  people:
    - <person> (和/跟/、 <person>)? (和 <person>)?
  noun:
    - <thing>/<role>/<site>/<listed-noun>/<listed-place>/<sight>
    - <pronoun> 家
  adjective:
    - <quality>/<listed-adjective>
  verb:
    - not-before(<not-doing>) <doing>/<listed-verb>
  modifier:
    - <degree>/最/比较/不太? <adjective>/<colour> 的
    - <pronoun>/<role> 最? <doing>/喜欢/爱/认识/住 的
    - 姓 <surname> 的
    - 新/旧/大/小/好/红/白/黑/蓝/绿/黄/热/冰/中国/中文/汉语/英文/英语/外国
  quantity:
    - <count> 多? <measure>
    - 很多/一些/不少/许多/一点儿/一点/这些/那些/好多/各种
  object:
    - (<pronoun>/<role>/<name>/<noun>/<day> 的)? <quantity>? <modifier>? <modifier>? <noun> <noun>?
  nominal:
    - <person> 的?
    - (<person> 的?)? (<count> <measure>)? <modifier>? <noun>/<day> <locative>? (的? <noun>/<day>)? <noun>? 的?
    - <place> 的?
    - <pronoun> 这儿/那儿/这里/那里
    - <count> <measure>
    - <date>/<colour> 的?
    - 以前/过去/原来/现在/上次/前几天/别的 的?
    - <number> <time-unit> 前/以前
    - <person>? 想/想象/<doing> 的
    - <listed-name>
  # Where a noun is the head of its phrase, unlike 书 in 一个书架 or 猫 in 一个猫的故事.
  noun-end:
    - $
    - <break> not-before(… 的) (<adverb>/<modal>/<doing> <break> | 变化/看起来/花了)
    - 和/跟/给/送/以后/的时候/又/还/已经/被/放/很多/我/他/她/了/吗/吧/呢/是/很/非常/真/太/都/也/在/有/不/比/叫/去/来/、/多少/特别/就/回家
  measure-slot:
    - <classifier>
    - after(有/买/要/买了/养了/带了/借了 一/<plural-digit>) not-before(票/桌子/笔/车/床/纸/刀)
  spot:
    - <site>/<listed-place>/<sight>
    - <listed-noun> after(<site-ending>) not-after(文学/数学/科学/同学/化学/人口)
    - <noun> 中心/公司
  place:
    - (<person> 的? | <spot> <locative>? 的?)? (<count> 个/家/所/间/座/条)? <modifier>? <noun>? <spot> (的? <locative>)?
    - (<person> 的?)? (<count> <measure>)? <modifier>? <furniture>/<container>/<noun> 的? <locative>
  clock:
    - <number> 点 (钟 | 半 | 一刻 | 三刻 | <number> 分?)? 多?
  date:
    - <day>
    - (上/下/这/每 个?)? 星期/周/礼拜 一/二/三/四/五/六/日/天
    - 上/下/这/每 个? 星期/周/月/周末/学期
    - <digit> <digit> <digit> <digit> 年 (<number> 月)? (<number> 号/日)?
    - <day>? <number> 月 (<number> 号/日)?
  time:
    - <date> <part-of-day>? <clock>?
    - <part-of-day> <clock>?
    - not-before(一点 | 几点 | 两点 $) <clock>
    - <number> 岁 的时候/时
    - <number> <time-unit> 以前/以后/前/后
    - 下课/下班/放学/毕业/吃饭 以后/后/以前
    - 小时候
    - 下次/上次/这次
  duration:
    - not-before(<digit> <digit> <digit> <digit>) <number> 多? 来? <time-unit> 半/多?
    - <number> 个半/个多 小时/月/钟头/星期
    - 半 个? 小时/月/年/天/钟头
    - 很长时间/一辈子/半天/一下午/一上午/一晚上/一夜/好几天/好几年/很多年/很久/好久/一会儿/一整天/多长时间/多久
  times:
    - <number>/很多/好几 次/遍
  wish:
    - <degree>/最/不太? <modal>+
  # What comes before the verb in a clause.
  opening:
    - not-after(把/被/比/对/的/是/有/给/向/个/位/跟/和) <people> <time>? 不但/不仅/虽然? <adverb>+? <wish>? <time>? <adverb>?
    - ^ <linker>? <time>? <adverb>+ <wish>?
    - ^ <linker>/<time> <time>? <wish>?
    - ^ <linker>? <vehicle>/比赛/会议/电影/商店/考试/晚会/课 <time>? <adverb>+? <modal>?
    - <break> 可以/应该/打算/喜欢 after(时/的时候/以后 可以/应该/打算/喜欢)
    - ^ <linker>? 想/要/应该/可以/打算 <time>?
  # What can follow a clause's last word.
  end:
    - 了/吗/吧/呢? $
    - 的时候/以后/之后/以前/之前
  activity:
    - <intransitive> 了?
    - <verb> 完/到? 了/过? <object> 了?
  going:
    - 去/来/回/到 了/过? <place> <activity>? 了?
    - 去/出去/来 <activity>
  predicate:
    - <activity>
    - <going>
    - 等/见/认识/遇到/见到/看望/接/找/看/送 了/过? <person> 了?
    - 陪/带/请/帮/送/教 <person> <going>/<activity>
    - 给 <person>/家里 <activity>
    - 去/来/到 <place> 接/找/看/见/送 <person>
