// The class, which is kept in the browser. Every change is saved, and every decision can be undone.
//
// An essay is `{id, name, path, file, isWaiting}`, and later has a `failure`, or else a `marking` from the server and the
// teacher's `work` on it: `{marks, remarks, closing}`. A mark's `state` is "open", "accepted" or "rejected".
import { offsetsIn } from "./dom.js";
import { overlaps } from "./spans.js";
import { loadEssays, onEssaySavedElsewhere, saveEssay } from "./store.js";

const UNDO_STEPS = 50;

export const essays = [];
const listeners = [];

export const marked = () => essays.filter(({ marking }) => marking);
export const marksOf = ({ work }, state) => work.marks.filter((mark) => mark.state === state);
export const isDone = (essay) => essay.isRead && !marksOf(essay, "open").length;

export function onChange(listener) {
  listeners.push(listener);
}

export async function openClass() {
  essays.push(...(await loadEssays()));
  onEssaySavedElsewhere((id, saved) => {
    const known = essays.find((essay) => essay.id === id);
    if (known && saved) Object.assign(known, saved);
    else if (known) essays.splice(essays.indexOf(known), 1);
    else if (saved) essays.push(saved);
    tell();
  });
}

// Listeners hear once of all that one action changes.
let isTelling = false;
function tell() {
  if (isTelling) return;
  isTelling = true;
  queueMicrotask(() => {
    isTelling = false;
    for (const listener of listeners) listener();
  });
}

export function update(essay, changes) {
  if (!essays.includes(essay)) return;
  saveEssay(essay.id, Object.assign(essay, changes));
  tell();
}

export function remove(essay) {
  essays.splice(essays.indexOf(essay), 1);
  saveEssay(essay.id, null);
  tell();
}

const stemOf = (path) => path.split("/").at(-1).replace(/(?<=.)\.[^.]*$/, "");
const folderOf = (path) => path.split("/").at(-2) ?? "";
const newId = (index = 0) => `${Date.now()}-${String(index).padStart(6, "0")}-${Math.random()}`;

// Files join the class. One takes the place of a file of its name that could not be read.
export function add(files) {
  for (const { path } of files) {
    const isSame = (other) => stemOf(other) === stemOf(path) && ["", folderOf(other)].includes(folderOf(path));
    const failed = essays.find((essay) => essay.failure && isSame(essay.path));
    if (failed) remove(failed);
  }
  const paths = [...essays, ...files].map(({ path }) => path);
  files.forEach((picked, index) => {
    const [stem, folder] = [stemOf(picked.path), folderOf(picked.path)];
    const isShared = folder && paths.some((other) => stemOf(other) === stem && folderOf(other) !== folder);
    essays.push({ ...picked, id: newId(index), name: freeName(isShared ? `${stem} (${folder})` : stem) });
    update(essays.at(-1), { isWaiting: true });
  });
}

function freeName(name) {
  let free = name;
  for (let number = 2; essays.some((essay) => essay.name.toLowerCase() === free.toLowerCase()); number++) free = `${name} (${number})`;
  return free;
}

// Takes the server's answer for a waiting essay, and returns the essay that has it now.
export function receive(essay, { marks, remarks, closing, ...marking }) {
  const offset = offsetsIn(marking.text);
  const placed = (span) => ({ ...span, start: offset(span.start), end: offset(span.end) });
  const work = {
    marks: marks.map(({ is_accepted: isAccepted, ...mark }) => ({ ...placed(mark), state: isAccepted ? "accepted" : "open" })),
    remarks: remarks.map(placed),
    closing,
  };
  const wordFile = marking.is_from_word ? essay.file : null;
  if (essay.marking?.text === marking.text) {
    // Marked again with other options: what the teacher has decided stays.
    const decided = essay.work.marks.filter(({ state }) => state !== "open");
    update(essay, { marking, isWaiting: false });
    decide(essay, { marks: [...decided, ...work.marks.filter((mark) => !decided.some((other) => clashes(mark, other)))] });
    return essay;
  }
  const earlier = earlierCopy(essay, marking);
  if (!earlier) {
    update(essay, { marking, work, past: [], future: [], wordFile, failure: null, isWaiting: false, isRead: Boolean(wordFile) });
    return essay;
  }
  remove(essay);
  if (wordFile) {
    update(earlier, { wordFile, isRead: true });
    decide(earlier, work);
  }
  return earlier;
}

// The same essay, dropped before. A browser or a teacher may have added to the name of its Word file.
function earlierCopy(essay, { text, is_from_word: isFromWord }) {
  const same = marked().filter((other) => other !== essay && other.marking.text === text && !essay.isAfresh);
  if (!isFromWord) return same.find(({ path }) => path === essay.path || path.endsWith(`/${essay.path}`));
  return same.filter(({ name }) => stemOf(essay.path).startsWith(name)).sort((a, b) => b.name.length - a.name.length)[0];
}

// Two insertions at one place clash too.
export function clashes(one, other) {
  return overlaps(one, other) || (one.start === other.start && one.end === other.end);
}

export const inOrder = (spans) => [...spans].sort((a, b) => a.start - b.start || a.end - b.end);

// Changes the work on an essay. Changes with the same `step` are undone as one, in whichever essays they are.
export function decide(essay, changes, step = newId()) {
  const work = { ...essay.work, ...changes };
  const past = essay.past.at(-1)?.step === step ? essay.past : [...essay.past.slice(1 - UNDO_STEPS), { work: essay.work, step }];
  update(essay, { work: { ...work, marks: inOrder(work.marks), remarks: inOrder(work.remarks) }, past, future: [] });
}

// Gives each of the `[essay, mark]` pairs this state, in one step.
export function setStates(pairs, state) {
  const step = newId();
  const chosen = new Set(pairs.map(([, mark]) => mark));
  for (const essay of new Set(pairs.map(([essay]) => essay))) {
    decide(essay, { marks: essay.work.marks.map((mark) => (chosen.has(mark) ? { ...mark, state } : mark)) }, step);
  }
}

export const undecided = (some) => some.flatMap((essay) => marksOf(essay, "open").map((mark) => [essay, mark]));
export const undo = (essay) => travel(essay, "past", "future");
export const redo = (essay) => travel(essay, "future", "past");

function travel(essay, from, to) {
  const step = essay[from].at(-1)?.step;
  for (const one of step ? marked().filter((one) => one[from].at(-1)?.step === step) : []) {
    update(one, { work: one[from].at(-1).work, [from]: one[from].slice(0, -1), [to]: [...one[to], { work: one.work, step }] });
  }
}

// An essay as the server takes it, whose offsets count code points. For a student, it has only the accepted marks.
export function markingOf(essay, isForStudent) {
  const { marking, work, name } = essay;
  const points = [0];
  for (const character of marking.text) points.push(...Array(character.length).fill(points.at(-1) + 1));
  const placed = (span) => ({ ...span, start: points[span.start], end: points[span.end] });
  const marks = work.marks.filter(({ state }) => state === "accepted" || (state === "open" && !isForStudent));
  return {
    ...marking,
    name,
    marks: marks.map(({ notes, state, ...mark }) => ({ ...placed(mark), is_accepted: state === "accepted" })),
    remarks: work.remarks.map(placed),
    closing: work.closing,
    is_decided: isForStudent || Boolean(isDone(essay)),
  };
}
