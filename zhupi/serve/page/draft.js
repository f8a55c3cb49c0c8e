// The writer's work: the text, the dismissed suggestions and the personal words. Every change is saved, and can be undone.
import { carried, changeBetween, narrowed } from "./spans.js";
import { load, onSavedElsewhere, save } from "./store.js";

const EMPTY = { text: "", dismissed: [], words: [] };
const UNDO_STEPS = 200;
const LOOSE_DISMISSALS = 500;
const PAUSE_MS = 1000;
const NEIGHBOURS = 3;

export class Draft {
  #state = { ...EMPTY, ...load("draft", {}) };
  #past = [];
  #future = [];
  #typedAt = 0;
  #onChange;

  // `onChange(change)` is told which stretch of the text changed, or null if only the choices did.
  constructor(onChange) {
    this.#onChange = onChange;
    if (this.#state.cleared) this.#past = [{ ...this.#state, ...this.#state.cleared, cleared: null }];
    onSavedElsewhere("draft", () => {
      this.#remember();
      this.#become({ ...EMPTY, ...load("draft", {}) });
    });
  }

  get text() { return this.#state.text; }
  get words() { return this.#state.words; }
  get hasDismissals() { return this.#state.dismissed.length > 0; }
  get canUndo() { return this.#past.length > 0; }
  get canRedo() { return this.#future.length > 0; }

  // A run of keys is undone as one step. So is a composition, however long it takes.
  type(text, caret, continues) {
    if (!continues && Date.now() - this.#typedAt > PAUSE_MS) this.#remember();
    this.#typedAt = Date.now();
    this.#write(text, caret);
  }

  // Ends a run of keys.
  pause() {
    this.#typedAt = 0;
  }

  replace(text) {
    if (text === this.text) return;
    this.#remember();
    this.#write(text);
  }

  // Starts anew, keeping the personal words. Until there is a new text, Undo brings the old one back, even after a reload.
  clear() {
    const { text, dismissed } = this.#state;
    this.#choose({ text: "", dismissed: [], cleared: { text, dismissed } });
  }

  accept(marks) {
    this.#remember();
    let state = { ...this.#state, dismissed: this.#settled() };
    // Where a character is doubled, the two texts alone do not show which copy changed.
    let caret = 0;
    for (const { start, end, replacement } of marks.map(narrowed).reverse()) {
      caret = (caret || end) + replacement.length - (end - start);
      const change = { start, end, shift: replacement.length - (end - start) };
      state = { ...state, text: state.text.slice(0, start) + replacement + state.text.slice(end), dismissed: carry(state.dismissed, change) };
    }
    this.#commit(state, caret);
  }

  dismiss(mark) {
    const edit = narrowed(mark);
    this.#choose({ dismissed: [...this.#state.dismissed, { ...edit, ...this.#around(edit) }] });
  }

  restoreDismissed() {
    this.#choose({ dismissed: [] });
  }

  setWords(words) {
    this.#choose({ words: [...new Set(words)] });
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  // The marks that the writer has not turned down.
  wanted(marks) {
    return marks.filter((mark) => {
      const edit = narrowed(mark);
      return !this.#state.dismissed.some((one) => this.#matches(one, edit)) && !this.words.some((word) => this.#breaks(word, edit));
    });
  }

  // A dismissal follows its place in the text. One whose text was cut or retyped is known by its neighbours.
  #matches(dismissal, edit) {
    if (dismissal.original !== edit.original || dismissal.replacement !== edit.replacement) return false;
    if (!dismissal.isLoose) return dismissal.start === edit.start;
    const { before, after } = this.#around(edit);
    return before === dismissal.before && after === dismissal.after;
  }

  // The neighbours within the clause, which stay the same when a sentence is moved.
  #around({ start, end }) {
    const [before, after] = [this.text.slice(Math.max(start - NEIGHBOURS, 0), start), this.text.slice(end, end + NEIGHBOURS)];
    return { before: before.match(/\p{L}*$/u)[0], after: after.match(/^\p{L}*/u)[0] };
  }

  // The dismissals before a change. Each knows its neighbours as they are now, and a loose one that has found its text
  // again follows that from now on.
  #settled() {
    const found = this.#state.dismissed.flatMap((one) => (one.isLoose ? [one, ...this.#placesOf(one)] : [{ ...one, ...this.#around(one) }]));
    const key = ({ isLoose, start, original, replacement, before, after }) => JSON.stringify([isLoose || start, original, replacement, before, after]);
    return [...new Map(found.map((one) => [key(one), one])).values()];
  }

  #placesOf(loose) {
    const sought = loose.before + loose.original + loose.after;
    const places = [];
    for (let at = -1; sought && (at = this.text.indexOf(sought, at + 1)) >= 0; ) {
      const start = at + loose.before.length;
      places.push({ ...loose, start, end: start + loose.original.length, isLoose: false });
    }
    return places.filter((place) => this.#matches(loose, place));
  }

  // A word that an edit only moves is not harmed.
  #breaks(word, { start, end, original, replacement }) {
    const [before, after] = [this.text.slice(Math.max(start - word.length + 1, 0), start), this.text.slice(end, end + word.length - 1)];
    const count = (middle) => (before + middle + after).split(word).length;
    return count(replacement) < count(original);
  }

  #write(text, caret) {
    const dismissed = carry(this.#settled(), changeBetween(this.text, text, caret));
    this.#commit({ ...this.#state, text, dismissed, cleared: null }, caret);
  }

  #choose(changes) {
    this.#remember();
    this.#commit({ ...this.#state, ...changes });
  }

  #remember() {
    this.#past = [...this.#past.slice(1 - UNDO_STEPS), this.#state];
    this.#future = [];
    this.pause();
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.#state);
    this.pause();
    this.#commit(from.pop());
  }

  #commit(state, caret) {
    save("draft", state);
    this.#become(state, caret);
  }

  #become(state, caret) {
    const before = this.text;
    this.#state = state;
    this.#onChange(before === state.text ? null : changeBetween(before, state.text, caret));
  }
}

function carry(dismissed, change) {
  const moved = dismissed.map((one) => (one.isLoose ? one : (carried(one, change) ?? { ...one, isLoose: true })));
  return [...moved.filter(({ isLoose }) => isLoose).slice(-LOOSE_DISMISSALS), ...moved.filter(({ isLoose }) => !isLoose)];
}
