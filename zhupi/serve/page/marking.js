// One student's essay in the editor. The text stays as it was written, and the teacher decides the marks on it.
import { clashes, decide, inOrder, marked, marksOf, onChange, redo, setStates, undecided, undo, update } from "./classroom.js";
import { askCorrection, askRejecting, cleaned, startCorrecting } from "./correcting.js";
import { Deciding } from "./deciding.js";
import { button, byId, element, fill, onKeys } from "./dom.js";
import { handBack } from "./handing-back.js";
import { label, language, onLanguage } from "./language.js";
import { categoryOf, changeOf, reasonsOf, sourceOf } from "./note.js";
import { isTraditional, sentencesOf } from "./sentences.js";
import { openTab } from "./tabs.js";
import { toast } from "./toast.js";

const [panel, field, closing] = ["marking", "essay", "closing"].map(byId);
const deciding = new Deciding(panel, {
  accept: ({ source, look }) => look !== "remark" && setState(source, "accepted"),
  dismiss,
  describe,
  keys: (mark, { key, shiftKey }) =>
    (key.toLowerCase() === "e" ? edit : shiftKey && ["Delete", "Backspace"].includes(key) && alike(mark).length > 1 ? rejectAlike : null),
  isOpen: ({ look }) => look === "open",
  finish: () => byId("next-student").focus(),
});
// The essay on show, or null for the list of the class.
let essay = null;
let hasCaret = false;
let isLeaving = false;
let onShow;

