// Cutting a draft into the pieces that are checked, each by itself.

// A single line break ends nothing: in text pasted from a PDF, a sentence runs on, and the server joins it.
const END = /(?:[。！？]|(?<=\p{Script=Han})[.?!](?![\w/]))[。！？…”’」』）》】!?"')]*|\n[^\S\n]*\n/gu;
const HANZI = /\p{Script=Han}/u;
const LONGEST = 500;
const PAUSES = ["\n", "；", "，", " "];

// Everyday characters that only one script has.
const TRADITIONAL = /[們這個來說為時會對學國過還沒見樣點經發現開關問間長東車書話認識讓覺號愛歡買]/gu;
const SIMPLIFIED = /[们这个来说为时会对学国过还没见样点经发现开关问间长东车书话认识让觉号爱欢买]/gu;

// Returns `{start, text}` for each sentence that has Chinese in it.
export function sentencesOf(text) {
  const found = [];
  let start = 0;
  for (const end of [...Array.from(text.matchAll(END), (match) => match.index + match[0].length), text.length]) {
    while (start < end) {
      const piece = text.slice(start, end - start > LONGEST ? start + cutAt(text.slice(start, start + LONGEST)) : end);
      if (HANZI.test(piece)) found.push({ start: start + piece.search(/\S/), text: piece.trim() });
      start += piece.length;
    }
  }
  return found;
}

function cutAt(text) {
  const pause = PAUSES.map((mark) => text.lastIndexOf(mark)).find((index) => index > LONGEST / 4);
  return pause ? pause + 1 : text.replace(/[\ud800-\udbff]$/, "").length;
}

export function isTraditional(text) {
  return (text.match(TRADITIONAL)?.length ?? 0) > (text.match(SIMPLIFIED)?.length ?? 0);
}

// The server tells the script from the text that it is sent, and a short sentence may not show it.
// So in a traditional draft, such a sentence is followed by one that does.
export function withScriptCue(sentence) {
  return isTraditional(sentence) ? sentence : `${sentence}\n\n謝謝你們。`;
}

export function isFinished(sentence) {
  return sentence.search(END) >= 0;
}
