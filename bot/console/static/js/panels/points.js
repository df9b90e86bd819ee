// The map: what was argued on each side, granted, decided and left open. Every line leads to its turns.

import { colourOf } from "../circle.js";
import { h } from "../dom.js";
import { counted, spanned } from "../words.js";
import { panel } from "./readings.js";

const LISTS = { granted: "Granted", decisions: "Decided", open_questions: "Still open" };

export function points(map, reveal) {
  if (!map) return null;
  const quotation = ({ id, text }) =>
    h("button.said", { type: "button", onclick: () => reveal(id) }, h("bdi", {}, `“${text}”`));
  const link = ({ id, turn, persona }) =>
    h(
      "button.chip",
      { type: "button", style: { "--colour": colourOf(persona) }, onclick: () => reveal(id) },
      `${turn} ${persona ?? "a member"}`,
    );
  const point = ({ quote, outcome, count, turns }) => [
    quotation(quote),
    outcome && ["→ ", quotation(outcome)],
    h("div.behind", {}, h("span.meta", {}, counted(count, "turn")), turns.map(link)),
  ];
  const group = (title, items) =>
    items.length > 0 &&
    h(
      "div.points",
      {},
      h("h3", {}, title),
      h(
        "ul",
        {},
        items.map((item) => h("li", {}, item)),
      ),
    );
  const sides = [
    [1, map.answers[0] ?? "In favour"],
    [-1, map.answers[1] ?? "Against"],
    [null, "Topics"],
  ];
  const groups = [
    ...sides.map(([side, title]) => group(title, map.points.filter((each) => each.side === side).map(point))),
    ...Object.entries(LISTS).map(([key, title]) => group(title, map[key].map(quotation))),
  ].filter(Boolean);
  if (!groups.length) return null;
  const isUnjudged = !map.ended && map.points.some(({ side }) => side);
  return panel(
    "Points",
    spanned(map.span),
    groups,
    map.more > 0 && h("p.note", {}, `And ${counted(map.more, "smaller point")}.`),
    isUnjudged && h("p.note", {}, "Members' turns get their sides at the end."),
  );
}
