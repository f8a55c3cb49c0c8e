import { element, weave } from "./dom.js";
import { label } from "./labels.js";

export const examples = [
  { text: "他本来踌躇满志，可是面对这些晦涩的文献，也只能一筹莫展，在图书馆里徘徊。" },
  { text: "佢哋喺度食緊飯，傾起粵劇嘅唱腔同埋身段。" },
];

export function status({ variety, summary }) {
  return label("wordCount", label(variety), summary.words);
}

export function draw({ text, words, summary, caveat }) {
  if (!words.length) return [];
  const hardest = new Map();
  for (const word of words.filter(({ band }) => band !== "easy").sort((a, b) => b.score - a.score)) {
    if (!hardest.has(word.word)) hardest.set(word.word, word);
  }
  const legend = ["easy", "medium", "hard"].map((band) => element(`span.${band}`, {}, `${label(band)} ${summary[band]}`));
  return [
    element("div.card", {},
      caveat && element("p.caveat", {}, label("unvalidated")),
      element("p.paper", { lang: "zh" }, weave(text, words, shaded)),
      element("p.legend", {}, legend),
      hardest.size ? table([...hardest.values()]) : element("p.note", {}, label("noHardWords"))),
  ];
}

function shaded({ word, band, reading }) {
  if (band === "easy") return element("span", { title: reading ?? "" }, word);
  return element("span.glossed", {}, element("ruby", {}, element(`span.${band}`, {}, word), element("rt", {}, reading)));
}

function table(words) {
  const head = ["word", "reading", "difficulty", "strokes"].map((name) => element("th", { scope: "col" }, label(name)));
  const rows = words.map(({ word, reading, band, score, features }) =>
    element("tr", {},
      element("td.change", { lang: "zh" }, word),
      element("td", {}, reading),
      element("td", {}, element(`span.${band}`, {}, label(band)), ` ${score.toFixed(2)}`),
      element("td", {}, `${features.strokes}`)));
  return element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, rows));
}
