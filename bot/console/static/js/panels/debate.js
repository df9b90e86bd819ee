// Who holds which point, and what was shared. Each is a function of one answer of /api/panels.

import { avatar, colourOf } from "../circle.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { openTurn } from "../turn.js";
import { counted } from "../words.js";
import { panel } from "./readings.js";

export function views({ views: debate, ended }, reveal) {
  if (!debate) return null;
  const held = ({ text, holder, turn, standing }) =>
    h(
      turn ? "button.holder" : "div.holder",
      turn ? { type: "button", title: text, onclick: () => reveal(turn) } : { title: text },
      holder && avatar(holder),
      h(
        "span.said",
        {},
        holder ? h("bdi.name", { style: { "--colour": colourOf(holder) } }, holder) : h("span.chip", {}, "unsaid"),
        standing && h("span.chip", {}, standing),
        h("bdi", {}, text),
      ),
    );
  const point = (each) => h("li", {}, held(each), each.objection && h("div.objection", {}, held(each.objection)));
  const side = ({ answer, holders, points }) =>
    h(
      "div.side",
      {},
      answer && h("h3", { dir: "auto" }, answer),
      answer && h("p.note", {}, holders.join(", ") || "Nobody holds this yet."),
      h("ul", {}, points.map(point)),
    );
  return panel(
    "Views",
    ended ? "at the end" : "now",
    h("p.question", { dir: "auto" }, debate.question),
    debate.sides.map(side),
  );
}

export function documents({ documents: shared }) {
  if (!shared.length) return null;
  const row = ({ id, source, name, characters }) => {
    const about = { picture: "picture", unread: "not read" }[source] ?? counted(characters, "character");
    const button = { type: "button", disabled: source === "unread", onclick: () => openTurn(id) };
    return h("li", {}, h("button", button, icon("file"), h("bdi", {}, name), h("span.meta", {}, about)));
  };
  return panel("Documents", null, h("ul.documents", {}, shared.map(row)));
}
