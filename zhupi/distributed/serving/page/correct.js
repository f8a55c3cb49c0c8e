import { element, weave } from "./dom.js";
import { label, language } from "./labels.js";

export const examples = [
  { text: "上个周末，我去图书官借了三个书。回家的时候下雨了，我跑的很快，可是衣服还是湿了。" },
  { text: "我學中文已經兩年了。雖然漢字很難，但是我覺的很有意思。" },
];

export const extras = { notes: ["zh", "en"] };

export function status({ notes }) {
  return notes.en.length ? label("suggestions", notes.en.length) : label("noEdits");
}

// An edit's `rejected` is the reader's choice. It lives on the result, so it outlasts a change of language.
export function draw({ text, notes }) {
  const edits = notes.en.map((note) => note.marked);
  const shown = notes[language()];
  if (!edits.length) return [];
  const marks = edits.map((edit, index) => element("span.edit", {}, change(edit), element("sup", {}, `${index + 1}`)));
  const outcome = element("p.outcome", { lang: "zh" });
  const copy = element("button.primary", { type: "button", onclick: () => copyText(outcome, copy) });
  const decide = (chosen, rejected) => () => {
    for (const edit of chosen) edit.rejected = rejected;
    refresh();
  };
  const button = (name, chosen, rejected) =>
    element("button", { type: "button", onclick: decide(chosen, rejected) }, label(name));
  const choices = edits.map((edit) => [button("accept", [edit], false), button("reject", [edit], true)]);
  const rows = shown.map((note, index) => row(note, index, choices[index], shown));

  function refresh() {
    edits.forEach(({ rejected = false }, index) => {
      for (const node of [marks[index], rows[index]]) node.classList.toggle("rejected", rejected);
      choices[index][0].ariaPressed = !rejected;
      choices[index][1].ariaPressed = rejected;
    });
    outcome.textContent = weave(text, edits, (edit) => (edit.rejected ? edit.original : edit.replacement)).join("");
    copy.textContent = label("copy");
  }

  refresh();
  return [
    element("div.card", {},
      element("p.paper", { lang: "zh" }, weave(text, edits, (_, index) => marks[index])),
      element("ol.rows", {}, rows),
      shown.some((note) => note.detail) && element("p.verdict", {}, label("credit")),
      element("div.actions", {}, button("acceptAll", edits, false), button("rejectAll", edits, true))),
    element("div.card", {}, element("h2", {}, label("outcome")), outcome, element("div.actions", {}, copy)),
  ];
}

function change({ original, replacement }) {
  return [original && element("del", {}, original), replacement && element("ins", {}, replacement)];
}

function row({ edit, name, detail, explanation, example }, index, buttons, notes) {
  const about = `${name} · ${edit.rule ? label("byRule") : label("confidence", Math.round(100 * edit.confidence))}`;
  // An explanation stands once, with the first edit that has it.
  const isFirst = notes.findIndex((note) => note.explanation === explanation) === index;
  const why = [
    detail && element("p", {}, detail),
    isFirst && element("p", {}, explanation),
    isFirst && example && element("p.example", {}, label("forExample"),
      example.map((sentence, right) => element("span", { lang: "zh" }, `${right ? "✓" : "✗"} ${sentence}`))),
  ].filter(Boolean);
  const sign = edit.original ? (edit.replacement ? " → " : "") : "+ ";
  const [removed, added] = change(edit);
  return element("li", {},
    element("span.number", {}, `${index + 1}`),
    element("span.change", { lang: "zh" }, removed, sign, added),
    element("span.note", {}, about),
    element("span.choice", { role: "group", ariaLabel: `${index + 1}: ${edit.original} ${sign} ${edit.replacement}` }, buttons),
    why.length && element("div.why", {}, why));
}

async function copyText(source, button) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = label("copied");
  } catch {
    // Browsers offer the clipboard only to localhost and HTTPS.
    getSelection().selectAllChildren(source);
    button.textContent = label(document.execCommand("copy") ? "copied" : "selected");
  }
}
