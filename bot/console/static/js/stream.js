// Keeps one event stream open. Each connection starts with a snapshot, so there is nothing to resume.

import { address } from "./api.js";

const RETRY_MS = [300, 1000, 2000, 5000];
const SILENCE_MS = 30_000; // The server sends a pulse about every ten seconds.

export function follow(room, handlers, onConnection, signal) {
  let source, timer;
  let failures = 0;

  function stop() {
    source?.close();
    clearTimeout(timer);
  }

  function connect() {
    stop();
    // A browser allows a host six connections, and tabs in the background would use them up.
    if (document.hidden) return;
    source = new EventSource(address("/api/events", { room }));
    source.addEventListener("error", lost);
    timer = setTimeout(lost, SILENCE_MS);
    for (const [name, handle] of Object.entries({ pulse() {}, ...handlers })) {
      source.addEventListener(name, (event) => {
        clearTimeout(timer);
        timer = setTimeout(lost, SILENCE_MS);
        if (name === "snapshot") failures = 0;
        handle(JSON.parse(event.data));
        if (name === "snapshot") onConnection(true);
      });
    }
  }

  // The browser's own retrying gives up for good at the first error status, as from a proxy.
  function lost() {
    stop();
    onConnection(false);
    timer = setTimeout(connect, RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
  }

  if (signal.aborted) return;
  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", stop);
  connect();
}
