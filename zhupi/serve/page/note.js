// What is said about a suggestion, on its card and in print.
import { element } from "./dom.js";
import { label, language } from "./language.js";

// The words before and after. An insertion or a deletion means little without its neighbours.
export function changeOf(mark) {
  const { edit: { original, replacement }, neighbours } = mark.notes?.zh ?? { edit: mark, neighbours: ["", ""] };
  const [before, after] = original.length > 1 && replacement ? ["", ""] : neighbours;
  return element("span.change", { lang: "zh" },
    element("span", {}, before, original && element("span.wrong", {}, original), after),
    element("span.arrow", {}, " → "),
    element("span", {}, before, replacement && element("ins", {}, replacement), after));
}

export function categoryOf({ notes }) {
  return element("span.category", {}, notes[language()].name);
}

export function sourceOf({ notes }) {
  const { rule, confidence } = notes.zh.edit;
  return element("span.faint", {}, rule ? label("byRule") : label("confidence", Math.round(100 * confidence)));
}

export function reasonsOf({ notes }) {
  const { detail, explanation, example } = notes[language()];
  return [
    detail && element("p", {}, detail),
    element("p", {}, explanation),
    example && element("p.example", {},
      example.map((sentence, isRight) => element("span", { lang: "zh" }, `${isRight ? "✓" : "✗"} ${sentence}`))),
  ];
}
