import * as complexity from "./complexity.js";
import * as correct from "./correct.js";
import { element } from "./dom.js";
import * as explain from "./explain.js";
import { applyLabels, label, switchLanguage } from "./labels.js";

const REFUSALS = { 401: "keyPrompt", 404: "absent", 413: "tooLong", 503: "busy" };
const keyForm = document.getElementById("key");
const keyField = document.getElementById("key-value");

// One task's form, status line and result.
class Panel {
  #state = {};
  #request;

  constructor(task, view) {
    Object.assign(this, { task, view, section: document.getElementById(task), tab: document.getElementById(`tab-${task}`) });
    this.form = this.section.querySelector("form");
    this.form.noValidate = true;
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.submit();
    };
    this.form.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.form.requestSubmit();
    };
    view.examples.forEach((example, index) => {
      const button = element("button.quiet", { type: "button", onclick: () => this.#try(example) });
      Object.assign(button.dataset, { label: "example", value: index + 1 });
      this.form.querySelector(".examples").append(button);
    });
  }

  #try(example) {
    for (const [name, value] of Object.entries(example)) this.form.elements[name].value = value;
    this.submit();
  }

  async submit() {
    // An earlier answer must not arrive after this one.
    this.#request?.abort();
    const { signal } = (this.#request = new AbortController());
    const [record, options] = [{}, {}];
    for (const field of this.form.querySelectorAll("[name]")) {
      ("option" in field.dataset ? options : record)[field.name] = field.type === "checkbox" ? field.checked : field.value;
    }
    if (Object.values(record).some((value) => !value.trim())) return this.#show({ problem: ["empty"] });
    this.#show({ working: true });
    const state = await ask(this.task, { inputs: [record], options, ...this.view.extras }, signal);
    if (!signal.aborted) this.#show(state);
  }

  #show(state) {
    this.#state = state;
    this.draw();
  }

  draw() {
    const { working, problem, result } = this.#state;
    const status = this.section.querySelector(".status");
    status.className = `status ${working ? "working" : problem ? "problem" : ""}`;
    status.textContent = working ? label("working") : problem ? label(...problem) : result ? this.view.status(result) : "";
    this.section.querySelector(".result").replaceChildren(...(result ? this.view.draw(result).filter(Boolean) : []));
  }
}

async function ask(task, body, signal) {
  try {
    const headers = { "Content-Type": "application/json" };
    if (keyField.value) headers.Authorization = `Bearer ${keyField.value.replace(/[^ -~]/g, "?")}`;
    const reply = await fetch(`v1/${task}`, { method: "POST", headers, signal, body: JSON.stringify(body) });
    keyForm.hidden = reply.status !== 401;
    if (!keyForm.hidden) keyField.focus();
    if (reply.status in REFUSALS) return { problem: [REFUSALS[reply.status]] };
    const { detail, results } = await reply.json();
    const reason = detail ?? results[0].error;
    return reason ? { problem: ["refused", reason] } : { result: results[0] };
  } catch {
    return { problem: ["unreachable"] };
  }
}

const panels = Object.entries({ correct, complexity, explain }).map(([task, view]) => new Panel(task, view));

function select(chosen) {
  for (const panel of panels) {
    panel.section.hidden = panel !== chosen;
    panel.tab.ariaSelected = panel === chosen;
    panel.tab.tabIndex = panel === chosen ? 0 : -1;
  }
}

for (const panel of panels) {
  panel.tab.onclick = () => select(panel);
  panel.tab.onkeydown = ({ key }) => {
    const shown = panels.filter(({ tab }) => !tab.hidden);
    const here = shown.indexOf(panel);
    const target = { ArrowLeft: here - 1, ArrowRight: (here + 1) % shown.length, Home: 0, End: -1 }[key];
    if (target === undefined) return;
    select(shown.at(target));
    shown.at(target).tab.focus();
  };
}

keyForm.onsubmit = (event) => {
  event.preventDefault();
  panels.find(({ section }) => !section.hidden).submit();
};

document.getElementById("language").onclick = () => {
  switchLanguage();
  applyLabels();
  for (const panel of panels) panel.draw();
};

applyLabels();
select(panels[0]);

const { tasks } = await fetch("readyz").then((reply) => reply.json()).catch(() => ({}));
const served = panels.filter(({ task }) => tasks && task in tasks);
if (served.length) {
  for (const panel of panels) panel.tab.hidden = !served.includes(panel);
  if (served.every(({ section }) => section.hidden)) select(served[0]);
}
