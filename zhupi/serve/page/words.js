// The dialog with the writer's settings: the personal words, and the dismissed suggestions.
import { button, byId, element, fill, wordsIn } from "./dom.js";
import { label } from "./language.js";

export class Words {
  #draft;
  #proposed = "";

  constructor(draft) {
    this.#draft = draft;
    byId("open-settings").onclick = () => this.open();
    byId("restore").onclick = () => draft.restoreDismissed();
    byId("new-words").onsubmit = (event) => {
      event.preventDefault();
      this.#addTyped();
    };
    // What was typed counts however the dialog is left. A mere proposal needs Done.
    byId("settings").querySelector(".close").addEventListener("click", () => this.#addTyped());
    byId("settings").onclose = () => byId("new-word").value !== this.#proposed && this.#addTyped();
  }

  #addTyped() {
    const words = wordsIn(byId("new-word").value);
    if (words.length) this.#draft.setWords([...this.#draft.words, ...words]);
    byId("new-word").value = "";
  }

  // `proposed` is put in the field, for the writer to trim.
  open(proposed = "") {
    byId("settings").showModal();
    this.draw();
    byId("new-word").value = this.#proposed = proposed;
    if (proposed) byId("new-word").focus();
  }

  draw() {
    if (!byId("settings").open) return;
    const { words, hasDismissals } = this.#draft;
    const remove = (word) => () => {
      this.#draft.setWords(words.filter((other) => other !== word));
      byId("add-word").focus();
    };
    fill(byId("words"), words.map((word) =>
      element("li", {}, element("span", { lang: "zh" }, word),
        Object.assign(button(".icon", "×", remove(word)), { ariaLabel: label("remove", word) }))));
    byId("restore").disabled = !hasDismissals;
  }
}
