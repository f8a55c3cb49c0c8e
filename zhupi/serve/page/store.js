// What the page keeps in the browser. The format's version is part of each name.
const PREFIX = "zhupi.1.";
const channel = new BroadcastChannel(`${PREFIX}class`);
// The names of what could not be saved, and the number of essays that are being saved.
const unsaved = new Set();
let saving = 0;
let isCleared = false;
let database;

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
    report(name, true);
  } catch {
    report(name, false);
  }
}

function report(name, isSaved) {
  unsaved[isSaved ? "delete" : "add"](name);
  document.getElementById("unsaved").hidden = !unsaved.size;
  document.getElementById("saved").hidden = unsaved.size > 0;
}

// A class is too large for localStorage, and has files. Resolves to the result of `act(store)` once that is on the disk.
async function withEssays(mode, act) {
  database ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open(`${PREFIX}class`);
    opening.onupgradeneeded = () => opening.result.createObjectStore("essays");
    opening.onerror = reject;
    opening.onsuccess = () => {
      // The browser closes it when its own settings erase the site's data.
      opening.result.onclose = () => report("class", false);
      resolve(opening.result);
    };
  });
  const transaction = (await database).transaction("essays", mode);
  const request = act(transaction.objectStore("essays"));
  transaction.commit();
  return new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: () => resolve(request.result), onabort: reject }));
}

export function loadEssays() {
  return withEssays("readonly", (store) => store.getAll()).catch(() => []);
}

// Saves an essay, or deletes it if it is null.
export async function saveEssay(id, essay) {
  if (isCleared) return;
  saving++;
  try {
    await withEssays("readwrite", (store) => (essay ? store.put(essay, id) : store.delete(id)));
    channel.postMessage(id);
    report(id, true);
  } catch {
    report(id, false);
  } finally {
    saving--;
  }
}

export function onEssaySavedElsewhere(listener) {
  channel.onmessage = async ({ data: id }) => listener(id, await withEssays("readonly", (store) => store.get(id)));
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
export async function clearAll() {
  isCleared = true;
  // A browser that cannot open the class has kept none.
  await withEssays("readwrite", (store) => store.clear()).catch(() => {});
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
addEventListener("beforeunload", (event) => (saving || unsaved.size) && !isCleared && event.preventDefault());