// `owner` has `onShow()`, which is called when the view has changed, and `markAfresh(essay)`.
export function startMarking(owner) {
  onShow = owner.onShow;
  startCorrecting();
  const actions = {
    "to-class": () => openEssay(null),
    "previous-essay": () => turn(-1),
    "next-essay": () => turn(1),
    "next-student": () => turn(1),
    "to-decide": () => deciding.next(),
    "add-correction": () => write(""),
    "add-comment": comment,
    "marking-undo": () => undo(essay),
    "marking-redo": () => redo(essay),
    "accept-rest": () => setStates(undecided([essay]), "accepted"),
    "reject-rest": () => setStates(undecided([essay]), "rejected"),
    "students-page": () => handBack([essay]),
    afresh: () => owner.markAfresh(essay),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
  listenToText();
  onKeys(panel, actionFor);
  // What is typed in one go is one step for Undo.
  let step;
  closing.onfocus = () => (step = Math.random());
  closing.oninput = () => decide(essay, { closing: cleaned(closing.value) }, step);
  addEventListener("popstate", () => openTab("essays") && show());
  onChange(() => essay && (marked().includes(essay) ? draw() : show()));
  onLanguage(() => essay && draw());
  show();
}

// An essay is one entry in the browser's history, so Back leads to the class.
export function openEssay(chosen) {
  if (chosen) {
    history[essay ? "replaceState" : "pushState"]({ essay: chosen.id }, "");
    show();
  } else if (essay && !isLeaving) {
    // Going back takes a moment, and going back twice would leave the site.
    isLeaving = true;
    history.back();
  }
}

function turn(step) {
  openEssay(marked()[marked().indexOf(essay) + step]);
}

function show() {
  const before = essay;
  isLeaving = false;
  essay = marked().find(({ id }) => id === history.state?.essay) ?? null;
  panel.hidden = !essay;
  byId("class-view").hidden = Boolean(essay);
  deciding.close();
  onShow();
  if (!essay) return before && byId(`open-${before.id}`)?.focus();
  hasCaret = false;
  field.value = essay.marking.text;
  field.setSelectionRange(0, 0);
  field.parentElement.lang = isTraditional(field.value) ? "zh-Hant" : "zh-Hans";
  if (!essay.isRead) update(essay, { isRead: true });
  draw();
  scrollTo(0, 0);
  byId(marksOf(essay, "open").length ? "to-decide" : "next-student").focus({ preventScroll: true });
}

// The marks and the comments as the sheet draws them. A rejected mark gives way to what stands in its place.
function drawn() {
  const { marks, remarks } = essay.work;
  const standing = marks.filter(({ state }) => state !== "rejected");
  const seen = (source, look) => ({ replacement: "", ...source, original: essay.marking.text.slice(source.start, source.end), look, source });
  return inOrder([
    ...marks.filter((mark) => mark.state !== "rejected" || !standing.some((other) => clashes(mark, other))).map((mark) => seen(mark, mark.state)),
    ...remarks.map((remark) => seen(remark, "remark")),
  ]);
}

function draw() {
  const all = marked();
  const index = all.indexOf(essay);
  const open = marksOf(essay, "open").length;
  const marks = drawn();
  byId("essay-name").textContent = essay.name;
  byId("essay-position").textContent = `${index + 1} / ${all.length}`;
  byId("previous-essay").disabled = !index;
  byId("next-essay").disabled = index === all.length - 1;
  byId("next-student").textContent = label(index === all.length - 1 ? "backToClass" : "nextStudent");
  byId("from-word").hidden = !essay.wordFile;
  fill(byId("essay-troubles"), essay.marking.troubles.map(({ reason }) => element("p.caveat", {}, reason[language()])));
  Object.assign(byId("to-decide"), { hidden: !open, textContent: label("toDecide", open) });
  byId("essay-counts").textContent = label("corrections", marksOf(essay, "accepted").length);
  byId("marking-undo").ariaDisabled = !essay.past.length;
  byId("marking-redo").ariaDisabled = !essay.future.length;
  for (const id of ["accept-rest", "reject-rest"]) byId(id).disabled = !open;
  if (cleaned(closing.value) !== essay.work.closing) closing.value = essay.work.closing;
  fill(byId("remarks"), marks.filter(({ look }) => look === "remark").map((mark) =>
    element("li", {}, button("", [element("q", { lang: "zh" }, mark.original), mark.text], () => edit(mark)))));
  deciding.show(essay.marking.text, marks);
}

// The card that follows a decision must see it at once.
function change(changes) {
  decide(essay, changes);
  draw();
}

function setState(mark, state) {
  if (mark.state !== state) setStates([[essay, mark]], state);
  draw();
}

const without = (list, item) => list.filter((other) => other !== item);

function dismiss({ source, look, notes }) {
  if (look === "remark") change({ remarks: without(essay.work.remarks, source) });
  else if (notes) setState(source, "rejected");
  else change({ marks: without(essay.work.marks, source) });
}

function describe(mark, deciding) {
  const { look, notes, comment, text, author } = mark;
  const editing = (style, name) => button(style, label(name), deciding(edit));
  if (look === "remark" || !notes) {
    return {
      heading: [element("span.category", {}, label(look === "remark" ? "comment" : "ownCorrection")), element("span.faint", {}, author)],
      change: look !== "remark" && changeOf(mark),
      reasons: element("p.said", {}, text || comment || label("generalNote")),
      buttons: [editing(".primary", "change"), button("", label("takeAway"), deciding(dismiss))],
    };
  }
  const others = alike(mark).length;
  return {
    heading: [categoryOf(mark), look === "open" ? sourceOf(mark) : element("span.faint", {}, label(look))],
    change: changeOf(mark),
    reasons: comment ? element("p.said", {}, comment) : reasonsOf(mark),
    buttons: [
      button(".primary", label(look === "accepted" ? "keep" : "accept"), deciding(({ source }) => setState(source, "accepted"))),
      look !== "rejected" && button("", label("reject"), deciding(dismiss)),
      editing(".quiet", "changeOrComment"),
      others > 1 && button(".quiet", label("rejectAlike", others), deciding(rejectAlike)),
    ],
  };
}

// This suggestion, and each undecided one in the class that makes the same change.
function alike({ source, original, replacement, notes }) {
  if (!notes) return [];
  const isSame = ([{ marking }, mark]) => mark !== source && mark.replacement === replacement && marking.text.slice(mark.start, mark.end) === original;
  return [[essay, source], ...undecided(marked()).filter(isSame)];
}

async function rejectAlike(mark) {
  const chosen = await askRejecting(alike(mark));
  if (!chosen?.length) return false;
  setStates(chosen, "rejected");
  draw();
  toast("rejectedAlike", chosen.length);
}

function edit({ source, look, original, replacement, comment, text }) {
  if (look === "remark") return correct(source, { replacement: original, comment: text, isComment: true }, source);
  return correct(source, { replacement, comment: comment ?? "" }, source);
}

// Asks what a span should be and what to say about it, in place of an `earlier` mark or comment if there is one.
// Returns false if the teacher leaves it as it is.
async function correct({ start, end }, proposed, earlier) {
  const edited = essay;
  const answer = await askCorrection(essay.marking.text, { start, end }, proposed);
  if (!answer || essay !== edited) return false;
  const { marks, remarks } = essay.work;
  const { replacement, comment } = answer;
  if (earlier?.replacement === replacement) {
    return change({ marks: [...without(marks, earlier), { ...earlier, comment, state: "accepted" }] });
  }
  const own = answer.span && { ...answer.span, comment, state: "accepted" };
  const gives = (mark) => mark === earlier || (own && clashes(mark, own));
  // A suggestion that gives way counts as rejected. The teacher's own correction just goes.
  const kept = marks.flatMap((mark) => (!gives(mark) ? [mark] : mark.notes ? [{ ...mark, state: "rejected" }] : []));
  const remark = !own && comment && { start, end, text: comment, author: earlier?.author ?? "" };
  change({ marks: own ? [...kept, own] : kept, remarks: [...without(remarks, earlier), ...(remark ? [remark] : [])] });
}

const selected = () => ({ start: field.selectionStart, end: field.selectionEnd });

// Proposes `typed` for a span, or else the span's own text.
function write(typed, span = selected(), isDeletion = false) {
  deciding.close();
  if (!hasCaret) return toast("selectFirst");
  correct(span, { replacement: typed || (isDeletion ? "" : field.value.slice(span.start, span.end)), comment: "", isTyped: Boolean(typed) });
}

// Without a selection, a comment is on the caret's sentence.
function comment() {
  deciding.close();
  if (!hasCaret) return toast("selectFirst");
  let { start, end } = selected();
  if (start === end) {
    const sentences = sentencesOf(field.value);
    const sentence = sentences.findLast((one) => one.start <= start) ?? sentences[0];
    [start, end] = [sentence.start, sentence.start + sentence.text.length];
  }
  correct({ start, end }, { replacement: field.value.slice(start, end), comment: "", isComment: true });
}

// Typing in the essay, or deleting from it, begins a correction there.
function listenToText() {
  let composedAt = null;
  // On a touch screen, selecting words should not bring up the keyboard.
  if (matchMedia("(pointer: coarse)").matches) field.inputMode = "none";
  field.onfocus = () => (hasCaret = true);
  field.addEventListener("compositionstart", () => (composedAt = selected()));
  field.addEventListener("compositionend", ({ data }) => {
    const span = composedAt;
    composedAt = null;
    restore(span);
    if (data) write(data, span);
  });
  field.oninput = () => composedAt || restore(selected());
  field.addEventListener("beforeinput", (event) => {
    if (composedAt) return;
    event.preventDefault();
    let { start, end } = selected();
    if (start === end && event.inputType.endsWith("Backward")) start -= [...field.value.slice(0, start)].at(-1)?.length ?? 0;
    if (start === end && event.inputType.endsWith("Forward")) end += [...field.value.slice(end)][0]?.length ?? 0;
    if (!/Drag|Drop|history/.test(event.inputType)) write(event.data ?? "", { start, end }, event.inputType.startsWith("delete"));
  });
}

function restore({ start, end }) {
  if (field.value === essay.marking.text) return;
  field.value = essay.marking.text;
  field.setSelectionRange(start, end);
}

function actionFor({ key, code, altKey, ctrlKey, metaKey, shiftKey, target }) {
  if (altKey && code === "KeyM") return comment;
  if (altKey && code === "KeyR") return () => closing.focus();
  if (altKey) return { ArrowDown: () => turn(1), ArrowUp: () => turn(-1) }[key];
  if (!ctrlKey && !metaKey) return null;
  if (key === "p") return () => handBack([essay]);
  if (target === closing) return key === "Enter" && (() => turn(1));
  return { z: () => (shiftKey ? redo : undo)(essay), y: () => redo(essay) }[key.toLowerCase()];
}
