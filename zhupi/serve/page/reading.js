// The tab for reading: a passage and a level in, and the handout of `zhupi gloss` out.
import { askOne, Problem, upload } from "./api.js";
import { button, byId, download, element, fill, isComposing } from "./dom.js";
import { EncodingChoice } from "./encodings.js";
import { Entries } from "./entries.js";
import { offerExamples, withExample } from "./examples.js";
import { hardWords } from "./hard-words.js";
import { label, language, onLanguage } from "./language.js";
import { offerPicking } from "./picker.js";
import { preview } from "./preview.js";
import { Status } from "./status.js";

// The title of a typed passage that has none, in the handout's language.
const UNTITLED = { en: "Reading", zh: "阅读材料" };
const status = new Status(byId("reading-status"));
const encodings = new EncodingChoice(byId("reading-encodings"), () => {
  picks += 1;
  makeHandout();
});
const [field, level, standard, variety] = ["passage", "level", "standard", "variety"].map(byId);
// Picked files stand in for the typed passage, which stays as it is.
let files = [];
let picks = 0;
// The handout or the rating on show: `inputs()` returned `madeFrom` when it was asked for, and `make()` asks again.
let shown = null;
// What was asked for last, which may still be on its way.
let asked = null;

export function startReading() {
  offerPicking("reading", (picked) => {
    if (!picked.length) return status.warn("noFiles");
    choose(picked);
    makeHandout();
  });
  offerExamples("reading", (example) => {
    field.value = withExample("reading", field.value, example);
    field.dispatchEvent(new Event("input"));
    choose([]);
    makeHandout();
  });
  byId("reading-form").onsubmit = (event) => {
    event.preventDefault();
    makeHandout();
  };
  field.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isComposing(event)) makeHandout();
  };
  for (const input of [field, byId("known")]) input.addEventListener("input", draw);
  for (const select of [level, standard, variety, byId("handout-language")]) select.onchange = follow;
  byId("reading-again").onclick = () => shown.make();
  byId("rate").onclick = rate;
  byId("reading-unpick").onclick = () => {
    choose([]);
    field.focus();
  };
  onLanguage(follow);
  fitLevels();
}

// A choice takes effect at once, also on a handout that is still being made.
function follow() {
  fitLevels();
  draw();
  if (asked && asked.madeFrom !== asked.inputs()) asked.make();
}

// A result that no longer matches the form says so, and cannot be printed or saved.
function draw() {
  const isOutdated = Boolean(shown) && shown.madeFrom !== shown.inputs();
  byId("reading").classList.toggle("outdated", isOutdated);
  byId("reading-outdated").hidden = !isOutdated;
  byId("reading-page").inert = isOutdated;
  shown?.draw(isOutdated);
}

// HSK 2.0 ends at level 6.
function fitLevels() {
  const advanced = level.querySelector("[value='7']");
  advanced.disabled = standard.value === "2.0";
  if (advanced.disabled && advanced.selected) level.value = "6";
}

function choose(picked) {
  files = picked;
  picks += 1;
  encodings.clear();
  field.hidden = byId("rate").disabled = files.length > 0;
  byId("reading-picked").hidden = !files.length;
  fill(byId("reading-names"), files.map(({ path }) => element("li", {}, path)));
  draw();
}

function handoutFields() {
  const chosen = { level: level.value, standard: standard.value, variety: variety.value, known: byId("known").value };
  return { ...chosen, language: byId("handout-language").value || language() };
}

function begin(make, describe) {
  const inputs = () => JSON.stringify([files.length ? picks : field.value, describe()]);
  asked = { make, inputs, madeFrom: inputs() };
  return asked;
}

function makeHandout() {
  if (!files.length && !field.value.trim()) return status.warn("empty");
  status.run(["preparing"], async (job) => {
    const request = begin(makeHandout, handoutFields);
    const fields = handoutFields();
    const isTyped = !files.length;
    const sent = isTyped ? [{ path: `${UNTITLED[fields.language]}.txt`, file: new Blob(["\ufeff", field.value]) }] : files;
    const report = ([step, ...counts], share) => job.report(step === "step_writing" ? ["choosingMeanings"] : [step, ...counts], share);
    const { blob, passages, failures } = await upload("gloss", sent, fields, { ...job, report });
    if (isTyped && failures.length) throw new Problem(...typedProblem(failures[0]));
    await encodings.offer(sent, failures, job);
    const frame = blob && preview(await blob.text(), label("handout"));
    job.signal.throwIfAborted();
    const entries = new Entries(passages.flatMap((passage) => passage.entries), () => status.isRunning || status.say(...summary()));
    const summary = () => summaryOf(passages, entries);
    const save = saver(sent, fields, entries, passages, summary);
    const troubles = [...failures, ...passages.flatMap(({ caveats }) => caveats)];
    frame?.addEventListener("load", () => entries.attach(frame.contentDocument));
    fill(byId("reading-page"), frame);
    let drawn;
    const drawHandout = (disabled) => {
      // Each key that is typed in the passage comes here.
      const state = `${disabled} ${language()}`;
      if (state === drawn) return;
      drawn = state;
      const action = (kind, name, act) => Object.assign(button(kind, label(name), act), { disabled });
      entries.draw();
      fill(byId("reading-result"),
        troubles.map(({ file, reason }) => element("p.caveat", {}, label("named", file, reason[language()]))),
        passages.some((passage) => passage.lacks_model) && element("p.caveat", {}, label("commonestMeanings")),
        blob && element("div.actions", {},
          action(".primary", "print", () => frame.contentWindow.print()),
          ["docx", "csv", "html"].map((format) => action("", `download_${format}`, () => save(format)))),
        blob && element("p.faint", {}, label("entriesHint")));
    };
    shown = { ...request, draw: drawHandout };
    draw();
    return summary();
  });
}

function summaryOf(passages, entries) {
  if (!passages.length) return ["noHandout"];
  const all = passages.flatMap((passage) => passage.entries);
  const newWords = all.filter(({ key, is_name }) => !is_name && !entries.isRemoved(key)).length;
  if (passages.length > 1) return ["handouts", passages.length, newWords];
  return ["handoutMade", newWords, Math.floor(100 * passages[0].coverage + 1e-9)];
}

// Returns the function that downloads the handout. A second click restarts the job, so the formats wait in a set.
function saver(sent, fields, entries, passages, summary) {
  const waiting = new Set();
  return (wanted) => {
    if (!status.isRunning) waiting.clear();
    waiting.add(wanted);
    status.run(["preparing"], async (job) => {
      for (const format of waiting) {
        const { blob } = await upload("gloss", sent, { ...fields, format, changes: entries.field }, job);
        job.signal.throwIfAborted();
        download(`${passages.length > 1 ? label("handout") : passages[0].name}.${format}`, blob);
        waiting.delete(format);
      }
      return summary();
    });
  };
}

// The server's reasons speak of a file, and a typed passage is none.
function typedProblem({ code }) {
  return [{ no_chinese: "noChinese", language: "japanese", too_long: "tooLarge", no_rater: "absent" }[code] ?? "failed"];
}

function rate() {
  if (files.length) return makeHandout();
  if (!field.value.trim()) return status.warn("empty");
  status.run(["working"], async (job) => {
    const request = begin(rate, () => variety.value);
    const rating = await askOne("complexity", { text: field.value }, { variety: variety.value }, job);
    job.signal.throwIfAborted();
    fill(byId("reading-page"));
    shown = { ...request, draw: () => fill(byId("reading-result"), hardWords(rating)) };
    draw();
    return rating.words.length ? ["wordCount", [rating.variety], rating.summary.words] : ["noChinese"];
  });
}
