// What the page keeps in the browser. The format's version is part of each name.
const PREFIX = "zhupi.1.";
export let isCleared = false;

export function load(name, fallback) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + name)) ?? fallback;
  } catch {
    return fallback;
  }
}

// A browser refuses when its storage is full or switched off, and then the page says so.
export function save(name, value) {
  try {
    if (!isCleared) localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    document.getElementById("unsaved").hidden = false;
  }
}

// Calls `listener` when another window saves under this name.
export function onSavedElsewhere(name, listener) {
  addEventListener("storage", ({ key, newValue }) => key === PREFIX + name && newValue && listener());
}

// Restores the fields that have `data-keep`, and saves each when it changes.
export function keepFields() {
  for (const field of document.querySelectorAll("[data-keep]")) {
    const property = field.type === "checkbox" ? "checked" : "value";
    const restore = () => (field[property] = load(field.id, field[property]));
    restore();
    onSavedElsewhere(field.id, restore);
    field.addEventListener("input", () => save(field.id, field[property]));
  }
}

// Forgets everything, and starts the page anew. Other windows follow, or they would save their copy again.
export function clearAll() {
  try {
    localStorage.setItem(`${PREFIX}cleared`, "true");
    for (const key of Object.keys(localStorage)) if (key.startsWith("zhupi.")) localStorage.removeItem(key);
  } finally {
    restart();
  }
}

function restart() {
  isCleared = true;
  for (const field of document.querySelectorAll("textarea, input:not([type])")) field.value = "";
  try {
    sessionStorage.removeItem("zhupi.key");
  } finally {
    location.reload();
  }
}

onSavedElsewhere("cleared", restart);
