// The draft with its marks, for the clipboard and for paper.
import { element, weave } from "./dom.js";
import { label, language } from "./language.js";
import { categoryOf, changeOf, reasonsOf } from "./note.js";

// Brackets keep a deletion apart from the text wherever the copy is pasted, even without colour.
function bracketed({ original, replacement }) {
  return !original ? `〔+${replacement}〕` : replacement ? `〔${original}→${replacement}〕` : `〔−${original}〕`;
}

// Returns the clipboard's formats for the marked text.
export function markedCopy(text, marks) {
  const parts = weave(text, marks, (mark) => {
    const node = element("span", {}, bracketed(mark));
    node.style.color = "#b92b1c";
    return node;
  });
  const page = element("div", {}, parts);
  return { "text/plain": page.textContent, "text/html": page.outerHTML.replaceAll("\n", "<br>") };
}

// Puts these formats on the clipboard, and returns whether that worked.
export async function copy(formats) {
  try {
    const blobs = Object.entries(formats).map(([type, content]) => [type, new Blob([content], { type })]);
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
    return true;
  } catch {
    // Browsers offer that clipboard only to localhost and HTTPS.
    const write = (event) => {
      event.preventDefault();
      for (const [type, content] of Object.entries(formats)) event.clipboardData.setData(type, content);
    };
    document.addEventListener("copy", write);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", write);
    return isCopied;
  }
}

// The text with numbered marks, and a note for each.
export function printout(text, marks) {
  const marked = ({ original, replacement }, index) =>
    element("span", {},
      original && element("del", {}, [...original].map((character) => element("span", {}, character))),
      replacement && element("ins", {}, replacement),
      element("sup", {}, `${index + 1}`));
  const explained = new Set();
  const note = (mark) => {
    const { explanation, detail } = mark.notes[language()];
    const reasons = explained.has(explanation) ? detail && element("p", {}, detail) : reasonsOf(mark);
    explained.add(explanation);
    return element("li", {}, changeOf(mark), " ", categoryOf(mark), reasons);
  };
  return [element("p.paper", { lang: "zh" }, weave(text, marks, marked)), marks.length > 0 && [element("h2", {}, label("notes")), element("ol", {}, marks.map(note))]];
}
