// Going from mark to mark and deciding them, by mouse, keyboard or touch.
import { Card } from "./card.js";
import { onKeys } from "./dom.js";
import { onLanguage } from "./language.js";
import { Sheet } from "./sheet.js";
import { toast } from "./toast.js";

// A second tap this soon after a decision, and this near, was meant for the card.
const ECHO = { ms: 2000, pixels: 24 };
// A Mac's key called Delete is others' Backspace.
const DELETE_KEYS = /Mac/.test(navigator.platform) ? ["Delete", "Backspace"] : ["Delete"];

export class Deciding {
  // The marks that are shown.
  marks = [];
  #choices;
  #field;
  #sheet;
  #card;
  // While the user goes through the marks in turn, each decision opens the next.
  #isTouring = false;
  // The press that came last, or null if a key did.
  #pressed = null;
  #decidedAt = null;
  // After a decision by keyboard, one more Enter or Delete must not reach the text.
  #isResting = false;

  // `panel` holds the editor. In `choices`, `accept`, `dismiss` and whatever `keys(mark, event)` returns are decisions: each
  // gets a mark, and may resolve to false if nothing came of it. `describe(mark, deciding)` returns the card's content, in
  // which `deciding(decision)` is a button's action. `isOpen(mark)` says whether a mark waits, and `finish()` follows the last.
  constructor(panel, choices) {
    this.#choices = { isOpen: () => true, keys: () => null, ...choices };
    this.#field = panel.querySelector(".sheet textarea");
    this.#sheet = new Sheet(panel.querySelector(".inks"), () => this.#placeCard());
    this.#card = new Card(panel.querySelector(".card"), {
      step: (mark, step) => this.#open(this.#beside(mark, step), true),
      leave: (mark) => this.#leave(mark.end),
    });
    this.#listenToPointer(panel.querySelector(".inks"));
    onKeys(panel, (event) => this.#actionFor(event));
    onLanguage(() => {
      this.#card.close();
      this.#sheet.reset();
    });
  }

  show(text, marks) {
    const focused = this.#sheet.markOf(document.activeElement);
    this.marks = marks;
    this.#sheet.draw(text, marks);
    this.#placeCard();
    if (focused && document.activeElement === document.body) this.#focusInk(this.#from(focused.start));
  }

  close() {
    if (this.#card.hasFocus) this.#field.parentElement.focus({ preventScroll: true });
    this.#card.close();
  }

  // Opens the first waiting mark after the open one, or after the caret. If none waits, any will do.
  next(step = 1) {
    const open = this.#card.mark;
    const waiting = this.marks.filter(this.#choices.isOpen);
    const marks = waiting.length ? this.marks.filter((mark) => mark === open || this.#choices.isOpen(mark)) : this.marks;
    const here = this.#from(this.#field.selectionStart, marks);
    if (here) this.#open(open || step < 0 ? this.#beside(open ?? here, step, marks) : here, true);
  }

  #from(offset, marks = this.marks) {
    return marks.find(({ end }) => end >= offset) ?? marks[0];
  }

  #beside(mark, step, marks = this.marks) {
    return marks.at((marks.indexOf(mark) + step) % marks.length);
  }

  #open(mark, isTouring, takesFocus = true) {
    this.#isTouring = isTouring;
    const content = this.#choices.describe(mark, (decision) => () => this.#decide(decision));
    this.#card.open(mark, content, this.#sheet.nodeOf(mark), this.marks, takesFocus);
  }

  #placeCard() {
    const open = this.#card.mark;
    if (!open) return;
    const same = this.marks.find((mark) => ["start", "original", "replacement", "look", "text"].every((name) => mark[name] === open[name]));
    if (same) this.#card.follow(same, this.#sheet.nodeOf(same), this.marks);
    else this.close();
  }

  async #decide(decision) {
    const { mark } = this.#card;
    this.#decidedAt = this.#pressed;
    this.close();
    const before = this.#field.value;
    let outcome = decision(mark);
    if (outcome instanceof Promise) outcome = await outcome;
    if (document.querySelector("dialog[open]")) return;
    const waiting = this.marks.filter(this.#choices.isOpen);
    if (outcome === false && this.marks.includes(mark)) return this.#open(mark, this.#isTouring);
    if (this.#isTouring && waiting.length) return this.#open(this.#from(mark.start + 1, waiting), true);
    if (this.#isTouring && this.#choices.finish) return this.#choices.finish();
    this.#leave(mark.end + this.#field.value.length - before.length);
    this.#isResting = !this.#pressed;
  }

  #leave(caret) {
    this.close();
    this.#field.setSelectionRange(caret, caret);
    // On a touch screen, the focus would bring up the keyboard.
    if (!matchMedia("(pointer: coarse)").matches) this.#field.focus({ preventScroll: true });
  }

  #focusInk(mark) {
    this.#sheet.nodeOf(mark)?.firstChild.focus();
  }

  #listenToPointer(inks) {
    inks.onclick = ({ target, detail: clicks }) => this.#open(this.#sheet.markOf(target), clicks === 0);
    this.#field.onclick = ({ clientX, clientY }) => {
      const mark = this.#field.selectionStart === this.#field.selectionEnd && this.#sheet.markAt(clientX, clientY);
      if (mark) this.#open(mark, false, false);
    };
    this.#field.onmousemove = ({ clientX, clientY }) => {
      this.#field.style.cursor = this.#sheet.markAt(clientX, clientY) ? "pointer" : "";
    };
    document.addEventListener("click", (event) => {
      // The path holds the card even if the click replaced the button in it.
      if (!event.composedPath().some((node) => node.matches?.(".card, .mark, .next, .sheet, dialog"))) this.#card.close();
    });
    document.addEventListener("pointerdown", (event) => {
      this.#pressed = event;
      this.#isResting = false;
      if (this.#isEcho(event) || event.target.closest(".card")) return;
      // After a press elsewhere, one on the same spot is meant.
      this.#decidedAt = null;
      if (event.target === this.#field) this.#card.close();
    }, true);
    for (const type of ["mousedown", "click"]) {
      document.addEventListener(type, (event) => {
        if (!this.#isEcho(event)) return;
        event.preventDefault();
        event.stopPropagation();
      }, true);
    }
    this.#field.addEventListener("input", () => (this.#isResting = false));
    document.addEventListener("keydown", () => (this.#pressed = null), true);
  }

  // A card that has closed leaves something else under the finger, such as Accept all.
  #isEcho({ target, timeStamp, clientX, clientY }) {
    const first = this.#decidedAt;
    if (!first || !this.#pressed || target.closest(".card")) return false;
    return timeStamp - first.timeStamp < ECHO.ms && Math.hypot(clientX - first.clientX, clientY - first.clientY) < ECHO.pixels;
  }

  #actionFor(event) {
    const { key, altKey, shiftKey, target } = event;
    const step = altKey ? null : { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
    const focused = this.#sheet.markOf(target);
    const wasResting = this.#isResting;
    this.#isResting &&= ["Enter", "Delete", "Backspace"].includes(key) && !altKey && !event.ctrlKey && !event.metaKey;
    if (key === "F8" || (key === "Enter" && altKey)) return () => this.next(shiftKey ? -1 : 1);
    if (focused && step) return () => this.#focusInk(this.#beside(focused, step));
    if (focused && key === "Escape") return () => this.#leave(focused.end);
    if (altKey || event.ctrlKey || event.metaKey) return null;
    if (this.#card.hasFocus) return this.#actionOnCard(event);
    if (target !== this.#field) return null;
    if (this.#card.mark) return this.#actionBesideCard(key);
    if (wasResting && this.#isResting) return () => toast("nothingOpen");
    // The marks are one stop for the Tab key, however many there are.
    if (key === "Tab" && !shiftKey && this.marks.length) return () => this.#focusInk(this.#from(this.#field.selectionStart));
    return null;
  }

  #actionOnCard(event) {
    const { mark } = this.#card;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const decision = this.#choices.keys(mark, event) ?? (["Delete", "Backspace"].includes(event.key) && this.#choices.dismiss);
    if (decision) return () => this.#decide(decision);
    if (step) return () => this.#open(this.#beside(mark, step), true);
    return event.key === "Escape" && (() => this.#leave(mark.end));
  }

  // A click on a marked word opens its card, and leaves the caret in the text.
  #actionBesideCard(key) {
    if (key === "Enter") return () => this.#decide(this.#choices.accept);
    if (DELETE_KEYS.includes(key)) return () => this.#decide(this.#choices.dismiss);
    if (/^(Escape|Arrow|Home|End|Page)/.test(key)) this.close();
    return null;
  }
}
