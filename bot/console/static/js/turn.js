// The making of one turn: why that persona spoke, what it was asked, and what the model wrote.

import { explain, get } from "./api.js";
import { avatar, changes, colourOf } from "./circle.js";
import { bar, fill, fromMarkup, h } from "./dom.js";
import { icon } from "./icons.js";
import { facts, verbatim } from "./parts.js";
import { dotted, figure, moment, signed, spaced } from "./words.js";

/** Also for something that was shared, in which a `passage` is marked. An experiment's run has its own `path`. */
export function openTurn(id, { path = `/api/turns/${id}`, passage = null } = {}) {
  const content = h("div.content", { tabindex: 0 }, h("p.note", {}, "Loading…"));
  const title = h("h2", { id: "sheet-title" }, "Turn");
  const close = h("button.button.quiet", { type: "button", "aria-label": "Close" }, icon("close"));
  const sheet = h(
    "dialog.sheet",
    { "aria-labelledby": "sheet-title" },
    h("header", {}, title, close),
    content,
  );
  const gone = new AbortController();
  close.addEventListener("click", () => sheet.close());
  sheet.addEventListener("click", (event) => event.target === sheet && sheet.close());
  sheet.addEventListener("close", () => (sheet.remove(), gone.abort()));
  addEventListener("hashchange", () => sheet.close(), { signal: gone.signal });
  document.body.append(sheet);
  sheet.showModal();
  changes.addEventListener("erasure", read, { signal: gone.signal });
  read();

  async function read() {
    try {
      const turn = await get(path);
      const when = h("span.meta", {}, dotted(turn.turn && `turn ${turn.turn}`, moment(turn.time)));
      const face = turn.source ? icon("file") : avatar(turn.speaker, turn.kind === "persona");
      fill(title, face, h("bdi", {}, turn.speaker), when);
      if (turn.source === "picture")
        fill(content, h("img.picture", { src: `${path}/picture`, alt: turn.speaker }));
      else fill(content, h("p.text", { dir: "auto" }, withPassage(turn.text, passage)), !turn.source && making(turn));
      content.querySelector("mark")?.scrollIntoView({ block: "center" });
    } catch (error) {
      fill(title, "Turn");
      fill(content, h("p.note", { role: "alert" }, explain(error)));
    }
  }
}

/** The server counts characters, and a string's own indices count their halves. */
function withPassage(text, passage) {
  if (!passage) return text;
  const part = (start, end) => [...text].slice(start, end).join("");
  return [part(0, passage[0]), h("mark", {}, part(...passage)), part(passage[1])];
}

function making({ speaker, generation }) {
  if (!generation) return h("p.note", {}, "No model wrote this here, so it has no prompt.");
  const { why, sampling, prompt } = generation;
  const body = generation.bodies.personas[speaker];
  const urges = Object.entries(why.urges).sort((a, b) => b[1] - a[1]);
  const barred = (name) => why.barred.includes(name) && h("span.meta", {}, " not free");
  const tokens = `${generation.prompt_tokens ?? "?"} read, ${generation.reply_tokens ?? "?"} written`;
  return [
    h("h3", {}, "Why"),
    fromMarkup(generation.reasons),
    h(
      "div.pair",
      {},
      ranking(generation.compared, urges, colourOf, barred),
      ranking("Strongest pulls", Object.entries(why.pulls), () => colourOf(speaker)),
    ),
    facts({
      Subject: `${body.subject} (${signed(body.topic_interest)})`,
      Mood: `${body.mood} (${signed(body.tone)})`,
      Model: `${generation.model} on ${generation.backend}`,
      Sampling: Object.entries(sampling)
        .filter(([, value]) => value != null)
        .map(([name, value]) => `${spaced(name)} ${value}`)
        .join(", "),
      Tokens: tokens + (generation.estimated ? " (estimated)" : ""),
      Time: `${figure(generation.seconds, 1)} s`,
      Attempts: generation.attempts,
      "Soft faults": why.soft_faults?.map(spaced).join(", ") || "none",
    }),
    h("h3", {}, "Raw reply"),
    verbatim(generation.raw),
    h("h3", {}, "Prompt"),
    !generation.prompt_is_exact && h("p.note", {}, "Words in it have been edited or erased since."),
    prompt.map((part) => [h("p.label", {}, part.role), verbatim(part.content)]),
  ];
}

function ranking(title, pairs, colour, remark = () => null) {
  const most = Math.max(...pairs.map(([, value]) => value));
  const rows = pairs.map(([name, value]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, name, remark(name)),
      h("td.gauge", {}, bar(value / most, colour(name))),
      h("td.number", {}, figure(value)),
    ),
  );
  return h("table.ranking", {}, h("caption.label", {}, title), h("tbody", {}, rows));
}
