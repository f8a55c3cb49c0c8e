// Stretches of a text, as `{start, end}`, and how they move when the text changes.

// The one stretch of `before` that differs from `after`, and by how much the rest shifts.
// Among equal characters, the `caret` in `after` says which were typed.
export function changeBetween(before, after, caret = 0) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (tail < Math.min(shorter, after.length - caret) && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (head < shorter - tail && before[head] === after[head]) head++;
  return { start: head, end: before.length - tail, shift: after.length - before.length };
}

// The span after a change, or null if the change touched it.
export function carried(span, change) {
  if (span.end <= change.start && span.start < change.start) return span;
  if (span.start >= change.end && span.end > change.end) return shifted(span, change.shift);
  return null;
}

export function shifted(span, shift) {
  return { ...span, start: span.start + shift, end: span.end + shift };
}

// An empty span, where something is to be inserted, overlaps only what stands on both its sides.
export function overlaps(one, other) {
  return one.start < other.end && other.start < one.end;
}

// A suggestion without the characters that stay as they are: for 图书官 → 图书馆, just 官 → 馆.
export function narrowed({ start, original, replacement }) {
  const change = changeBetween(original, replacement);
  return {
    start: start + change.start,
    end: start + change.end,
    original: original.slice(change.start, change.end),
    replacement: replacement.slice(change.start, change.end + change.shift),
  };
}
