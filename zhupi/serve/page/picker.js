// Picking files or dropping them, whole folders too. Each becomes `{path, file}`.
import { byId } from "./dom.js";
import { openTab } from "./tabs.js";

// In a folder, only documents count. The server lists those that it cannot read, such as a PDF.
const DOCUMENT = /\.(docx|txt|md|markdown|docm?|odt|pages|pdf|rtf|wps)$/i;
const LITTER = /^(\.|~\$|__MACOSX)/;
const takers = new Map();

// Calls `take(files)` when the panel's file field is used, or when files are dropped while it is shown.
export function offerPicking(panel, take) {
  const input = byId(`${panel}-files`);
  takers.set(panel, take);
  byId(`${panel}-pick`).onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files].filter(({ name }) => !LITTER.test(name)).map((file) => ({ path: file.name, file }));
    // Otherwise the same file could not be picked again after it was mended.
    input.value = "";
    take(files);
  };
}

// An earlier review among the essays is passed over. One that is dropped itself gives its Word files.
async function walk(entry, isDropped = false) {
  if (LITTER.test(entry.name)) return [];
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
  const [reader, entries] = [entry.createReader(), []];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) entries.push(...some);
  if (entries.some(({ name }) => name === ".zhupi-review.json")) {
    const essays = isDropped && entries.find(({ name }) => name === "essays");
    return essays ? walk(essays) : [];
  }
  return (await Promise.all(entries.filter(({ isFile, name }) => !isFile || DOCUMENT.test(name)).map((one) => walk(one)))).flat();
}

async function dropped({ items }) {
  const found = [...items].filter(({ kind }) => kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry, true) : LITTER.test(file.name) ? [] : [{ path: file.name, file }];
  });
  return (await Promise.all(found)).flat().sort((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
}

// A file that is dropped anywhere is taken. Left to itself, the browser would leave the page to show it.
export function acceptDrops(target) {
  const hasFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");
  const highlight = (isOver) => document.body.classList.toggle("dragging", isOver);
  target.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(true);
  });
  target.addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || highlight(false));
  target.addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlight(false);
    const panel = (byId("reading").hidden ? ["essays", "reading"] : ["reading"]).find(openTab);
    takers.get(panel)(await dropped(event.dataTransfer));
  });
}
