// The card that opens under a mark, where its suggestion is explained and decided.
import { button, element, fill } from "./dom.js";
import { label } from "./language.js";
import { nameOf } from "./sheet.js";

const GAP = 10;

export class Card {
  // The mark that is shown, or null.
  mark = null;
  #node;
  #actions;
  #anchor;

  // `actions` has `step` and `leave`. Each gets the mark.
  constructor(node, actions) {
    this.#node = node;
    this.#actions = actions;
  }

  get hasFocus() {
    return this.#node.contains(document.activeElement);
  }

  // With `takesFocus`, the focus goes to Accept, or stays on the arrow that was pressed.
  open(mark, { heading, change, reasons, buttons }, anchor, marks, takesFocus) {
    const pressed = document.activeElement.closest(".card .steps button")?.ariaLabel;
    const act = (name, ...more) => () => this.#actions[name](this.mark, ...more);
    const icon = (name, sign, action) => Object.assign(button(".icon", sign, action), { ariaLabel: label(name), title: label(name) });
    fill(this.#node,
      element("div.heading", {}, heading, icon("close", "×", act("leave"))),
      change,
      element("div.why", { id: this.#node.getAttribute("aria-describedby") }, reasons),
      element("div.actions", {}, buttons),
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
