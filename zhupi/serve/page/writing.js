// The tab for writing. It joins the editor, the draft, the checker and the marks.
import { Checker } from "./checker.js";
import { Deciding } from "./deciding.js";
import { byId, fill, isComposing } from "./dom.js";
import { Draft } from "./draft.js";
import { offerExamples, withExample } from "./examples.js";
import { label, onLanguage } from "./language.js";
import { isFinished, isTraditional } from "./sentences.js";
import { copy, markedCopy, printout } from "./sharing.js";
import { Status } from "./status.js";
import { toast } from "./toast.js";
import { Words } from "./words.js";

// An unfinished sentence waits longer, since the model would take it for a wrong one.
const PAUSE_MS = { finished: 400, unfinished: 2000 };

const field = byId("draft");
const status = new Status(byId("writing-status"));
const checker = new Checker();
const draft = new Draft(changed);
const words = new Words(draft);
const deciding = new Deciding(field, { accept: (mark) => draft.accept([mark]), dismiss: (mark) => draft.dismiss(mark), keepWord });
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
  byId("writing").addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || isComposing(event)) return;
    const [undo, redo] = [() => draft.undo(), () => draft.redo()];
    const act = { z: event.shiftKey ? redo : undo, y: redo, enter: check }[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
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
