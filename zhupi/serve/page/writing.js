// The tab for writing. It joins the editor, the draft, the checker and the marks.
import { Checker } from "./checker.js";
import { Deciding } from "./deciding.js";
import { button, byId, fill, onKeys } from "./dom.js";
import { Draft } from "./draft.js";
import { offerExamples, withExample } from "./examples.js";
import { label, onLanguage } from "./language.js";
import { categoryOf, changeOf, reasonsOf, sourceOf } from "./note.js";
import { isFinished, isTraditional } from "./sentences.js";
import { copy, markedCopy, printout } from "./sharing.js";
import { Status } from "./status.js";
import { toast } from "./toast.js";
import { Words } from "./words.js";

// An unfinished sentence waits longer, since the model would take it for a wrong one.
const PAUSE_MS = { finished: 400, unfinished: 2000 };
const WORD_CATEGORIES = ["same_sound", "similar_shape", "word_choice", "other"];

const field = byId("draft");
const status = new Status(byId("writing-status"));
const checker = new Checker();
const draft = new Draft(changed);
const words = new Words(draft);
const accept = (mark) => draft.accept([mark]);
const dismiss = (mark) => draft.dismiss(mark);
const deciding = new Deciding(byId("writing"), { accept, dismiss, describe });
let timer;
let isTyping = false;
let isInComposition = false;

export function startWriting() {
  field.value = draft.text;
  field.setSelectionRange(0, 0);
  checker.follow(draft.text, null);
  listenToEditor();
  listenToButtons();
  onLanguage(draw);
  const preparePrint = () => fill(byId("printout"), printout(draft.text, deciding.marks));
  addEventListener("beforeprint", preparePrint);
  matchMedia("print").addEventListener("change", preparePrint);
  draw();
  checkSoon();
}

function changed(change) {
  if (change) {
    if (field.value !== draft.text) {
      field.value = draft.text;
      field.setSelectionRange(change.end + change.shift, change.end + change.shift);
    }
    deciding.close();
    checker.follow(draft.text, change);
  }
  draw();
  if (change) checkSoon();
  else if (!status.isRunning && !checker.unchecked.length) status.say(...verdict());
}

function draw() {
  byId("sheet").lang = isTraditional(draft.text) ? "zh-Hant" : "zh-Hans";
  deciding.show(draft.text, draft.wanted(checker.marks));
  const count = deciding.marks.length;
  Object.assign(byId("next"), { hidden: !count, textContent: label("suggestions", count) });
  byId("characters").textContent = label("characters", draft.text.match(/\p{Script=Han}/gu)?.length ?? 0);
  byId("check").hidden = byId("live").checked;
  byId("undo").ariaDisabled = !draft.canUndo;
  byId("redo").ariaDisabled = !draft.canRedo;
  for (const id of ["copy", "print", "clear"]) byId(id).disabled = !draft.text;
  for (const id of ["copy-marks", "accept-all"]) byId(id).disabled = !count;
  words.draw();
  drawSkipped();
}

function drawSkipped() {
  const { skipped } = checker;
  byId("skipped").hidden = !skipped.length;
  if (!skipped.length) return;
  const { text, language } = skipped[0];
  const beginning = text.replace(/(?<=^[^]{10})[^]{2,}/u, "…");
  byId("skipped").textContent = label("skipped", skipped.length, beginning, [`skipped${language}`]);
}

// What the status line says while no check is running.
function verdict() {
  if (checker.isEmpty) return draft.text.trim() ? ["noChinese"] : [];
  if (checker.unchecked.length) return byId("live").checked ? ["checkingSoon"] : ["unchecked"];
  if (deciding.marks.length) return ["clickAMark"];
  if (checker.skipped.length) return ["unchecked"];
  return checker.marks.length ? ["allDecided"] : ["noEdits"];
}

function checkSoon() {
  clearTimeout(timer);
  const due = checker.unchecked;
  if (!status.isRunning || !due.length) status.say(...verdict());
  if (!due.length || isInComposition || !byId("live").checked) return;
  const isWhole = due.some(({ text }) => isFinished(text));
  isTyping = document.activeElement === field;
  timer = setTimeout(() => {
    isTyping = false;
    if (!status.isRunning) check();
  }, isTyping ? PAUSE_MS[isWhole ? "finished" : "unfinished"] : 0);
}

