// The choice of encoding for text files that the server cannot tell. It is made for each file, since a class's
// files differ, and each option shows how the file would begin, since few teachers know an encoding by its name.
import { current } from "./api.js";
import { element, fill } from "./dom.js";
import { label, onLanguage } from "./language.js";

const ENCODINGS = ["gb18030", "big5", "utf-16le", "utf-16be"];
const FIRST_WORDS = /\p{Script=Han}[^]{0,15}/u;

export class EncodingChoice {
  // Each is `{picked, texts, chosen}`: a picked file, its text in each encoding that fits, and the one chosen.
  #unclear = [];
  #node;
  #onChoice;

  // `onChoice(picked)` is called when a picked file has been replaced by its text in UTF-8.
  constructor(node, onChoice) {
    this.#node = node;
    this.#onChoice = onChoice;
    onLanguage(() => this.#draw());
  }

  clear() {
    this.#unclear = [];
    this.#draw();
  }

  // Adds those of the picked `files` that are among the `failures` for their encoding. Earlier choices stay on show.
  async offer(files, failures, job) {
    const paths = new Set(failures.filter(({ code }) => code === "encoding").map(({ file }) => file));
    for (const picked of files) {
      if (!paths.has(picked.path) || this.#unclear.some((one) => one.picked === picked)) continue;
      const texts = textsOf(await current(picked.path, picked.file));
      job.signal.throwIfAborted();
      if (texts.size) this.#unclear.push({ picked, texts, chosen: "" });
      this.#draw();
    }
  }

  #draw() {
    this.#node.hidden = !this.#unclear.length;
    fill(this.#node, element("p", {}, label("chooseEncoding")), this.#unclear.map((one) => this.#row(one)));
  }

  #row(one) {
    const options = [...one.texts].map(([value, text]) =>
      element("option", { value }, label("named", [`encoding_${value}`], text.match(FIRST_WORDS)[0])));
    const select = element("select", {}, element("option", { value: "", disabled: true }, label("encodingPrompt")), options);
    select.value = one.chosen;
    select.onchange = () => {
      one.chosen = select.value;
      one.picked.file = new Blob(["\ufeff", one.texts.get(one.chosen)]);
      this.#onChoice(one.picked);
    };
    return element("label", {}, element("span", {}, one.picked.path), select);
  }
}

function textsOf(bytes) {
  const texts = new Map();
  for (const encoding of ENCODINGS) {
    try {
      const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
      if (FIRST_WORDS.test(text) && !text.includes("\0")) texts.set(encoding, text);
    } catch {
      // The bytes do not fit this encoding.
    }
  }
  return texts;
}
