// Small helpers for building the page.

// Children that are strings become text nodes, so nothing that a user wrote is ever parsed as markup.
export function element(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  if (classes.length) node.classList.add(...classes);
  return fill(node, children);
}

// Replaces a node's children. Lists may nest, and whatever is false or empty is left out.
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

export function button(name, text, onclick) {
  return element(`button${name}`, { type: "button", onclick }, text);
}

export const byId = (id) => document.getElementById(id);

// The text, with `draw(span, index)` in each span's place.
export function weave(text, spans, draw) {
  let position = 0;
  const parts = spans.flatMap((span, index) => {
    const before = text.slice(position, span.start);
    position = span.end;
    return [before, draw(span, index)];
  });
  return [...parts, text.slice(position)];
}

// The server's offsets count code points. Returns a function that turns one into JavaScript's offset in `text`.
export function offsetsIn(text) {
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return (offset) => offsets[offset];
}

// Whether a key belongs to an input method. Safari ends the composition before it reports the last key.
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

// Listens to the keys while `panel` is on show, wherever the focus is: a button loses it when it is disabled.
// `actionFor(event)` returns what to do in place of the browser's own action, if anything.
export function onKeys(panel, actionFor) {
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || isComposing(event) || !panel.offsetParent || event.target.closest("dialog, #key")) return;
    const act = actionFor(event);
    if (!act) return;
    event.preventDefault();
    act();
  });
}

// The words of a list, however the user has set them apart.
export function wordsIn(text) {
  return text.split(/[\s,;，；、]+/).filter(Boolean);
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
