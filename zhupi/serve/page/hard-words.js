// A text with its hard words shaded, as the model of `zhupi complexity` rates them.
import { element, offsetsIn, weave } from "./dom.js";
import { label } from "./language.js";

export function hardWords({ text, words, summary, caveat }) {
  if (!words.length) return null;
  const hardest = new Map();
  for (const word of words.filter(({ band }) => band !== "easy").sort((a, b) => b.score - a.score)) {
    if (!hardest.has(word.word)) hardest.set(word.word, word);
  }
  const offset = offsetsIn(text);
  const placed = words.map((word) => ({ ...word, start: offset(word.start), end: offset(word.end) }));
  const legend = ["easy", "medium", "hard"].map((band) => element(`span.${band}`, {}, `${label(band)} ${summary[band]}`));
  return element("div.box", {},
    caveat && element("p.caveat", {}, label(caveat.includes("Japanese") ? "japanese" : "unvalidated")),
    element("p.paper", { lang: "zh" }, weave(text, placed, shaded)),
    element("p.legend", {}, legend),
    hardest.size ? table([...hardest.values()]) : element("p.faint", {}, label("noHardWords")));
}

function shaded({ word, band, reading }) {
  if (band === "easy") return element("span", { title: reading ?? "" }, word);
  return element("span.glossed", {}, element("ruby", {}, element(`span.${band}`, {}, word), element("rt", {}, reading)));
}

function table(words) {
  const head = ["word", "reading", "difficulty", "hskLevel", "strokes"].map((name) => element("th", { scope: "col" }, label(name)));
  const rows = words.map(({ word, reading, band, score, hsk, features }) =>
    element("tr", {},
      element("td.change", { lang: "zh" }, word),
      element("td", {}, reading),
      element("td", {}, element(`span.${band}`, {}, label(band)), ` ${score.toFixed(2)}`),
      element("td", {}, hsk === 7 ? "7–9" : `${hsk ?? "–"}`),
      element("td", {}, `${features.strokes}`)));
  return element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, rows));
}
