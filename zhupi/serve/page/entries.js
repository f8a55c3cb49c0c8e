// Changing and removing the entries of a handout in its preview. The changes are kept in the browser under each
// entry's key, which stands for its word and its sentence, so they outlast another level and a reload.
import { button, byId, element, fill } from "./dom.js";
import { label } from "./language.js";
import { load, save } from "./store.js";

const FIELDS = ["reading", "meaning", "easier"];
const MOST_KEPT = 5000;
// The changes of this window, which also serve where the browser saves nothing.
const changes = new Map(load("entryChanges", []));

export class Entries {
  #entries;
  #onChange;
  // For each key, its rows in the glossaries and its words in the passages.
  #nodes = new Map();

  // `entries` are the server's, as the dictionary gives them. `onChange()` is called after each change.
  constructor(entries, onChange) {
    this.#entries = new Map(entries.map((entry) => [entry.key, { ...entry, easier: entry.easier.join("、") }]));
    this.#onChange = onChange;
  }

  // The changes to these entries, as the field `changes` of /v1/gloss.
  get field() {
    return JSON.stringify(Object.fromEntries([...changes].filter(([key]) => this.#entries.has(key))));
  }

  isRemoved(key) {
    return Boolean(changes.get(key)?.removed);
  }

  // Makes the handout in `page`, the document of a preview, editable.
  attach(page) {
    // A handout may load nothing, so the rules are copied into it.
    page.head.append(element("style", {}, [...byId("entries-style").sheet.cssRules].map((rule) => rule.cssText)));
    for (const node of page.querySelectorAll("[data-entry]")) {
      const key = node.dataset.entry;
      if (!this.#nodes.has(key)) this.#nodes.set(key, []);
      this.#nodes.get(key).push(node);
      if (node.matches("ruby")) {
        node.onclick = () => this.#edit(key);
        continue;
      }
      const toggle = () => this.#change(key, { ...changes.get(key), removed: !this.isRemoved(key) });
      node.append(element(node.matches("tr") ? "td.tools" : "span.tools", {},
        button(".edit", "✎", () => this.#edit(key)), button(".toggle", "", toggle)));
    }
    this.draw();
  }

  draw() {
    for (const key of this.#nodes.keys()) this.#drawEntry(key);
  }

  #drawEntry(key) {
    const entry = { ...this.#entries.get(key), ...changes.get(key) };
    const texts = { "rt, .reading": entry.reading, ".meaning": entry.meaning, ".easier": entry.easier };
    const names = { ".edit": "changeEntry", ".toggle": entry.removed ? "restoreEntry" : "removeEntry" };
    for (const node of this.#nodes.get(key)) {
      node.classList.toggle("removed", Boolean(entry.removed) || (node.matches("ruby") && !entry.reading));
      for (const [selector, text] of Object.entries(texts)) {
        for (const part of node.querySelectorAll(selector)) part.textContent = text ?? "";
      }
      if (node.matches("ruby")) continue;
      for (const [selector, name] of Object.entries(names)) {
        const tool = node.querySelector(selector);
        tool.title = tool.ariaLabel = label(name, entry.word);
      }
      node.querySelector(".toggle").textContent = entry.removed ? "↩" : "×";
    }
  }

  #change(key, change) {
    const stored = new Map(load("entryChanges", []));
    for (const all of [changes, stored]) {
      all.delete(key);
      all.set(key, change);
    }
    save("entryChanges", [...stored].slice(-MOST_KEPT));
    this.#drawEntry(key);
    this.#onChange();
  }

  #edit(key) {
    const original = this.#entries.get(key);
    const dialog = byId("entry");
    const input = (name) => byId(`entry-${name}`);
    const show = (entry) => FIELDS.forEach((name) => (input(name).value = entry[name] ?? ""));
    const finish = (removed) => {
      const typed = FIELDS.map((name) => [name, input(name).value.trim()]);
      this.#change(key, { ...Object.fromEntries(typed.filter(([name, text]) => text !== (original[name] ?? ""))), removed });
      dialog.close();
    };
    show({ ...original, ...changes.get(key) });
    byId("entry-word").textContent = original.word;
    byId("entry-sentence").textContent = original.sentence;
    byId("entry-more").hidden = original.is_name;
    byId("entry-choice").hidden = original.senses.length < 2;
    fill(byId("entry-senses"), original.senses.map((sense) => button("", sense, () => (input("meaning").value = sense))));
    byId("entry-reset").onclick = () => show(original);
    byId("entry-remove").onclick = () => finish(true);
    byId("entry-form").onsubmit = (event) => {
      event.preventDefault();
      finish(false);
    };
    dialog.showModal();
  }
}
