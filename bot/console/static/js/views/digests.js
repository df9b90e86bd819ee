// The days on which a room talked, and the digest of one.

import { address, get } from "../api.js";
import { roomName } from "../circle.js";
import { h } from "../dom.js";
import { heading, report, saveButton } from "../parts.js";
import { counted, day, dotted } from "../words.js";
import { linkRow, listView, roomFilter } from "./list.js";

export function digestList(context) {
  return listView(context, {
    title: "Digests",
    about: "How the talk moved, one room and one day at a time. A search finds a day by what was said on it.",
    nothing: "No room has talked yet.",
    filters: [roomFilter],
    key: ({ date, room }) => `${date} ${room}`,
    row: ({ date, room, dialogues, turns, opening, match }, mark) =>
      linkRow({
        href: address(`#/digests/${date}`, { room }),
        title: day(date),
        text: mark(match ?? opening),
        meta: dotted(roomName(room), counted(dialogues, "dialogue"), counted(turns, "turn")),
      }),
  });
}

export async function digestView({ id, query: { room }, signal }) {
  const digest = await get(`/api/digests/${encodeURIComponent(id)}`, { room }, signal);
  const top = heading(
    { back: "Digests", above: roomName(room), title: day(id) },
    saveButton("Markdown", `digest-${id}.md`, digest.markdown),
    saveButton("JSON", `digest-${id}.json`, JSON.stringify(digest.data, null, 1)),
  );
  return h("div.document", {}, h("div.column", {}, top, report(digest)));
}
