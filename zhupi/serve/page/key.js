// The API key of a server that has one. It is kept until this browser tab is closed.
import { byId } from "./dom.js";
import { label, onLanguage } from "./language.js";

const [form, field] = [byId("key"), byId("key-value")];
const waiting = new Set();
let focusedBefore;
let key = "";
try {
  key = sessionStorage.getItem("zhupi.key") ?? "";
} catch {
  // Storage is switched off, so the key lasts until a reload.
}

// A header holds bytes, so a key in Chinese goes as UTF-8.
export function keyHeaders() {
  return key ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}` } : {};
}

// Shows the form, and resolves once a key is entered.
export function askForKey(signal) {
  const isTyping = document.activeElement.matches("textarea, input");
  if (form.hidden) focusedBefore = document.activeElement;
  form.hidden = false;
  drawPrompt();
  // Taking the focus would cut off a word, or send a sentence into the password field.
  if (!isTyping) field.focus();
  return new Promise((resolve, reject) => {
    waiting.add(resolve);
    signal.addEventListener("abort", () => reject(signal.reason));
  });
}

function drawPrompt() {
  byId("key-prompt").textContent = label(key ? "keyWrong" : "keyPrompt");
}

onLanguage(drawPrompt);

form.onsubmit = (event) => {
  event.preventDefault();
  key = field.value.trim();
  field.value = "";
  form.hidden = true;
  focusedBefore.focus();
  for (const resolve of waiting) resolve();
  waiting.clear();
  try {
    sessionStorage.setItem("zhupi.key", key);
  } catch {
    // As above.
  }
};