function check() {
  clearTimeout(timer);
  isTyping = false;
  status.run(["checking"], async (job) => {
    const rejected = new Map();
    const due = () => checker.unchecked.filter(({ sent }) => !rejected.has(sent));
    // Typing ends the round. The next one starts when the writer pauses.
    while (due().length && !isTyping && !isInComposition) {
      const options = { textbook_rules: byId("rules").checked };
      for (const [sent, problem] of await checker.checkSome(due(), options, job)) rejected.set(sent, problem);
      draw();
      if (due().length) job.report(["checking"], checker.shareChecked);
    }
    if (rejected.size) throw [...rejected.values()][0];
    return verdict();
  });
}

function describe(mark, deciding) {
  const buttons = [
    button(".primary", label("accept"), deciding(accept)),
    button("", label("dismiss"), deciding(dismiss)),
    isAboutAWord(mark) && button(".quiet", label("keepWord"), deciding(keepWord)),
  ];
  return { heading: [categoryOf(mark), sourceOf(mark)], change: changeOf(mark), reasons: reasonsOf(mark), buttons };
}

// Only a mark on a word can be a wrongly marked name or term. One on 的 or on a comma cannot.
function isAboutAWord({ original, notes }) {
  return /\p{Script=Han}{2}/u.test(original) || (/\p{Script=Han}/u.test(original) && WORD_CATEGORIES.includes(notes.zh.edit.category));
}

// One character is no word: 的 on the list would hide every mark on 的. So the writer is asked which word is meant.
function keepWord({ notes: { zh: { edit, neighbours } } }) {
  if ([...edit.original].length < 2) return words.open(`${neighbours[0]}${edit.original}${neighbours[1]}`.replace(/\P{L}/gu, ""));
  draft.setWords([...draft.words, edit.original]);
  toast("wordAdded", edit.original);
}

function listenToEditor() {
  let continues = false;
  field.addEventListener("compositionstart", () => {
    isInComposition = true;
    draft.pause();
    clearTimeout(timer);
  });
  field.addEventListener("compositionend", () => {
    isInComposition = continues = false;
    checkSoon();
  });
  field.oninput = ({ inputType = "" }) => {
    const isOneStep = /Paste|Drop|Cut|Drag/.test(inputType);
    if (isOneStep) draft.pause();
    draft.type(field.value, field.selectionEnd, continues);
    if (isOneStep) draft.pause();
    continues = isInComposition;
  };
  // The browser's own history knows nothing of accepted or dismissed suggestions.
  field.addEventListener("beforeinput", (event) => {
    const travel = { historyUndo: "undo", historyRedo: "redo" }[event.inputType];
    if (!travel || isInComposition) return;
    event.preventDefault();
    draft[travel]();
  });
  onKeys(byId("writing"), ({ key, ctrlKey, metaKey, altKey, shiftKey }) => {
    const [undo, redo] = [() => draft.undo(), () => draft.redo()];
    return (ctrlKey || metaKey) && !altKey && { z: shiftKey ? redo : undo, y: redo, enter: check }[key.toLowerCase()];
  });
}

function listenToButtons() {
  const copying = (formats) => async () => toast((await copy(formats())) ? "copied" : "notCopied");
  const actions = {
    next: () => deciding.next(),
    check,
    undo: () => draft.undo(),
    redo: () => draft.redo(),
    "accept-all": () => draft.accept(deciding.marks),
    copy: copying(() => ({ "text/plain": draft.text })),
    "copy-marks": copying(() => markedCopy(draft.text, deciding.marks)),
    print: () => print(),
    clear: () => {
      draft.clear();
      toast("cleared");
    },
  };
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
  byId("rules").onchange = () => {
    checker.forget();
    status.say();
    checkSoon();
  };
  byId("live").onchange = () => {
    draw();
    checkSoon();
  };
  offerExamples("writing", (example) => {
    draft.replace(withExample("writing", draft.text, example));
    check();
  });
}
