// The students' pages and Word files. The server makes them from what the browser keeps, and keeps nothing.
import { Problem, upload } from "./api.js";
import { markingOf, onChange, setStates, undecided } from "./classroom.js";
import { byId, download, element, fill } from "./dom.js";
import { label, language } from "./language.js";
import { preview } from "./preview.js";
import { Status } from "./status.js";

const dialog = byId("handing-back");
const status = new Status(byId("pages-status"));
let shown = [];

export const notesLanguage = () => byId("essays-language").value || language();

// Returns the file in this `format`. `documents` are the essays' own Word files, whose formatting is kept.
export async function made(format, markings, documents, job) {
  const files = [{ path: "class.json", file: new Blob([JSON.stringify(markings)]) }, ...documents];
  const { blob, failures } = await upload("marking/files", files, { format, language: notesLanguage() }, { ...job, report() {} });
  if (failures.length) throw new Problem("named", failures[0].file, failures[0].reason[language()]);
  return blob;
}

// Downloads a file. Each has its own line in `node`, so that none takes the place of another.
export function save(node, name, essays, asMarking) {
  const format = name.split(".").at(-1);
  const line = node.appendChild(element("div"));
  const documents = essays.flatMap(({ path, file, marking }, index) =>
    (format !== "html" && /\.docx\s*$/i.test(path) && !marking.is_from_word ? [{ path: `${index}.docx`, file }] : []));
  new Status(line).run(["preparingFile", name], async (job) => {
    const blob = await made(format, essays.map(asMarking), documents, job);
    job.signal.throwIfAborted();
    download(name, blob);
    line.remove();
  });
}

function forStudent(essay) {
  const marking = markingOf(essay, true);
  return byId("with-words").checked ? marking : { ...marking, words: [] };
}

export function startHandingBack() {
  const saving = (format) => () =>
    save(byId("pages-downloads"), `${shown.length > 1 ? label("allPages") : shown[0].name}.${format}`, shown, forStudent);
  for (const format of ["html", "docx", "zip"]) byId(`pages-${format}`).onclick = saving(format);
  byId("pages-print").onclick = () => byId("pages").firstChild?.contentWindow.print();
  byId("pages-accept").onclick = () => {
    setStates(undecided(shown), "accepted");
    byId("pages-print").focus();
  };
  byId("with-words").onchange = draw;
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "p" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    byId("pages-print").click();
  });
  onChange(() => dialog.open && draw());
}

// Shows these essays as their students will get them, to print or to download.
export function handBack(essays) {
  shown = essays;
  byId("handing-back-title").textContent = label(essays.length > 1 ? "allPages" : "studentsPage");
  byId("pages-docx").hidden = essays.length > 1;
  byId("pages-zip").hidden = essays.length === 1;
  dialog.showModal();
  draw();
  byId("pages-print").focus();
}

function draw() {
  const open = undecided(shown).length;
  byId("pages-undecided").hidden = !open;
  byId("pages-undecided").firstElementChild.textContent = label("leftOut", open);
  byId("pages-print").ariaDisabled = true;
  fill(byId("pages"));
  status.run(["preparingPages"], async (job) => {
    const html = await (await made("html", shown.map(forStudent), [], job)).text();
    job.signal.throwIfAborted();
    const frame = preview(html, byId("handing-back-title").textContent);
    frame.addEventListener("load", () => (byId("pages-print").ariaDisabled = false));
    fill(byId("pages"), frame);
    return [];
  });
}
