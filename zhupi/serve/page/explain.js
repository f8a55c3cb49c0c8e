// The tab that says what may have happened between two observations.
import { askOne } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { EXAMPLES, offerExamples } from "./examples.js";
import { label, onLanguage } from "./language.js";
import { Status } from "./status.js";
import { load, save } from "./store.js";

const SIDES = ["obs1", "obs2"];
const status = new Status(byId("explain-status"));
let result = null;
let aside = load("stories", []);

export function startExplain() {
  byId("explain-form").onsubmit = (event) => {
    event.preventDefault();
    explain();
  };
  // An example sets the user's own story aside, and a button brings it back.
  offerExamples("explain", (example) => {
    setAside([...aside, ...ownStories()]);
    write(example);
    explain();
  });
  byId("own-story").onclick = () => {
    const last = aside.at(-1);
    setAside([...ownStories(), ...aside.slice(0, -1)]);
    write(last);
    byId("obs1").focus();
  };
  byId("own-story").hidden = !aside.length;
  for (const side of SIDES) byId(side).addEventListener("input", compare);
  onLanguage(draw);
}

// The story in the fields, unless it is empty or an untouched example.
function ownStories() {
  const own = story();
  const isExample = EXAMPLES.explain.some((one) => SIDES.every((side) => one[side] === own[side]));
  return !isExample && (own.obs1 || own.obs2) ? [own] : [];
}

function setAside(stories) {
  aside = stories;
  save("stories", stories);
  byId("own-story").hidden = !stories.length;
}

function story() {
  return Object.fromEntries(SIDES.map((side) => [side, byId(side).value]));
}

function write(values) {
  for (const side of SIDES) Object.assign(byId(side), { value: values[side] }).dispatchEvent(new Event("input"));
}

function explain() {
  const missing = SIDES.find((side) => !byId(side).value.trim());
  if (missing) return status.warn("emptyField", [`${missing}Prompt`]);
  status.run(["thinking"], async (job) => {
    const asked = story();
    const answer = await askOne("explain", asked, {}, job);
    job.signal.throwIfAborted();
    result = { ...answer, ...asked };
    draw();
    return verdict();
  });
}

function isCurrent() {
  return SIDES.every((side) => result[side] === byId(side).value);
}

function verdict() {
  return [!isCurrent() ? "storyChanged" : result.all_rejected ? "allRejected" : "explained"];
}

// A result for another story than the one in the fields is hidden.
function compare() {
  if (!result) return;
  byId("explain-result").hidden = !isCurrent();
  if (!status.isRunning) status.say(...verdict());
}

function draw() {
  if (!result) return;
  byId("explain-result").hidden = !isCurrent();
  const { obs1, obs2, hypothesis, candidates, facts } = result;
  const told = [element("li", {}, obs1), element("li.hypothesis", {}, hypothesis), element("li", {}, obs2)];
  fill(byId("explain-result"),
    element("div.box", {}, element("ol.story", { lang: "en" }, told)),
    candidates.length > 1 && element("div.box", {}, element("h2", {}, label("candidates")), element("ol.rows", {}, candidates.map(candidate))),
    facts.length > 0 && element("div.box.columns", {}, SIDES.map((side) => about(side, facts.filter((fact) => fact.observation === side)))));
}

function candidate({ text, kept, contradicts_obs1: first, contradicts_obs2: second }) {
  const verdict = kept ? "kept" : first && second ? "againstBoth" : first ? "against1" : second ? "against2" : "setAside";
  return element("li", {}, element(kept ? "span.candidate" : "del.candidate", { lang: "en" }, text), element("span.faint", {}, label(verdict)));
}

function about(side, facts) {
  const entries = facts.map(({ relation, text }) => [element("dt", {}, label(relation)), element("dd", { lang: "en" }, text)]);
  return facts.length > 0 && element("div", {}, element("h2", {}, label(side)), element("dl", {}, entries));
}
