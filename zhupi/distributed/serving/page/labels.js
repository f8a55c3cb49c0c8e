// Every word on the page, as [English, Chinese].
const LABELS = {
  tagline: ["Notes in red ink, for Chinese writing", "中文写作的红笔批注"],
  otherLanguage: ["中文", "English"],
  footer: ["Marks are a model's suggestions, and some are wrong. This server keeps none of your text.",
    "批注是模型的建议，可能有误。本服务器不保存你的文字。"],
  correct: ["Correct", "批改"],
  complexity: ["Hard words", "难词"],
  explain: ["What happened?", "推测经过"],
  correctPrompt: ["Chinese text, in either script", "中文文本（简体或繁体）"],
  complexityPrompt: ["Mandarin or Cantonese text", "普通话或粤语文本"],
  obs1Prompt: ["First this happened (in English)", "起初（请用英文）"],
  obs2Prompt: ["and later this", "后来"],
  correctGo: ["Check", "开始批改"],
  complexityGo: ["Find hard words", "找出难词"],
  explainGo: ["Explain", "推测"],
  example: ["Example {0}", "示例 {0}"],
  working: ["Working…", "处理中…"],
  empty: ["Write or paste something first.", "请先输入文字。"],
  unreachable: ["The server cannot be reached. Is it still running?", "无法连接服务器，请确认它仍在运行。"],
  busy: ["The server is busy. Try again in a moment.", "服务器正忙，请稍后再试。"],
  absent: ["This server was started without this task.", "本服务器未启用此功能。"],
  tooLong: ["The text is too long. Try a part of it.", "文本太长，请分段提交。"],
  refused: ["This could not be done: {0}", "无法处理：{0}"],
  keyPrompt: ["This server needs its API key", "本服务器需要 API 密钥"],
  keyUse: ["Use this key", "使用密钥"],

  suggestions: ["Suggestions: {0}", "共 {0} 条建议"],
  noEdits: ["No suggestions. The model misses many errors, so read it over too.", "没有建议。模型会漏掉不少错误，请再通读一遍。"],
  textbookRules: ["Textbook rules", "教材规则"],
  byRule: ["Textbook rule", "教材规则"],
  forExample: ["Example:", "例："],
  credit: ["Readings and meanings: CC-CEDICT (MDBG), CC BY-SA 4.0", "读音和释义：CC-CEDICT（MDBG），CC BY-SA 4.0"],
  confidence: ["{0}% confidence", "置信度 {0}%"],
  accept: ["Accept", "接受"],
  reject: ["Reject", "拒绝"],
  acceptAll: ["Accept all", "全部接受"],
  rejectAll: ["Reject all", "全部拒绝"],
  outcome: ["Result", "修改结果"],
  copy: ["Copy the result", "复制结果"],
  copied: ["Copied", "已复制"],
  selected: ["Selected: press Ctrl+C", "已选中，请按 Ctrl+C"],

  variety: ["Variety", "语言"],
  auto: ["Detect", "自动识别"],
  mandarin: ["Mandarin", "普通话"],
  cantonese: ["Cantonese", "粤语"],
  easy: ["Easy", "易"],
  medium: ["Medium", "中"],
  hard: ["Hard", "难"],
  wordCount: ["{0}, {1} words", "{0}，共 {1} 个词"],
  noHardWords: ["No word stands out as hard.", "没有明显的难词。"],
  unvalidated: ["These scores are unvalidated: the model saw no ratings of this variety.", "这些分数未经验证：模型没有学习过该语言的评分。"],
  word: ["Word", "词"],
  reading: ["Reading", "读音"],
  difficulty: ["Difficulty", "难度"],
  strokes: ["Strokes", "笔画"],

  explained: ["Perhaps this happened in between.", "其间或许发生了这件事。"],
  allRejected: ["Every candidate contradicts an observation. This one does so least.", "所有候选都与前后文矛盾，这是矛盾最小的一个。"],
  candidates: ["Candidates", "候选"],
  kept: ["Kept", "保留"],
  against1: ["Rejected: contradicts the start", "排除：与起初矛盾"],
  against2: ["Rejected: contradicts the end", "排除：与后来矛盾"],
  againstBoth: ["Rejected: contradicts both", "排除：与前后均矛盾"],
  obs1: ["Facts about the start", "关于起初的常识"],
  obs2: ["Facts about the end", "关于后来的常识"],
  isBefore: ["Next", "随后"],
  isAfter: ["Before", "此前"],
  Causes: ["Causes", "导致"],
  xEffect: ["Effect", "结果"],
  xReact: ["Feels", "感受"],
  xWant: ["Wants", "想要"],
  xIntent: ["Intended", "意图"],
  xReason: ["Because", "原因"],
  oEffect: ["Effect on others", "对他人"],
  oReact: ["Others feel", "他人感受"],
  oWant: ["Others want", "他人想要"],
};

let chinese = navigator.language.startsWith("zh");

export function label(name, ...values) {
  return (LABELS[name]?.[Number(chinese)] ?? name).replace(/\{(\d)\}/g, (_, index) => values[index]);
}

export function language() {
  return chinese ? "zh" : "en";
}

export function switchLanguage() {
  chinese = !chinese;
}

export function applyLabels() {
  document.documentElement.lang = chinese ? "zh-CN" : "en";
  for (const node of document.querySelectorAll("[data-label]")) {
    node.textContent = label(node.dataset.label, node.dataset.value);
  }
  for (const node of document.querySelectorAll("[data-aria]")) node.ariaLabel = label(node.dataset.aria);
}
