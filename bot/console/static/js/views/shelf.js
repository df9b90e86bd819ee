// The documents that rooms keep on their shelves.

import { roomName } from "../circle.js";
import { set } from "../dom.js";
import { openTurn } from "../turn.js";
import { counted, dotted, moment } from "../words.js";
import { linkRow, listView, roomFilter } from "./list.js";

export function shelfList(context) {
  return listView(context, {
    title: "Shelf",
    about: "The documents that each room keeps at hand. A host adds one with /host shelve.",
    nothing: "No room has a document on its shelf.",
    filters: [roomFilter],
    key: ({ id }) => id,
    row({ id, room, name, time, characters, excerpt }, mark) {
      const meta = dotted(roomName(room), moment(time), counted(characters, "character"));
      const row = linkRow({ href: "#/shelf", title: mark(name), text: mark(excerpt), meta });
      return set(row, { onclick: (event) => (event.preventDefault(), openTurn(id)) });
    },
  });
}
