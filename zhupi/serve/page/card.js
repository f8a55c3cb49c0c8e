// The card that opens under a mark, where its suggestion is explained and decided.
import { button, element, fill } from "./dom.js";
import { label } from "./language.js";
import { categoryOf, changeOf, reasonsOf, sourceOf } from "./note.js";
import { nameOf } from "./sheet.js";

const GAP = 10;
const WORD_CATEGORIES = ["same_sound", "similar_shape", "word_choice", "other"];

// Only a mark on a word can be a wrongly marked name or term. One on 的 or on a comma cannot.
function isAboutAWord({ original, notes }) {
  return /\p{Script=Han}{2}/u.test(original) || (/\p{Script=Han}/u.test(original) && WORD_CATEGORIES.includes(notes.zh.edit.category));
}

export class Card {
  // The mark that is shown, or null.
  mark = null;
  #node;
  #actions;
  #anchor;

  // `actions` has `accept`, `dismiss`, `keepWord`, `step` and `leave`. Each gets the mark.
  constructor(node, actions) {
    this.#node = node;
    this.#actions = actions;
    node.onkeydown = (event) => {
      const act = {
        Escape: () => actions.leave(this.mark),
        Delete: () => actions.dismiss(this.mark),
        Backspace: () => actions.dismiss(this.mark),
        ArrowLeft: () => actions.step(this.mark, -1),
        ArrowRight: () => actions.step(this.mark, 1),
      }[event.key];
      if (!act) return;
      event.preventDefault();
      act();
    };
  }

  get hasFocus() {
    return this.#node.contains(document.activeElement);
  }

  // With `takesFocus`, the focus goes to Accept, or stays on the arrow that was pressed.
  open(mark, anchor, marks, takesFocus) {
    const pressed = document.activeElement.closest("#card .steps button")?.ariaLabel;
    const act = (name, ...more) => () => this.#actions[name](this.mark, ...more);
    const icon = (name, sign, action) => Object.assign(button(".icon", sign, action), { ariaLabel: label(name), title: label(name) });
    fill(this.#node,
      element("div.heading", {}, categoryOf(mark), sourceOf(mark), icon("close", "×", act("leave"))),
      changeOf(mark),
      element("div.why", { id: "card-why" }, reasonsOf(mark)),
      element("div.actions", {},
        button(".primary", label("accept"), act("accept")),
        button("", label("dismiss"), act("dismiss")),
        isAboutAWord(mark) && button(".quiet", label("keepWord"), act("keepWord"))),
      element("div.steps", {},
        icon("previous", "‹", act("step", -1)), element("span.position"), icon("next", "›", act("step", 1))));
    Object.assign(this.#node, { hidden: false, ariaLabel: nameOf(mark) });
    this.follow(mark, anchor, marks);
    this.#node.scrollIntoView({ block: "nearest" });
    anchor.firstChild.scrollIntoView({ block: "nearest" });
    const arrow = [...this.#node.querySelectorAll(".steps button")].find(({ ariaLabel }) => ariaLabel === pressed);
    if (takesFocus) (arrow ?? this.#node.querySelector(".primary")).focus({ preventScroll: true });
  }

  // Keeps the card at its mark after the ink was drawn again. Its buttons stay, and so does the focus.
  follow(mark, anchor, marks) {
    this.mark = mark;
    this.#anchor?.classList.remove("open");
    (this.#anchor = anchor).classList.add("open");
    this.#node.querySelector(".position").textContent = `${marks.indexOf(mark) + 1} / ${marks.length}`;
    const [frame, stroke] = [this.#node.parentElement, anchor.lastChild].map((node) => node.getBoundingClientRect());
    const middle = stroke.left + stroke.width / 2 - frame.left;
    const left = Math.max(Math.min(middle - 56, frame.width - this.#node.offsetWidth - GAP / 2), GAP / 2);
    Object.assign(this.#node.style, { left: `${left}px`, top: `${stroke.bottom - frame.top + GAP}px` });
    this.#node.style.setProperty("--pointer", `${middle - left}px`);
  }

  close() {
    this.#anchor?.classList.remove("open");
    this.mark = null;
    this.#node.hidden = true;
  }
}
