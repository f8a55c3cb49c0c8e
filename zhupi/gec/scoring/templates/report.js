"use strict";
const form = document.getElementById("filters");
const FILTERS = ["outcome", "category", "type", "confusion", "text"];
const OWN_OUTCOMES = ["tp", "fp", "fn"];
const PAGE_SIZE = 200;
const more = document.getElementById("more");
let limit = PAGE_SIZE;
const sentences = Array.from(document.querySelectorAll("article"), (element) => ({
  element,
  edits: Array.from(element.querySelectorAll("li")),
}));

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// A sentence stays if one of its edits passes every filter.
function applyFilters() {
  const [outcome, category, type, confusion, text] = FILTERS.map((name) => form.elements[name].value.trim());
  const passes = (edit) =>
    (!outcome || outcome.split(" ").includes(edit.className)) &&
    (!category || edit.dataset.category === category) &&
    (!type || edit.dataset.type === type) &&
    (!confusion || `c${confusion}` in edit.dataset);
  let sentenceCount = 0;
  let editCount = 0;
  for (const { element, edits } of sentences) {
    const passing = element.dataset.source.includes(text) ? edits.filter(passes) : [];
    element.hidden = !passing.length || sentenceCount >= limit;
    if (!passing.length) continue;
    sentenceCount += 1;
    for (const edit of edits) edit.toggleAttribute("data-dimmed", !passing.includes(edit));
    // A difference from the other system repeats an edit, so it counts only when it is asked for.
    for (const edit of passing) if (outcome || OWN_OUTCOMES.includes(edit.className)) editCount += Number(edit.dataset.times);
  }
  more.hidden = sentenceCount <= limit;
  const chosen = confusion && document.querySelector(`[data-confusion="${confusion}"]`).closest("tr").cells[0].textContent;
  const sampled = document.getElementById("sample") ? " of the sample" : "";
  form.elements.status.value = `${counted(editCount, "edit")} in ${counted(sentenceCount, "sentence")}${sampled}${chosen && `: ${chosen}`}`;
}

function showFromTop() {
  limit = PAGE_SIZE;
  applyFilters();
  document.getElementById("sentences").scrollIntoView();
}

// A button sets the filters that it names, and clears the others.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || button === more) return;
  for (const name of FILTERS) form.elements[name].value = button.dataset[name] ?? "";
  showFromTop();
});
more.addEventListener("click", () => {
  limit += PAGE_SIZE;
  applyFilters();
});
form.addEventListener("input", (event) => {
  if (event.target.name !== "text") form.elements.confusion.value = "";
  showFromTop();
});
form.addEventListener("submit", (event) => event.preventDefault());
applyFilters();
form.hidden = document.getElementById("list").hidden = false;
