// The red ink over the editor.
//
// The editor is a plain textarea, so input methods, selection and pasting are the browser's own. Over it lies an
// invisible copy of each line, laid out alike, which shows where each mark belongs. Drawing never touches the textarea.
import { element } from "./dom.js";
import { label, language } from "./language.js";

export class Sheet {
  #node;
  #lines = [];
  #drawn = new Map();
  #places = new WeakMap();
  #last = ["", []];
  #width = 0;

  constructor(node, onLayout) {
    this.#node = node;
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width === this.#width) return;
      this.#width = contentRect.width;
      requestAnimationFrame(() => {
        this.reset();
        this.draw(...this.#last);
        onLayout();
      });
    }).observe(node);
  }

  // Makes the next `draw` start from nothing.
  reset() {
    this.#lines = [];
  }

  // Only the lines whose text or marks changed are made anew.
  draw(text, marks) {
    this.#last = [text, marks];
    const [earlier, lines] = [this.#lines, linesOf(text, marks)];
    const shorter = Math.min(earlier.length, lines.length);
    let [head, tail] = [0, 0];
    while (head < shorter && earlier[head].key === lines[head].key) head++;
    while (tail < shorter - head && earlier.at(-1 - tail).key === lines.at(-1 - tail).key) tail++;
    const changed = lines.slice(head, lines.length - tail);
    lines.forEach((line, index) => {
      if (index < head) line.node = earlier[index].node;
      else if (index >= lines.length - tail) line.node = earlier.at(index - lines.length).node;
      else line.node = element("div.line", {}, element("span", {}, line.text || " "));
    });
    if (!earlier.length) this.#node.replaceChildren();
    for (const { node } of earlier.slice(head, earlier.length - tail)) node.remove();
    const following = tail ? lines.at(-tail).node : null;
    for (const { node } of changed) this.#node.insertBefore(node, following);
    // All are measured before any is drawn, so that the browser lays the text out once.
    const inks = changed.map(inkFor);
    changed.forEach(({ node }, index) => node.append(...inks[index]));
    this.#lines = lines;
    this.#drawn.clear();
    for (const { node, marks } of lines) {
      marks.forEach((mark, index) => {
        this.#drawn.set(mark, node.children[index + 1]);
        this.#places.set(node.children[index + 1], mark);
      });
    }
  }

  nodeOf(mark) {
    return this.#drawn.get(mark);
  }

  // The mark that an element of the ink belongs to.
  markOf(target) {
    return this.#places.get(target.closest(".mark"));
  }

  // The mark at a point of the window. A mouse clicks through to the textarea, so that the caret still follows it.
  markAt(x, y) {
    const isUnder = (node) => {
      const { left, right, top, bottom } = node.getBoundingClientRect();
      return left <= x && x <= right && top <= y && y <= bottom;
    };
    const line = this.#lines.find(({ node, marks }) => marks.length && isUnder(node));
    return line?.marks.find((mark) => [...this.nodeOf(mark).children].some(isUnder));
  }
}

function linesOf(text, marks) {
  let [start, index] = [0, 0];
  return text.split("\n").map((text) => {
    const line = { text, start, marks: [], key: text };
    start += text.length + 1;
    for (; index < marks.length && marks[index].start < start; index++) {
      const mark = marks[index];
      line.marks.push(mark);
      line.key += `\n${mark.start - line.start} ${mark.original} ${mark.replacement} ${mark.look} ${mark.text} ${mark.notes?.en.name}`;
    }
    return line;
  });
}

function inkFor({ node, text, start, marks }) {
  if (!marks.length) return [];
  const origin = node.getBoundingClientRect();
  const em = parseFloat(getComputedStyle(node).getPropertyValue("--ink-size"));
  let taken = { top: -1, right: 0 };
  return marks.map((mark) => {
    const boxes = boxesOf(node.firstChild.firstChild, mark.start - start, Math.min(mark.end - start, text.length), origin);
    const [first] = boxes;
    const written = mark.look === "remark" ? "✎" : mark.replacement.trim() || "✕";
    const width = Math.min(([...written].length + 0.4) * em, origin.width);
    // The correction stands over the middle of its word, but gives way to its neighbour and to the margins.
    const least = taken.top === first.top ? taken.right : -em / 2;
    const left = Math.min(Math.max(first.left + first.width / 2 - width / 2, least), origin.width + em / 2 - width);
    taken = { top: first.top, right: left + width };
    const ink = element("button.ink", { type: "button", tabIndex: -1, ariaLabel: nameOf(mark), ariaHasPopup: "dialog" }, written);
    const kind = !mark.original ? "insertion" : mark.replacement ? "replacement" : "deletion";
    // In a student's essay, a mark's `look` says whether it is decided, or is a comment.
    return element(mark.look === "remark" ? "span.mark.as-remark" : `span.mark.${kind}.as-${mark.look ?? "plain"}`, {},
      placed(ink, { left, top: first.top, width }),
      boxes.map(stroke));
  });
}

// Where a stretch of a text node is, line by line. An empty stretch is the edge of the character before it.
function boxesOf(text, start, end, origin) {
  const range = new Range();
  range.setStart(text, start === end ? Math.max(start - 1, 0) : start);
  range.setEnd(text, Math.max(end, 1));
  const rectangles = [...range.getClientRects()].filter(({ width }) => width);
  return (rectangles.length ? rectangles : [origin]).map(({ left, top, width, height }) => ({
    left: left - origin.left + (start === end && start ? width : 0),
    top: top - origin.top + height / 2,
    width: start === end ? 0 : width,
  }));
}

// A deletion is struck from corner to corner, since a level line would turn 了 into 子, and hide 一.
function stroke(box) {
  const node = placed(element("span.stroke"), box);
  node.style.setProperty("--slope", `${Math.atan2(16, box.width)}rad`);
  return node;
}

function placed(node, box) {
  for (const [side, pixels] of Object.entries(box)) node.style[side] = `${pixels}px`;
  return node;
}

export function nameOf({ original, replacement, notes, look, text }) {
  if (look === "remark") return label("named", ["comment"], text);
  const change = !original ? label("insert", replacement) : replacement ? `${original} → ${replacement}` : label("remove", original);
  const name = label("named", notes?.[language()].name ?? ["ownCorrection"], change);
  return ["accepted", "rejected"].includes(look) ? label("named", [look], name) : name;
}
