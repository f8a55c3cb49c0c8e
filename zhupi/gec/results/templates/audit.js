"use strict";

const STEP = 25;
const storageKey = `zhupi-report-${document.body.dataset.run}`;
const boxes = [...document.querySelectorAll("input[type=checkbox]")];
const panel = document.getElementById("ticked");
const number = (value) => value.toLocaleString("en");

// Each ticked edit, as a line of the list, with how often it was made.
const ticked = new Map(stored());

function stored() {
  try {
    return JSON.parse(localStorage.getItem(storageKey)) ?? [];
  } catch {
    return []; // Some browsers give a local file no storage.
  }
}

function showTicks() {
  for (const box of boxes) box.checked = ticked.has(box.value);
  const places = [...ticked.values()].reduce((sum, count) => sum + count, 0);
  const all = Number(document.body.dataset.edits);
  panel.hidden = !ticked.size;
  panel.querySelector("b").textContent =
    `${number(ticked.size)} ticked, which takes back ${number(places)} of the ${number(all)} edits`;
}

function keepTicks() {
  showTicks();
  try {
    localStorage.setItem(storageKey, JSON.stringify([...ticked]));
  } catch {
    // The ticks then last as long as the page is open.
  }
}

function setUpListing(section) {
  const form = section.querySelector("form");
  const [category, search] = form.elements;
  const more = section.querySelector(".more");
  const entries = [...section.querySelectorAll("article")];
  let limit = STEP;

  function show() {
    const matching = entries.filter(
      (entry) =>
        (!category.value || entry.dataset.category === category.value) &&
        entry.querySelector("input").value.includes(search.value.trim()),
    );
    const shown = new Set(matching.slice(0, limit));
    for (const entry of entries) entry.hidden = !shown.has(entry);
    more.hidden = shown.size === matching.length;
    form.querySelector("small").textContent =
      matching.length ? `${shown.size} of ${matching.length} shown` : "None of those listed here";
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    limit = STEP;
    show();
    if (section.getBoundingClientRect().top < 0) section.scrollIntoView();
  });
  more.addEventListener("click", () => {
    limit *= 3;
    show();
  });
  show();
}

for (const box of boxes) {
  box.addEventListener("change", () => {
    if (box.checked) ticked.set(box.value, Number(box.dataset.count));
    else ticked.delete(box.value);
    keepTicks();
  });
}

document.getElementById("clear").addEventListener("click", () => {
  if (!confirm(`Untick all ${number(ticked.size)}?`)) return;
  ticked.clear();
  keepTicks();
});

document.getElementById("save").addEventListener("click", () => {
  const link = document.createElement("a");
  // The mark tells the encoding of even a list of one line.
  const lines = ["\ufeff", ...[...ticked.keys()].map((line) => `${line}\n`)];
  link.href = URL.createObjectURL(new Blob(lines, { type: "text/tab-separated-values" }));
  link.download = "rejected.tsv";
  link.click();
});

document.querySelectorAll(".listing").forEach(setUpListing);
showTicks();
