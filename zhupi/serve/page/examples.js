// The texts behind every Example button.
import { button } from "./dom.js";

export const EXAMPLES = {
  writing: [
    "上个周末，我去图书官借了三个书。回家的时候下雨了，我跑的很快，可是衣服还是湿了。",
    "我學中文已經兩年了。雖然漢字很難，但是我覺的很有意思。",
  ],
  reading: [
    "他本来踌躇满志，可是面对这些晦涩的文献，也只能一筹莫展，在图书馆里徘徊。",
    "佢哋喺度食緊飯，傾起粵劇嘅唱腔同埋身段。",
  ],
  explain: [
    { obs1: "Jack went fishing at the lake.", obs2: "He had fish for dinner." },
    { obs1: "Tom planted tomato seeds in the spring.", obs2: "In summer he made a salad." },
  ],
};

// Puts a button for each of a panel's examples into it.
export function offerExamples(panel, use) {
  EXAMPLES[panel].forEach((example, index) => {
    const node = button(".quiet", "", () => use(example));
    Object.assign(node.dataset, { label: "example", value: index + 1 });
    document.querySelector(`#${panel} .examples`).append(node);
  });
}

// An example takes the place of an untouched example, and goes after any text of the user's own.
export function withExample(panel, text, example) {
  if (!text.trim() || EXAMPLES[panel].includes(text)) return example;
  return text.includes(example) ? text : `${text.trimEnd()}\n${example}`;
}
