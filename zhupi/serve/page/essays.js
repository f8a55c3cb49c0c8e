// The tab for a class's essays: files in, the list of students, and the summary.
import { current, upload } from "./api.js";
import { add, essays, isDone, marked, markingOf, marksOf, onChange, openClass, receive, remove, update } from "./classroom.js";
import { button, byId, element, fill, wordsIn } from "./dom.js";
import { EncodingChoice } from "./encodings.js";
import { handBack, made, notesLanguage, save, startHandingBack } from "./handing-back.js";
import { label, language, onLanguage } from "./language.js";
import { openEssay, startMarking } from "./marking.js";
import { offerPicking } from "./picker.js";
import { preview } from "./preview.js";
import { Status } from "./status.js";
import { onTab } from "./tabs.js";
import { toast } from "./toast.js";

// These refusals are about one file, so the others can still be marked.
const TOO_LONG = ["overSize", "overCharacters"];

const status = new Status(byId("essays-status"));
const summaryStatus = new Status(byId("summary-status"));
const encodings = new EncodingChoice(byId("essays-encodings"), (essay) => markAgain([essay]));
// What the summary on show, or on its way, is made from.
let summarized = "";

export async function startEssays() {
  const opening = openClass();
  offerPicking("essays", (picked) => opening.then(() => take(picked)));
  await opening;
  startMarking({ onShow: draw, markAfresh: ({ path, wordFile }) => take([{ path: path.replace(/\.\w+$/, ".docx"), file: wordFile, isAfresh: true }]) });
  startHandingBack();
  byId("essays-again").onclick = () => markAgain(marked().filter(({ marking }) => !marking.is_from_word));
  for (const id of ["essays-names", "essays-rules"]) byId(id).addEventListener("input", () => (byId("essays-again").hidden = !marked().length));
  byId("essays-language").addEventListener("change", draw);
  byId("class-resume").onclick = run;
  byId("class-mark").onclick = () => openEssay(marked().find((essay) => !isDone(essay)));
  byId("class-hand-back").onclick = () => handBack(marked());
  byId("class-word").onclick = () => save(byId("class-downloads"), "feedback.zip", marked(), (essay) => ({ ...markingOf(essay, false), is_decided: false }));
  byId("class-erase").onclick = () => confirm(label("eraseClassWarning")) && erase([...essays]);
  onChange(draw);
  onLanguage(draw);
  onTab(draw);
  offerEncodings();
  draw();
}

async function take(picked) {
  if (!picked.length) return status.isRunning ? toast("noFiles") : status.warn("noFiles");
  // A picked file cannot be read once it has been moved or saved again, so the class keeps a copy.
  const files = [];
  for (const one of picked) {
    await current(one.path, one.file).then((bytes) => files.push({ ...one, file: new Blob([bytes]) }), (problem) => toast(...problem.label));
  }
  add(files);
  openEssay(null);
  run();
}

function markAgain(some) {
  byId("essays-again").hidden = true;
  for (const essay of some) update(essay, { isWaiting: true });
  run();
}

// Essays go one at a time, and each is kept as soon as it is done. One that is dropped meanwhile joins the queue.
function run() {
  if (status.isRunning) return;
  status.run(["working"], async (job) => {
    const waiting = () => essays.filter(({ isWaiting }) => isWaiting);
    const outcomes = new Map();
    // The signal also tells of the job's end.
    job.signal.addEventListener("abort", () => setTimeout(draw));
    for (let done = 0; waiting().length; done++) {
      const total = done + waiting().length;
      job.report(["markingFile", done + 1, total], done / total);
      draw();
      const [essay] = waiting();
      outcomes.set(essay, await mark(essay, { ...job, report() {} }));
    }
    const counted = (kind) => [`count_${kind}`, [...outcomes.values()].filter((outcome) => outcome === kind).length];
    const said = ["marked", "fromWord", "known", "failed"].map(counted).filter(([, count]) => count);
    return said.length ? said.reduce((first, second) => ["both", first, second]) : [];
  });
}

