// What the rooms have decided, each with its question, its count and its reasons.

import { roomName } from "../circle.js";
import { fromMarkup, h } from "../dom.js";
import { dotted, moment } from "../words.js";
import { listView, roomFilter } from "./list.js";

export function decisionList(context) {
  return listView(context, {
    title: "Decisions",
    about: "What hosts have recorded with /decide, and what members have stated outright.",
    nothing: "No decision is on the record yet.",
    filters: [roomFilter],
    key: ({ number }) => number,
    row({ number, room, time, standing, decision, question, count, vote, sides }, mark) {
      const linked = ({ text, id, dialogue }) =>
        dialogue ? h("a.quotation", { href: `#/dialogues/${dialogue}?at=${id}` }, mark(text)) : mark(text);
      const side = ({ answer, points }, row) =>
        h(
          "section.side",
          { "data-side": answer ? row : null },
          answer && h("h3", { dir: "auto" }, answer),
          h("ul", {}, points.map((each) => h("li", { dir: "auto" }, linked(each)))),
        );
      return h(
        "article.decision",
        {},
        h("p.meta", {}, dotted(`Decision ${number}`, roomName(room), moment(time), standing)),
        question && h("p.note", { dir: "auto" }, linked(question)),
        h("h2", { dir: "auto" }, linked(decision)),
        count && h("p", { dir: "auto" }, linked(count)),
        vote && fromMarkup(vote),
        sides.length > 0 && h("div.branches", {}, sides.map(side)),
      );
    },
  });
}
