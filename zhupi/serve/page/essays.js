// The tab for a class's essays: files in, and what `zhupi review` writes out.
import { upload } from "./api.js";
import { button, byId, download, element, fill } from "./dom.js";
import { EncodingChoice } from "./encodings.js";
import { label, language, onLanguage } from "./language.js";
import { offerPicking } from "./picker.js";
import { preview } from "./preview.js";
import { Status } from "./status.js";
import { isCleared } from "./store.js";
import { membersOf } from "./zip.js";

const SUMMARY = "summary.html";
const status = new Status(byId("essays-status"));
const encodings = new EncodingChoice(byId("essays-encodings"), run);
let files = [];
// The last review: its archive, its members, the page on show, and whether it was downloaded.
let review = null;

export function startEssays() {
  offerPicking("essays", (picked) => {
    if (!picked.length) return status.warn("noFiles");
    if (hasUnsavedWork() && !confirm(label("replaceReview"))) return;
    files = picked;
    encodings.clear();
    run();
  });
  byId("essays-again").onclick = run;
  byId("essays-options").oninput = () => (byId("essays-again").hidden = !files.length);
  onLanguage(drawButtons);
  // Students' essays are not kept in the browser, so a reload would lose the review.
  addEventListener("beforeunload", (event) => hasUnsavedWork() && !isCleared && event.preventDefault());
}

function hasUnsavedWork() {
  return status.isRunning || review?.isSaved === false;
}

function run() {
  byId("essays-again").hidden = true;
  status.run(["sending", files.length], async (job) => {
    const fields = {
      language: byId("essays-language").value || language(),
      protect: byId("essays-names").value,
      textbook_rules: byId("essays-rules").checked,
    };
    const { blob, name, essays, suggestions, failures } = await upload("review", files, fields, job);
    await encodings.offer(files, failures, job);
    const members = await membersOf(blob);
    job.signal.throwIfAborted();
    review = { blob, name, members, isSaved: !essays.length, isSingle: essays.length === 1 };
    await show(essays.length === 1 && !failures.length && !essays[0].caveats.length ? `essays/${essays[0].name}.html` : SUMMARY);
    return [failures.length ? "reviewedSome" : "reviewed", essays.length, suggestions, failures.length];
  });
}

async function show(path) {
  const html = await (await review.members.get(path)()).text();
  review.path = path;
  review.frame = preview(html, label(path === SUMMARY ? "classSummary" : "markedEssay"), follow);
  fill(byId("essays-page"), review.frame);
  byId("essays").classList.add("done");
  drawButtons();
}

async function follow(path) {
  if (!path.endsWith(".html")) return save(path);
  await show(path);
  byId("essays-buttons").scrollIntoView({ block: "nearest" });
  byId("essays-buttons").firstChild.focus();
}

async function save(path) {
  review.isSaved ||= review.isSingle;
  download(path.split("/").at(-1), await review.members.get(path)());
}

function drawButtons() {
  if (!review) return;
  const isEssay = review.path !== SUMMARY;
  const saveAll = () => {
    review.isSaved = true;
    download(review.name, review.blob);
  };
  fill(byId("essays-buttons"),
    button(".primary", label("downloadAll"), saveAll),
    isEssay && button("", label("downloadWord"), () => save(review.path.replace(/html$/, "docx"))),
    button("", label("print"), () => review.frame.contentWindow.print()),
    isEssay && element("span.spacer"),
    isEssay && button(".quiet", label("classSummary"), () => follow(SUMMARY)));
}
