// Children that are strings become text nodes, so nothing that a user wrote is ever parsed as markup.
export function element(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

// The text, with `draw(span, index)` in each span's place. Offsets count code points, unlike JavaScript's.
export function weave(text, spans, draw) {
  const characters = Array.from(text);
  let position = 0;
  const parts = spans.map((span, index) => {
    const before = characters.slice(position, span.start).join("");
    position = span.end;
    return [before, draw(span, index)];
  });
  return [...parts.flat(), characters.slice(position).join("")];
}
