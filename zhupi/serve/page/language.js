// The page's language, and its words in that language.
import { LABELS } from "./labels.js";
import { load, save } from "./store.js";

let current = load("language", navigator.language.startsWith("zh") ? "zh" : "en");

export function language() {
  return current;
}

// In a label, {0} stands for the first value, and {0|essay|essays} for the form that agrees with it.
// A value that is a list is a label itself.
export function label(name, ...values) {
  const words = LABELS[name]?.[current === "zh" ? 1 : 0] ?? name;
  return words.replace(/\{(\d)(?:\|([^|]*)\|([^}]*))?\}/g, (_, index, one, many) => {
    const value = values[index];
    if (one !== undefined) return value === 1 ? one : many;
    return Array.isArray(value) ? label(...value) : value.toLocaleString("en");
  });
}

export function onLanguage(listener) {
  document.addEventListener("language", listener);
}

export function switchLanguage() {
  current = current === "zh" ? "en" : "zh";
  save("language", current);
  applyLabels();
  document.dispatchEvent(new Event("language"));
}

export function applyLabels() {
  document.documentElement.lang = current === "zh" ? "zh-CN" : "en";
  for (const node of document.querySelectorAll("[data-label]")) {
    node.textContent = label(node.dataset.label, node.dataset.value);
  }
  for (const node of document.querySelectorAll("[data-name]")) node.ariaLabel = label(node.dataset.name);
  for (const node of document.querySelectorAll("button[data-name]")) node.title = node.ariaLabel;
  for (const node of document.querySelectorAll("[data-hint]")) node.placeholder = label(node.dataset.hint);
}
