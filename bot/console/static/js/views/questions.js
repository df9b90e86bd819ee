// Followed questions: the list, and where one stands, as a map of the members' points.

import { get } from "../api.js";
import { roomName } from "../circle.js";
import { h } from "../dom.js";
import { heading } from "../parts.js";
import { counted, dotted, moment } from "../words.js";
import { linkRow, listView, roomFilter } from "./list.js";

const LISTS = { compromises: "Compromises", changes: "Changed minds", open_questions: "Still open" };

const about = ({ room, until }) =>
  dotted(roomName(room), `${new Date(until) > new Date() ? "followed until" : "ended"} ${moment(until)}`);

export function questionList(context) {
  return listView(context, {
    title: "Questions",
    about: "The questions that rooms follow, with /follow. A search also reads what was said on them.",
    nothing: "No room has followed a question yet.",
    filters: [roomFilter],
    key: ({ id }) => id,
    row: (each, mark) =>
      linkRow({
        href: `#/questions/${each.id}`,
        title: mark(each.question),
        text: each.match && mark(each.match),
        meta: about(each),
      }),
  });
}

export async function questionView({ id, signal }) {
  const standing = await get(`/api/questions/${encodeURIComponent(id)}`, {}, signal);
  const { question, answers, points, unraised, members, unread } = standing;
  const said = ({ text, source: at, dialogue, members: people }) =>
    h(
      "li",
      {},
      h("a.quotation", { href: `#/dialogues/${dialogue}?at=${at}`, dir: "auto" }, `“${text}”`),
      people > 1 && h("p.meta", {}, counted(people, "member")),
    );
  const group = (title, items, side) =>
    h("section.side", { "data-side": side }, h("h3", { dir: "auto" }, title), h("ul", {}, items));
  const on = (side) => points.filter((each) => each.side === side).map(said);
  const others = [
    [answers.length ? "Other points" : "Points", on(null)],
    ...Object.entries(LISTS).map(([key, title]) => [title, standing[key].map(said)]),
    ["Nobody has raised (the circle’s own)", unraised.map(({ text }) => h("li", { dir: "auto" }, text))],
  ];
  const above = dotted(about(standing), counted(members, "member"), unread > 0 && `${unread} not yet read`);
  const map = h(
    "div.argument",
    {},
    answers.length > 0 && h("div.branches", {}, answers.map((answer, side) => group(answer, on(side), side))),
    others.map(([title, items]) => items.length > 0 && h("div.points", {}, group(title, items))),
  );
  return h("div.document", {}, h("div.column", {}, heading({ back: "Questions", above, title: question }), map));
}