async function mark(essay, job) {
  const fields = { protect: wordsIn(byId("essays-names").value).join("\n"), textbook_rules: byId("essays-rules").checked, afresh: Boolean(essay.isAfresh) };
  const { file } = essay;
  const { essays: [marking], failures: [failure] } = await upload("marking/essays", [essay], fields, job).catch((problem) => {
    if (TOO_LONG.includes(problem.label?.[0])) return { essays: [], failures: [{ label: ["fileTooLarge"] }] };
    throw problem;
  });
  job.signal.throwIfAborted();
  // It may have been removed, or got another encoding, meanwhile.
  if (!essays.includes(essay) || essay.file !== file) return null;
  if (failure) {
    update(essay, { failure: essay.marking ? null : failure, isWaiting: false });
    await offerEncodings();
    return "failed";
  }
  const holder = receive(essay, marking);
  return marking.is_from_word ? "fromWord" : holder === essay ? "marked" : "known";
}

async function offerEncodings() {
  for (const essay of essays.filter(({ failure }) => failure?.code === "encoding")) {
    await encodings.offer([essay], [{ code: "encoding", file: essay.path }], new AbortController());
  }
}

function erase(some) {
  some.forEach(remove);
  if (!essays.length || !status.isRunning) status.say();
  encodings.clear();
  offerEncodings();
  byId("essays-pick").focus();
}

function draw() {
  const waiting = essays.filter(({ isWaiting }) => isWaiting).length;
  const done = marked().filter(isDone).length;
  const hasWork = done < marked().length;
  byId("essays").classList.toggle("done", essays.length > 0);
  byId("class").hidden = !essays.length;
  byId("class-progress").textContent = marked().length ? label("classProgress", done, marked().length) : "";
  Object.assign(byId("class-resume"), { hidden: !waiting || status.isRunning, textContent: label("resume", waiting) });
  Object.assign(byId("class-mark"), { hidden: !hasWork, textContent: label(marked().some(({ isRead }) => isRead) ? "goOnMarking" : "startMarking") });
  byId("class-hand-back").classList.toggle("primary", !hasWork);
  for (const id of ["class-hand-back", "class-word"]) byId(id).hidden = !marked().length;
  const focused = document.activeElement.closest("#roster button")?.id;
  fill(byId("roster"), essays.map(row));
  if (focused) byId(focused)?.focus();
  drawSummary();
}

function row(essay) {
  const { id, name, marking, failure, isWaiting } = essay;
  const hasDecisions = marking && essay.past.length > 0;
  const removing = button(".icon", "×", () => (!hasDecisions || confirm(label("removeWarning", name))) && erase([essay]));
  const reasons = failure && !isWaiting ? [failure] : (marking?.troubles ?? []);
  return element(marking && isDone(essay) ? "li.finished" : "li", {},
    marking ? Object.assign(button(".name", name, () => openEssay(essay)), { id: `open-${id}` }) : element("span.name", {}, failure ? essay.path : name),
    element("span.state", {}, label(...stateOf(essay))),
    Object.assign(removing, { id: `remove-${id}`, ariaLabel: label("remove", name), title: label("remove", name) }),
    reasons.map((one) => element("p.caveat", {}, one.label ? label(...one.label) : one.reason[language()])));
}

function stateOf(essay) {
  if (essay.isWaiting) return ["waiting"];
  if (essay.failure) return ["notRead"];
  if (marksOf(essay, "open").length) return ["toDecide", marksOf(essay, "open").length];
  return essay.isRead ? ["corrections", marksOf(essay, "accepted").length] : ["toRead"];
}

// A summary that no longer fits the decisions is taken away at once.
function drawSummary() {
  if (!byId("class-view").offsetParent) return;
  const markings = marked().map((essay) => markingOf(essay, false));
  const wanted = JSON.stringify([markings, notesLanguage(), language()]);
  if (wanted === summarized) return;
  summarized = "";
  fill(byId("essays-page"));
  if (!markings.length || status.isRunning) return summaryStatus.say();
  summarized = wanted;
  summaryStatus.run(["summarizing"], async (job) => {
    const html = await (await made("summary", markings, [], job)).text();
    job.signal.throwIfAborted();
    const frame = preview(html, label("classSummary"), (path) => {
      const links = [...frame.contentDocument.links].map((link) => decodeURIComponent(link.getAttribute("href")));
      openEssay(marked()[links.indexOf(path)]);
    });
    fill(byId("essays-page"), frame);
    return [];
  });
}
