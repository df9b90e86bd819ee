// Lines on their way to the server, in order. They outlive a reload, and each has a key, so that one
// whose answer was lost can be sent again without being said twice.

import { post } from "./api.js";
import { kept } from "./kept.js";

const RETRY_MS = 1500;
const PATIENCE_MS = 30_000; // A connection can die without a word, as when a phone changes networks.
const PASSING = [502, 504]; // A proxy's words for a server that is away.

export const outbox = new EventTarget();

const saved = kept("outbox", []);
export const waiting = saved.read();
export const refused = []; // Until the composer, which may not be on the page, takes them back.
let isSending = false;

/** `typed` is what to put back into the box if the line is refused, and `shared` is a file. */
export function send(text, typed = null, shared = null) {
  const key = [...crypto.getRandomValues(new Uint32Array(4))].map((each) => each.toString(36)).join("-");
  waiting.push({ text, key, typed, shared });
  changed();
  flush();
}

export async function flush() {
  if (isSending) return;
  isSending = true;
  while (waiting.length) {
    const { text, key, typed, shared } = waiting[0];
    const error = await post("/api/say", { text, key, ...shared }, AbortSignal.timeout(PATIENCE_MS)).then(
      () => null,
      (failure) => failure,
    );
    if (error && (!error.status || PASSING.includes(error.status))) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    waiting.shift();
    if (error) refused.push({ error, typed, shared });
    changed();
  }
  isSending = false;
}

function changed() {
  saved.write(waiting.filter(({ shared }) => !shared)); // This stands if a file is too large to be kept.
  saved.write(waiting);
  outbox.dispatchEvent(new Event("change"));
}
