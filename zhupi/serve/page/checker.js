// The suggestions for a text. The server is asked only about sentences that it has not seen.
import { ask } from "./api.js";
import { offsetsIn } from "./dom.js";
import { isTraditional, sentencesOf, withScriptCue } from "./sentences.js";
import { carried, shifted } from "./spans.js";

// Small requests make the marks of a long essay appear as they come.
const REQUEST_CHARACTERS = 300;
const SPARE_ANSWERS = 1000;

export class Checker {
  // Each is `{start, end, original, replacement, notes}`, in the order of the text.
  marks = [];
  #sentences = [];
  // For each sentence that was sent, its `marks`, and the language for which it was `skipped`, if it was.
  #answers = new Map();

  // Takes the new text. A sentence that changed keeps its untouched marks until it is checked again.
  follow(text, change) {
    const cued = isTraditional(text) ? withScriptCue : String;
    this.#sentences = sentencesOf(text).map((sentence) => ({ ...sentence, sent: cued(sentence.text) }));
    if (change) this.marks = this.marks.map((mark) => carried(mark, change)).filter(Boolean);
    this.#collect();
  }

  // Makes every sentence due again, as after a change of options.
  forget() {
    this.#answers.clear();
  }

  get isEmpty() {
    return !this.#sentences.length;
  }

  get unchecked() {
    return this.#sentences.filter(({ sent }) => !this.#answers.has(sent));
  }

  // The sentences that the server left alone, each as `{text, language}`.
  get skipped() {
    const all = this.#sentences.map(({ text, sent }) => ({ text, language: this.#answers.get(sent)?.skipped }));
    return all.filter(({ language }) => language);
  }

  get shareChecked() {
    return 1 - this.unchecked.length / this.#sentences.length;
  }

  // Checks the first few of these sentences, and returns the problem of each that the server rejected.
  // The text may change meanwhile, since an answer is filed under its sentence.
  async checkSome(sentences, options, job) {
    const texts = new Map();
    let size = 0;
    for (const { sent, text } of sentences) {
      if (size >= REQUEST_CHARACTERS) break;
      if (!texts.has(sent)) size += sent.length;
      texts.set(sent, text);
    }
    const inputs = [...texts.keys()].map((text) => ({ text: text.replace(/\p{Surrogate}/gu, "\ufffd") }));
    const results = await ask("correct", { inputs, options, notes: ["zh", "en"] }, job);
    job.signal.throwIfAborted();
    const problems = [];
    [...texts].forEach(([sent, text], row) => {
      const { problem, skipped } = results[row];
      if (problem) problems.push([sent, problem]);
      else this.#answers.set(sent, { marks: marksOf(sent, results[row]).filter(({ end }) => end <= text.length), skipped });
    });
    this.#prune();
    this.#collect();
    return problems;
  }

  #collect() {
    const earlier = this.marks;
    let index = 0;
    this.marks = this.#sentences.flatMap(({ start, text, sent }) => {
      const answer = this.#answers.get(sent);
      if (answer) return answer.marks.map((mark) => shifted(mark, start));
      while (index < earlier.length && earlier[index].start < start) index++;
      const first = index;
      while (index < earlier.length && earlier[index].end <= start + text.length) index++;
      return earlier.slice(first, index);
    });
  }

  // Some answers for sentences that are gone are kept, for undoing.
  #prune() {
    const needed = new Set(this.#sentences.map(({ sent }) => sent));
    const spare = [...this.#answers.keys()].filter((sent) => !needed.has(sent));
    for (const sent of spare.slice(0, -SPARE_ANSWERS)) this.#answers.delete(sent);
  }
}

function marksOf(text, { notes }) {
  const offset = offsetsIn(text);
  return notes.zh.map((zh, index) => {
    const { start, end, original, replacement } = zh.marked;
    return { start: offset(start), end: offset(end), original, replacement, notes: { zh, en: notes.en[index] } };
  });
}
