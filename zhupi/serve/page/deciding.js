// Going from mark to mark and deciding them, by mouse, keyboard or touch.
import { Card } from "./card.js";
import { byId, isComposing } from "./dom.js";
import { onLanguage } from "./language.js";
import { Sheet } from "./sheet.js";

export class Deciding {
  // The marks that are shown.
  marks = [];
  #field;
  #sheet = new Sheet(byId("ink"), () => this.#placeCard());
  #card;
  // While the writer goes through the marks in turn, each decision opens the next.
  #isTouring = false;

  // `choices` has `accept`, `dismiss` and `keepWord`. Each gets a mark, and changes the draft.
  constructor(field, choices) {
    this.#field = field;
    const decide = (name) => (mark) => this.#decide(mark, choices[name]);
    this.#card = new Card(byId("card"), {
      accept: decide("accept"),
      dismiss: decide("dismiss"),
      keepWord: decide("keepWord"),
      step: (mark, step) => this.#open(this.#beside(mark, step), true),
      leave: (mark) => this.#leave(mark.end),
    });
    this.#listenToPointer();
    this.#listenToKeys();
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
    if (this.#card.hasFocus) byId("sheet").focus({ preventScroll: true });
    this.#card.close();
  }

  // Opens the first mark after the open one, or after the caret.
  next(step = 1) {
    const [open, here] = [this.#card.mark, this.#from(this.#field.selectionStart)];
    if (here) this.#open(open ? this.#beside(open, step) : step > 0 ? here : this.#beside(here, step), true);
  }

  #from(offset) {
    return this.marks.find(({ end }) => end >= offset) ?? this.marks[0];
  }

  #beside(mark, step) {
    return this.marks.at((this.marks.indexOf(mark) + step) % this.marks.length);
  }

  #open(mark, isTouring, takesFocus = true) {
    this.#isTouring = isTouring;
    this.#card.open(mark, this.#sheet.nodeOf(mark), this.marks, takesFocus);
  }

  #placeCard() {
    const open = this.#card.mark;
    if (!open) return;
    const same = this.marks.find(({ start, original, replacement }) =>
      start === open.start && original === open.original && replacement === open.replacement);
    if (same) this.#card.follow(same, this.#sheet.nodeOf(same), this.marks);
    else this.close();
  }

  #decide(mark, choose) {
    this.close();
    choose(mark);
    if (document.querySelector("dialog[open]")) return;
    if (this.#isTouring && this.marks.length) this.#open(this.#from(mark.start + 1), true);
    else this.#leave(this.#field.value.startsWith(mark.original, mark.start) ? mark.end : mark.start + mark.replacement.length);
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

  #listenToPointer() {
    byId("ink").onclick = ({ target, detail: clicks }) => this.#open(this.#sheet.markOf(target), clicks === 0);
    this.#field.onclick = ({ clientX, clientY }) => {
      const mark = this.#field.selectionStart === this.#field.selectionEnd && this.#sheet.markAt(clientX, clientY);
      if (mark) this.#open(mark, false, false);
    };
    this.#field.onmousemove = ({ clientX, clientY }) => {
      this.#field.style.cursor = this.#sheet.markAt(clientX, clientY) ? "pointer" : "";
    };
    document.addEventListener("click", (event) => {
      // The path holds the card even if the click replaced the button in it.
      if (!event.composedPath().some((node) => node.matches?.("#card, .mark, #next, #draft"))) this.#card.close();
    });
    this.#field.addEventListener("pointerdown", () => this.#card.close());
  }

  #listenToKeys() {
    byId("writing").addEventListener("keydown", (event) => {
      const act = isComposing(event) ? null : this.#actionFor(event);
      if (!act) return;
      event.preventDefault();
      act();
    });
  }

  #actionFor({ key, altKey, shiftKey, target }) {
    const focused = this.#sheet.markOf(target);
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
    if (key === "F8" || (key === "Enter" && altKey)) return () => this.next(shiftKey ? -1 : 1);
    if (focused && step) return () => this.#focusInk(this.#beside(focused, step));
    if (focused && key === "Escape") return () => this.#leave(focused.end);
    if (target !== this.#field || !this.marks.length) return null;
    if (key === "Escape") return () => this.close();
    // The marks are one stop for the Tab key, however many there are.
    if (key === "Tab" && !shiftKey && !this.#card.mark) return () => this.#focusInk(this.#from(this.#field.selectionStart));
    return null;
  }
}
