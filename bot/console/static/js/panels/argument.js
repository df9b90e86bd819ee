// The map of the argument: the question, each side's points, and the objections under them.
// The ledger's part follows each turn. What only the analysis finds comes when the circle rests.

import { avatar, colourOf } from "../circle.js";
import { h, set } from "../dom.js";
import { icon } from "../icons.js";
import { openTurn } from "../turn.js";
import { counted, spanned } from "../words.js";

const LISTS = { granted: "Granted", decisions: "Decided", open_questions: "Still open" };
const STANDINGS = { said: "Unanswered", answered: "Answered", granted: "Granted" };

/** `panels` and `map` are the answers of those routes, or null. Returns nothing if nothing was argued. */
export function argument(panels, map, reveal) {
  const { views, earlier_views: earlier = [] } = panels ?? {};
  const ledgers = views ? [views, ...earlier] : [];
  const drawn = ledgers.map((each) => ledger(each, reveal));
  const found = map ? analysis(map, turnsIn(ledgers), reveal) : [];
  const before = drawn.slice(1).map((each) => h("details.folded", {}, h("summary", {}, "An earlier question"), each));
  return [...drawn.slice(0, 1), ...found, ...before];
}

/** Which side each point is on, by its id, for the orbits. */
export function sidesOfPoints({ views, earlier_views }) {
  const sides = [views, ...earlier_views].flatMap((each) => each?.sides.map((side, row) => [side, row]) ?? []);
  return new Map(
    sides.flatMap(([{ answer, points }, row]) =>
      points.flatMap(({ id, objection }) => [
        [id, answer ? row : null],
        [objection?.id, answer ? 1 - row : null],
      ]),
    ),
  );
}

function turnsIn(ledgers) {
  const points = ledgers.flatMap(({ sides }) => sides.flatMap((side) => side.points));
  return new Set(points.flatMap((each) => [each.turn, each.objection?.turn, ...each.backers]));
}

function ledger({ question, asked_in, sides, sources }, reveal) {
  const held = ({ id, text, holder, turn, passage, by_a_member, backers }) => {
    const source = passage && sources[passage[0]];
    const colour = by_a_member ? "var(--ink)" : colourOf(holder);
    const open = () => openTurn(passage[0], { passage: passage.slice(1) });
    return h(
      "div.held",
      { "data-point": id },
      turn
        ? h("button.claim", { type: "button", dir: "auto", onclick: () => reveal(turn) }, text)
        : h("p.claim", { dir: "auto" }, text),
      h(
        "p.behind",
        {},
        holder && [avatar(holder, !by_a_member), h("bdi.name", { style: { "--colour": colour } }, holder)],
        backers.length > 0 &&
          h("button.chip", { type: "button", onclick: () => reveal(backers[0]) }, `backed by ${backers.length}`),
        source && h("button.chip.source", { type: "button", onclick: open }, icon("file"), h("bdi", {}, source)),
      ),
    );
  };
  const point = ({ state, objection, granted_by, ...own }) => {
    const card = held(own);
    const standing = STANDINGS[state] && STANDINGS[state] + (granted_by ? ` by ${granted_by}` : "");
    if (standing) card.lastChild.append(h("span.chip.standing", {}, standing));
    const answer = objection?.turn && h("div.objection", {}, held(objection));
    return h("li", { "data-state": state }, card, answer);
  };
  const side = ({ answer, holders, points }, row) => {
    const [made, unsaid] = [true, false].map((isMade) => points.filter((each) => Boolean(each.turn) === isMade));
    const open = made.filter(({ state }) => state === "said").length;
    return h(
      "section.side",
      { "data-side": answer ? row : null },
      answer && h("h3", { dir: "auto" }, answer),
      answer && h("p.note", {}, holders.join(", ") || "Nobody holds this yet."),
      made.length > 0 && h("p.meta", {}, counted(made.length, "point"), open > 0 && `, ${open} unanswered`),
      h("ul", {}, made.map(point)),
      unsaid.length > 0 && [h("p.label", {}, "Not yet made"), h("ul.unsaid", {}, unsaid.map(point))],
    );
  };
  const asked = h("button", { type: "button", dir: "auto", onclick: () => reveal(asked_in) }, question);
  return h("div.ledger", {}, h("h2.question", {}, asked), h("div.branches", {}, sides.map(side)));
}

/** Without the points that a ledger shows already. */
function analysis(map, inLedgers, reveal) {
  const quotation = ({ id, text }) =>
    h("button.claim.said", { type: "button", dir: "auto", onclick: () => reveal(id) }, `“${text}”`);
  const link = ({ id, turn, persona }) =>
    h(
      "button.chip",
      { type: "button", style: { "--colour": colourOf(persona) }, onclick: () => reveal(id) },
      `${turn} ${persona ?? "a member"}`,
    );
  const point = ({ quote, outcome, count, turns }) => [
    quotation(quote),
    h("p.behind", {}, h("span.meta", {}, counted(count, "turn")), turns.map(link)),
    outcome && h("div.objection", {}, quotation(outcome)),
  ];
  const group = (title, items) =>
    items.length > 0 &&
    h("section.side.points", {}, h("h3", {}, title), h("ul", {}, items.map((item) => h("li", {}, item))));
  const own = map.points.filter(({ quote }) => !inLedgers.has(quote.id));
  const on = (side, title) => group(title, own.filter((each) => each.side === side).map(point));
  const sides = [on(1, "In favour"), on(-1, "Against")].map((each, row) => each && set(each, { "data-side": row }));
  const lists = Object.entries(LISTS).filter(([key]) => key !== "granted" || !inLedgers.size);
  const rest = [on(null, "Topics"), ...lists.map(([key, title]) => group(title, map[key].map(quotation)))];
  if (![...sides, ...rest].some(Boolean)) return [];
  return [
    h("p.label", {}, `${inLedgers.size ? "Also found" : "Found"} in ${spanned(map.span)}`),
    sides.some(Boolean) && h("div.branches", {}, sides),
    rest,
    map.more > 0 && h("p.note", {}, `And ${counted(map.more, "smaller point")}.`),
  ];
}
