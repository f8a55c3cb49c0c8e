import { element } from "./dom.js";
import { label } from "./labels.js";

export const examples = [
  { obs1: "Jack went fishing at the lake.", obs2: "He had fish for dinner." },
  { obs1: "Tom planted tomato seeds in the spring.", obs2: "In summer he made a salad." },
];

export function status(result) {
  return label(result.all_rejected ? "allRejected" : "explained");
}

export function draw({ obs1, obs2, hypothesis, candidates, facts }) {
  const story = [element("li", {}, obs1), element("li.hypothesis", {}, hypothesis), element("li", {}, obs2)];
  const sides = ["obs1", "obs2"].map((side) => about(side, facts.filter((fact) => fact.observation === side)));
  return [
    element("div.card", {}, element("ol.story", { lang: "en" }, story)),
    element("div.card", {}, element("h2", {}, label("candidates")), element("ol.rows", {}, candidates.map(candidate))),
    facts.length > 0 && element("div.card.columns", {}, sides),
  ];
}

function candidate({ text, kept, contradicts_obs1: first, contradicts_obs2: second }) {
  const verdict = kept ? "kept" : first && second ? "againstBoth" : first ? "against1" : "against2";
  return element("li", {}, element(kept ? "span.candidate" : "del.candidate", { lang: "en" }, text), element("span.verdict", {}, label(verdict)));
}

function about(side, facts) {
  const entries = facts.map(({ relation, text }) => [element("dt", {}, label(relation)), element("dd", { lang: "en" }, text)]);
  return facts.length > 0 && element("div", {}, element("h2", {}, label(side)), element("dl", {}, entries));
}
