// Shows the view that the address names. A view's signal is aborted when it is left.

import { explain, post } from "./api.js";
import { changes, circle, keepFresh, refresh } from "./circle.js";
import { fill, h, set } from "./dom.js";
import { showRail } from "./rail.js";
import { ignoreRepeats } from "./repeats.js";
import { castView } from "./views/cast.js";
import { councilList, councilView } from "./views/councils.js";
import { decisionList } from "./views/decisions.js";
import { dialogueList, dialogueView } from "./views/dialogues.js";
import { digestList, digestView } from "./views/digests.js";
import { experimentList, experimentView } from "./views/experiments.js";
import { journalList } from "./views/journals.js";
import { questionList, questionView } from "./views/questions.js";
import { roomView } from "./views/room.js";
import { shelfList } from "./views/shelf.js";
import { tokenView } from "./views/token.js";

// For each section: its list, and one of its items.
const VIEWS = new Map([
  ["rooms", [null, roomView]],
  ["cast", [castView, castView]],
  ["dialogues", [dialogueList, dialogueView]],
  ["questions", [questionList, questionView]],
  ["decisions", [decisionList, null]],
  ["digests", [digestList, digestView]],
  ["councils", [councilList, councilView]],
  ["journals", [journalList, null]],
  ["shelf", [shelfList, null]],
  ["experiments", [experimentList, experimentView]],
]);

const page = document.getElementById("page");
let leaving = null;

/** `again` is for the same page after an erasure: the reader keeps their place. */
async function show({ again = false } = {}) {
  const isFirst = !leaving;
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  page.setAttribute("aria-busy", true);
  const view = await viewFor(signal).catch(failure);
  if (signal.aborted) return;
  const top = scroller().scrollTop;
  const unfolded = [...page.querySelectorAll("details")].map((each) => each.open);
  fill(page, view).removeAttribute("aria-busy");
  if (again) {
    page.querySelectorAll("details").forEach((each, row) => (each.open = unfolded[row]));
    scroller().scrollTop = top;
  }
  const title = page.querySelector("[data-title]")?.dataset.title;
  document.title = title ? `${title} · Circle` : "Circle";
  const first = matchMedia("(pointer: fine)").matches && page.querySelector("[data-focus]");
  if (document.querySelector("dialog[open]")) return;
  if (first || !isFirst || page.querySelector(".document"))
    (first || scroller()).focus({ preventScroll: true });
}

/** Keys scroll only what holds the focus. */
function scroller() {
  const found = page.querySelector(".document, .transcript") ?? page;
  return found.hasAttribute("tabindex") ? found : set(found, { tabindex: -1 });
}

async function viewFor(signal) {
  await refresh();
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const home = circle.room ? ["rooms", circle.room] : ["dialogues"];
  const [section, id] = path ? path.split("/").map(decodeURIComponent) : home;
  if (!signal.aborted) showRail(section, id);
  const view = VIEWS.get(section)?.[id ? 1 : 0];
  if (!view) return message("There is no such page.");
  return view({ id, query: Object.fromEntries(new URLSearchParams(query)), signal });
}

function failure(error) {
  if (error.status === 401) return tokenView(show);
  return message(error instanceof URIError ? "There is no such page." : explain(error));
}

function message(text) {
  const again = h("button.button", { type: "button", onclick: show }, "Try again");
  return h("div.blank", { role: "alert" }, h("p", {}, text), again);
}

addEventListener("hashchange", show);
document.getElementById("skip").addEventListener("click", () => scroller().focus());
addEventListener("pointerdown", ({ target }) => {
  for (const menu of page.querySelectorAll(".dropdown[open]")) menu.open = menu.contains(target);
});
addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, textarea, select, dialog");
  const field = page.querySelector("[data-focus]");
  if (event.key !== "/" || isTyping || !field || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  field.focus();
});
// A view that is marked reads its words again by itself.
changes.addEventListener("erasure", () => {
  if (page.hasAttribute("aria-busy")) show();
  else if (!page.querySelector("[data-current]")) show({ again: true });
});
changes.addEventListener("locked", () => show());
ignoreRepeats();
keepFresh();
// A link does not tell the server that it came through TLS. A POST does, and gets a cookie that needs TLS.
if (location.protocol === "https:") await post("/api/session", { token: "" }).catch(() => {});
show();
