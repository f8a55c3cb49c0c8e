// Requests to the server. Each takes a `job` from status.js, which can cancel it and shows what it waits for.
import { askForKey, keyHeaders } from "./key.js";

// A failure that the page can explain. `message` holds a label's name and values.
export class Problem extends Error {
  constructor(...message) {
    super(message[0]);
    this.label = message;
  }
}

const FIELDS = { text: "fieldText", obs1: "obs1Prompt", obs2: "obs2Prompt", known: "knownPrompt", protect: "namesPrompt" };
const BY_STATUS = { 404: "absent", 408: "timedOut", 413: "tooLarge", 502: "unreachable", 503: "busy", 504: "timedOut" };
const BUSY_ATTEMPTS = 5;

// The server's own `detail` is in English and names its settings, so only the code is used.
function problemFor({ code, field, limit }, status) {
  const name = [FIELDS[field] ?? "fieldText"];
  const known = {
    text_too_long: ["tooLong", name, limit],
    empty: ["emptyField", name],
    not_english: ["notEnglish", name],
    invalid_unicode: ["brokenCharacter"],
    invalid_field: field in FIELDS ? ["unusableField", name] : ["failed"],
    body_too_large: ["overSize", Math.round((10 * limit) / 2 ** 20) / 10],
    too_many_files: ["overFiles", limit],
    too_many_characters: ["overCharacters", limit],
    foreign_origin: ["foreign"],
    foreign_host: ["foreign"],
    task_absent: ["absent"],
    task_failed: ["modelFailed"],
    model_unavailable: ["busy"],
    shutting_down: ["unreachable"],
  };
  return new Problem(...(known[code] ?? [BY_STATUS[status] ?? "failed"]));
}

// Returns the reply once it is a success. It asks for a missing key, and waits for a model that is loading.
async function post(route, headers, body, job) {
  const { signal } = job;
  for (let busy = 0; ; ) {
    const all = { ...headers, ...keyHeaders(), "X-Requested-With": "zhupi" };
    const reply = await connected(fetch(route, { method: "POST", headers: all, body, signal }));
    if (reply.ok) return reply;
    const refusal = await reply.json().catch(() => ({}));
    const seconds = Number(reply.headers.get("Retry-After"));
    if (reply.status === 401) {
      await job.waitFor(["keyNeeded"], askForKey(signal));
    } else if (reply.status === 503 && seconds && (refusal.code === "task_loading" || ++busy < BUSY_ATTEMPTS)) {
      await job.waitFor([busy ? "waitingTurn" : "waitingForModel"], pause(seconds));
    } else {
      throw problemFor(refusal, reply.status);
    }
  }
}

function connected(promise) {
  return promise.catch(() => Promise.reject(new Problem("unreachable")));
}

export function pause(seconds) {
  return new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
}

// Returns a task's results. A rejected input has a `problem`.
export async function ask(task, body, job) {
  const reply = await post(`v1/${task}`, { "Content-Type": "application/json" }, JSON.stringify(body), job);
  const { results, rejections = [] } = await connected(reply.json());
  for (const result of results.filter(({ error }) => error)) {
    result.problem = problemFor(rejections.find(({ row }) => row === result.row) ?? {});
  }
  return results;
}

export async function askOne(task, input, options, job) {
  const [result] = await ask(task, { inputs: [input], options }, job);
  if (result.problem) throw result.problem;
  return result;
}

// Sends files, reports the progress, and returns the result with its file as `blob`.
export async function upload(route, files, fields, job) {
  const form = new FormData();
  for (const { path, file } of files) form.append("files", new Blob([await current(path, file)]), path);
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  const reply = await post(`v1/${route}`, { Accept: "application/x-ndjson" }, form, job);
  for await (const { progress, error, result } of lines(reply)) {
    // Only the text shows whether a passage needs a model, so this may come after the reply has begun.
    if (error?.code === "task_loading") {
      await job.waitFor(["waitingForModel"], pause(2));
      return upload(route, files, fields, job);
    }
    if (error) throw problemFor(error);
    if (progress) job.report([`step_${progress.step}`, progress.done, progress.total], progress.share);
    if (!result) continue;
    if (result.content) result.blob = new Blob([fromBase64(result.content)], { type: result.media_type });
    return result;
  }
  throw new Problem("unreachable");
}

// A browser cannot read a file that was saved again after it was picked. `fetch` would call that a network error.
export async function current(path, file) {
  try {
    return await file.arrayBuffer();
  } catch {
    throw new Problem("fileChanged", path);
  }
}

async function* lines(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let begun = ""; ; ) {
    const { value, done } = await connected(reader.read());
    if (done) return;
    const [first, ...others] = value.split("\n");
    begun += first;
    for (const next of others) {
      yield JSON.parse(begun);
      begun = next;
    }
  }
}

function fromBase64(text) {
  const decoded = atob(text);
  return new Uint8Array(decoded.length).map((_, index) => decoded.charCodeAt(index));
}
