// A status line that runs one job at a time: it shows progress, and offers to stop the job or to repeat it.
import { Problem } from "./api.js";
import { button, element, fill } from "./dom.js";
import { label, onLanguage } from "./language.js";

export class Status {
  #state = {};
  #controller = null;
  #text = element("span.message", { role: "status" });
  #bar = element("progress", { max: 1 });
  // One button serves for both, so that it keeps the focus.
  #action = button(".quiet", "", () => this.#state.act());

  constructor(node) {
    this.node = fill(node, this.#text, this.#bar, this.#action);
    onLanguage(() => this.#draw());
    this.#draw();
  }

  get isRunning() {
    return this.#controller !== null;
  }

  // Shows a label's name and values in place of any job. Without arguments, the line is empty.
  say(...message) {
    this.#cancel();
    this.#show({ message });
  }

  warn(...message) {
    this.#cancel();
    this.#show({ message, kind: "problem" });
  }

  // Runs `work(job)` in place of any earlier job, and then shows the message that it returns.
  async run(message, work) {
    this.#cancel();
    const { signal } = (this.#controller = new AbortController());
    const end = (state) => {
      if (signal.aborted) return;
      this.#cancel();
      this.#show({ act: () => this.run(message, work), ...state });
    };
    const stop = () => end({ message: ["stopped"], action: "again" });
    const report = (message, share) => {
      if (!signal.aborted) this.#show({ message, share, kind: "working", action: "stop", act: stop });
    };
    const waitFor = async (reason, promise) => {
      const before = this.#state;
      report(reason);
      await promise;
      report(before.message, before.share);
    };
    report(message);
    try {
      end({ message: await work({ signal, report, waitFor }) });
    } catch (error) {
      end({ message: error.label ?? ["failed"], kind: "problem", action: "again" });
      if (!(error instanceof Problem || error.name === "AbortError")) throw error;
    }
  }

  #cancel() {
    this.#controller?.abort();
    this.#controller = null;
  }

  #show(state) {
    this.#state = state;
    this.#draw();
  }

  #draw() {
    const { message = [], kind = "", share, action } = this.#state;
    const text = message.length ? label(...message) : "";
    this.node.className = `status ${kind}`;
    // A screen reader repeats a text that is set again.
    if (this.#text.textContent !== text) this.#text.textContent = text;
    Object.assign(this.#bar, { hidden: share === undefined, value: share ?? 0, ariaLabel: label("progress") });
    Object.assign(this.#action, { hidden: !action, textContent: action ? label(action) : "" });
  }
}
