// The tab for reading: a passage and a level in, and the handout of `zhupi gloss` out.
import { askOne, Problem, upload } from "./api.js";
import { button, byId, download, element, fill, isComposing } from "./dom.js";
import { EncodingChoice } from "./encodings.js";
import { offerExamples, withExample } from "./examples.js";
import { hardWords } from "./hard-words.js";
import { label, language, onLanguage } from "./language.js";
import { offerPicking } from "./picker.js";
import { preview } from "./preview.js";
import { Status } from "./status.js";

const status = new Status(byId("reading-status"));
const encodings = new EncodingChoice(byId("reading-encodings"), makeHandout);
const [field, level, standard] = ["passage", "level", "standard"].map(byId);
// Picked files stand in for the typed passage, which stays as it is.
let files = [];
let drawResult = () => {};
let hasHandout = false;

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
  for (const input of [field, byId("known")]) input.addEventListener("input", () => hasHandout && status.say("outdated"));
  for (const select of [level, standard, byId("variety")]) {
    select.onchange = () => {
      fitLevels();
      if (hasHandout) makeHandout();
    };
  }
  byId("rate").onclick = rate;
  byId("reading-unpick").onclick = () => {
    choose([]);
    field.focus();
  };
  onLanguage(() => drawResult());
  fitLevels();
}

// HSK 2.0 ends at level 6.
function fitLevels() {
  const advanced = level.querySelector("[value='7']");
  advanced.disabled = standard.value === "2.0";
  if (advanced.disabled && advanced.selected) level.value = "6";
}

function choose(picked) {
  files = picked;
  encodings.clear();
  field.hidden = byId("rate").disabled = files.length > 0;
  byId("reading-picked").hidden = !files.length;
  fill(byId("reading-names"), files.map(({ path }) => element("li", {}, path)));
}

function makeHandout() {
  if (!files.length && !field.value.trim()) return status.warn("empty");
  status.run(["preparing"], async (job) => {
    const isTyped = !files.length;
    const sent = isTyped ? [{ path: `${label("passageName")}.txt`, file: new Blob(["\ufeff", field.value]) }] : files;
    const fields = { level: level.value, standard: standard.value, variety: byId("variety").value, known: byId("known").value };
    const { blob, passages, failures } = await upload("gloss", sent, fields, job);
    if (isTyped && failures.length) throw new Problem(...typedProblem(failures[0]));
    await encodings.offer(sent, failures, job);
    const frame = blob && preview(await blob.text(), label("handout"));
    job.signal.throwIfAborted();
    const newWords = passages.reduce((sum, passage) => sum + passage.new_words, 0);
    const summary = !blob ? ["noHandout"] : passages.length > 1 ? ["handouts", passages.length, newWords]
      : ["handoutMade", newWords, Math.floor(100 * passages[0].coverage + 1e-9)];
    const saveAs = (format) => () => status.run(["preparing"], async (job) => {
      const made = format === "html" ? { blob } : await upload("gloss", sent, { ...fields, format }, job);
      download(`${passages.length > 1 ? label("handout") : passages[0].name}.${format}`, made.blob);
      return summary;
    });
    const troubles = [...failures, ...passages.flatMap(({ caveats }) => caveats)];
    hasHandout = Boolean(blob);
    fill(byId("reading-page"), frame);
    drawResult = () => fill(byId("reading-result"),
      troubles.map(({ file, reason }) => element("p.caveat", {}, label("named", file, reason[language()]))),
      blob && element("div.actions", {},
        button(".primary", label("print"), () => frame.contentWindow.print()),
        ["docx", "csv", "html"].map((format) => button("", label(`download_${format}`), saveAs(format)))));
    drawResult();
    return summary;
  });
}

// The server's reasons speak of a file, and a typed passage is none.
function typedProblem({ code }) {
  return [{ no_chinese: "noChinese", language: "japanese", too_long: "tooLarge", no_rater: "absent" }[code] ?? "failed"];
}

function rate() {
  if (!field.value.trim()) return status.warn("empty");
  status.run(["working"], async (job) => {
    const rating = await askOne("complexity", { text: field.value }, { variety: byId("variety").value }, job);
    job.signal.throwIfAborted();
    hasHandout = false;
    fill(byId("reading-page"));
    drawResult = () => fill(byId("reading-result"), hardWords(rating));
    drawResult();
    return rating.words.length ? ["wordCount", [rating.variety], rating.summary.words] : ["noChinese"];
  });
}
