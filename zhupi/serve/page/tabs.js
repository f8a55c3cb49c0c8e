// The tabs, and whether the models behind each are loaded. A tab names its tasks in `data-needs`.
import { pause } from "./api.js";
import { byId } from "./dom.js";
import { applyLabels } from "./language.js";
import { load, save } from "./store.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const panelOf = (tab) => byId(tab.getAttribute("aria-controls"));
const shown = () => tabs.filter((tab) => !tab.hidden);

function select(chosen) {
  for (const tab of tabs) {
    panelOf(tab).hidden = tab !== chosen;
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
  }
  document.dispatchEvent(new Event("tab"));
}

export function onTab(listener) {
  document.addEventListener("tab", listener);
}

// Shows the tab of this panel, if the server offers it. Returns whether it does.
export function openTab(panel) {
  const tab = byId(`tab-${panel}`);
  if (!tab || tab.hidden) return false;
  select(tab);
  save("tab", panel);
  return true;
}

export function startTabs() {
  for (const tab of tabs) {
    tab.onclick = () => openTab(panelOf(tab).id);
    tab.onkeydown = ({ key }) => {
      const here = shown().indexOf(tab);
      const target = { ArrowLeft: here - 1, ArrowRight: (here + 1) % shown().length, Home: 0, End: -1 }[key];
      if (target === undefined) return;
      shown().at(target).focus();
      shown().at(target).click();
    };
  }
  select(byId(`tab-${load("tab", "")}`) ?? tabs[0]);
  followLoading();
}

async function followLoading() {
  for (; ; await pause(2)) {
    const { tasks, failed = [] } = await fetch("readyz").then((reply) => reply.json()).catch(() => ({}));
    if (!tasks) continue;
    showLoading(tasks, failed);
    if (Object.keys(tasks).every((task) => tasks[task] || failed.includes(task))) return;
  }
}

function showLoading(tasks, failed) {
  for (const node of document.querySelectorAll("[data-needs]")) {
    const needs = node.dataset.needs.split(" ");
    node.hidden = !needs.every((task) => task in tasks);
    if (!tabs.includes(node)) continue;
    const isFailed = needs.some((task) => failed.includes(task));
    const isLoading = !isFailed && !needs.every((task) => tasks[task]);
    const notice = panelOf(node).querySelector(".loading");
    node.querySelector(".badge").hidden = !isLoading;
    notice.hidden = !isLoading && !isFailed;
    notice.dataset.label = isFailed ? "modelFailed" : "modelLoading";
  }
  applyLabels();
  if (shown().every((tab) => panelOf(tab).hidden)) select(shown()[0]);
}
