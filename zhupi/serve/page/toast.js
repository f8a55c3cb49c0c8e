// A short confirmation at the foot of the window.
import { byId } from "./dom.js";
import { label } from "./language.js";

let timer;

export function toast(...message) {
  byId("toast").textContent = label(...message);
  clearTimeout(timer);
  timer = setTimeout(() => byId("toast").replaceChildren(), 4000);
}
