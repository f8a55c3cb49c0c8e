// The two questions that marking asks: what to write at a place, and where else to reject a suggestion.
import { byId, element, fill, isComposing } from "./dom.js";
import { label } from "./language.js";
import { narrowed } from "./spans.js";

const CONTEXT = 14;
const [replacementField, commentField] = ["replacement", "comment"].map(byId);

// A Word file can hold neither control characters nor half an emoji.
export function cleaned(text) {
  return text.replace(/[\0-\x08\x0b-\x1f\ufffe\uffff\p{Surrogate}]/gu, "");
}

export function startCorrecting() {
  commentField.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    commentField.form.requestSubmit();
  };
}

// Shows a dialog, and resolves to whether its form was sent.
function confirmed(dialog) {
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || resolve(false);
    dialog.querySelector("form").onsubmit = (event) => {
      event.preventDefault();
      dialog.close();
      resolve(true);
    };
  });
}

function inContext(text, { start, end }, middle) {
  const before = cleaned(text.slice(Math.max(start - CONTEXT, 0), start)).split(/[。！？\n]/).at(-1);
  const after = cleaned(text.slice(end, end + CONTEXT)).split(/(?<=[。！？])|\n/)[0];
  return element("span.change", { lang: "zh" }, before, middle, /[。！？]/.test(text[end - 1]) && start < end ? "" : after);
}

// Resolves to the `replacement` and the `comment`, with the `span` that really changes if there is one, or to null.
export async function askCorrection(text, { start, end }, { replacement, comment, isComment, isTyped }) {
  const original = text.slice(start, end);
  // A correction keeps within its paragraph.
  const isOnlyComment = isComment || original.includes("\n");
  byId("correcting-title").textContent = label(isOnlyComment ? "comment" : "correction");
  byId("comment-prompt").textContent = label(isOnlyComment ? "commentPrompt" : "notePrompt");
  byId("replacing").hidden = isOnlyComment;
  fill(byId("correcting-place"), inContext(text, { start, end }, element("mark", {}, original || "‸")));
  replacementField.value = replacement;
  commentField.value = comment;
  const answered = confirmed(byId("correcting"));
  (isOnlyComment ? commentField : replacementField).focus();
  if (!isTyped && !isOnlyComment) replacementField.select();
  if (!(await answered)) return null;
  const written = isOnlyComment ? original : cleaned(replacementField.value);
  const whole = { start, end, original, replacement: written };
  const narrow = narrowed(whole);
  const { original: old, ...span } = /\p{Surrogate}/u.test(`${narrow.original} ${narrow.replacement}`) ? whole : narrow;
  return { replacement: written, comment: cleaned(commentField.value).trim(), span: old !== span.replacement && span };
}

// Shows each `[essay, mark]` in its clause, since a change that is wrong in one can be right in another.
// Resolves to those that stay ticked, or to null.
export async function askRejecting(pairs) {
  const boxes = pairs.map(() => element("input", { type: "checkbox", checked: true }));
  fill(byId("alike"), pairs.map(([{ name, marking: { text } }, mark], index) => {
    const change = [element("span.wrong", {}, text.slice(mark.start, mark.end)), element("ins", {}, mark.replacement || "✕")];
    return element("label.switch", {}, boxes[index], inContext(text, mark, change), element("span.faint", {}, name));
  }));
  const answered = confirmed(byId("rejecting"));
  byId("reject-ticked").focus();
  return (await answered) ? pairs.filter((_, index) => boxes[index].checked) : null;
}
