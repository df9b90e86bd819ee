// What the personas wrote to themselves.

import { circle, roomName } from "../circle.js";
import { h } from "../dom.js";
import { speech } from "../transcript.js";
import { dotted, moment } from "../words.js";
import { listView, roomFilter } from "./list.js";

export function journalList(context) {
  return listView(context, {
    title: "Journals",
    about: "Each persona who spoke reflects when a dialogue ends, and draws on that in the next.",
    nothing: "No persona has written anything yet.",
    filters: [
      ["persona", "All personas", () => [...circle.cast, ...circle.others].map(({ name }) => [name, name])],
      roomFilter,
    ],
    key: ({ id }) => id,
    row({ persona, text, time, room, dialogue }, mark) {
      const source = h("a.meta", { href: `#/dialogues/${dialogue}` }, `after dialogue ${dialogue}`);
      return speech(
        persona,
        true,
        [h("span.meta", {}, dotted(roomName(room), moment(time))), source],
        mark(text),
      );
    },
  });
}
