// Past dialogues: the list, and one of them with its instruments and its analysis.

import { address, get } from "../api.js";
import { avatar, changes, roomName } from "../circle.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { basinColour } from "../panels/readings.js";
import { exportMenu, heading, report, saveButton } from "../parts.js";
import { Stage } from "../stage.js";
import { Transcript } from "../transcript.js";
import { counted, dotted, moment } from "../words.js";
import { linkRow, listView, roomFilter } from "./list.js";

const ERASED = "(Nothing is left of this dialogue)";

export function dialogueList(context) {
  return listView(context, {
    title: "Dialogues",
    about:
      "Everything said in every room. A search finds messages with all its words; quotes keep a phrase together.",
    nothing: "No dialogue has been held yet.",
    filters: [roomFilter],
    actions: (wanted) => exportMenu(wanted),
    key: ({ id }) => id,
    row: ({ id, match, basin, ...dialogue }, mark) =>
      linkRow({
        href: address(`#/dialogues/${id}`, { at: match?.turn !== 1 && match?.id }),
        title: mark(dialogue.opening ?? ERASED),
        text: match && match.text !== dialogue.opening && [h("b", {}, mark(match.speaker), ": "), mark(match.text)],
        meta: about(dialogue),
        beside: [
          basin && h("span.chip.name", { style: { "--colour": basinColour(basin) } }, basin),
          h(
            "span.stack",
            { title: dialogue.speakers.join(", ") },
            dialogue.speakers.slice(0, 7).map((name) => avatar(name)),
          ),
        ],
      }),
  });
}

export async function dialogueView({ id, query, signal }) {
  const path = `/api/dialogues/${encodeURIComponent(id)}`;
  let dialogue = await get(path, {}, signal);
  const at = Number(query.at);
  if (at > dialogue.entries.at(-1)?.id) dialogue = await get(path, { after: at - 1 }, signal);
  const title = dialogue.opening ?? ERASED;
  const above = h("span", {}, about(dialogue));
  const named = { back: "Dialogues", above, title, name: `Dialogue ${id}` };
  if (query.show === "analysis") return analysisView(id, named, await get(`${path}/analysis`, {}, signal));

  const transcript = new Transcript({ live: !dialogue.ended_at && !at && !dialogue.later });
  const room = { href: `#/rooms/${encodeURIComponent(dialogue.room)}`, hidden: Boolean(dialogue.ended_at) };
  const toRoom = h("a.button", room, icon("room"), h("span", {}, "Go to its room"));
  const analyse = { href: `#/dialogues/${id}?show=analysis`, "aria-label": "Analyze" };
  const actions = [
    toRoom,
    h("a.button", analyse, icon("analyse"), h("span", {}, "Analyze")),
    exportMenu(() => ({ dialogue: id })),
  ];
  const stage = new Stage(heading(named, actions), transcript, null, signal);
  transcript.replace(dialogue.id, dialogue.entries, dialogue);
  stage.instruments.update(dialogue.id);
  async function follow(options) {
    stage.instruments.update(dialogue.id, [], options);
    dialogue = await get(path, {}, signal);
    fill(stage.element.querySelector("h1"), dialogue.opening ?? ERASED);
    fill(above, about(dialogue));
    toRoom.hidden = Boolean(dialogue.ended_at);
    await transcript.catchUp();
  }
  const reread = () => follow({ kept: false }).then(() => transcript.reread());
  changes.addEventListener("news", () => dialogue.ended_at || follow().catch(() => {}), { signal });
  // Whatever keeps it from being read, the page then says so instead.
  const giveUp = () => signal.aborted || dispatchEvent(new Event("hashchange"));
  changes.addEventListener("erasure", () => reread().catch(giveUp), { signal });
  if (at) requestAnimationFrame(() => transcript.reveal(at));
  return stage.element;
}

function analysisView(id, named, analysis) {
  const actions = [
    h("a.button", { href: `#/dialogues/${id}` }, icon("dialogues"), "Transcript"),
    analysis.markdown && saveButton("Markdown", `dialogue-${id}.md`, analysis.markdown),
  ];
  return h("div.document", {}, h("div.column", {}, heading(named, actions), report(analysis)));
}

function about({ id, room, started_at, ended_at, turns }) {
  return dotted(`Dialogue ${id}`, roomName(room), moment(started_at), counted(turns, "turn"), !ended_at && "open");
}
