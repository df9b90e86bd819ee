// Who holds which view, and what was shared. Each is a function of one answer of /api/panels.

import { avatar, colourOf } from "../circle.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { openTurn } from "../turn.js";
import { counted } from "../words.js";
import { panel } from "./readings.js";

export function views({ views: debate, ended }, reveal) {
  if (!debate) return null;
  const holder = ({ name, moved_by, said }) =>
    h(
      said ? "button.holder" : "div.holder",
      said && { type: "button", title: `Turn ${said.turn}: ${said.text}`, onclick: () => reveal(said.id) },
      avatar(name),
      h(
        "span.said",
        {},
        h("bdi.name", { style: { "--colour": colourOf(name) } }, name),
        moved_by && h("span.chip", { style: { "--colour": colourOf(moved_by) } }, `moved by ${moved_by}`),
        h("bdi", {}, said?.text ?? "has not given a view"),
      ),
    );
  const side = ({ answer, holders }) =>
    h(
      "div.side",
      {},
      answer && h("h3", { dir: "auto" }, answer),
      holders.length
        ? h(
            "ul",
            {},
            holders.map((each) => h("li", {}, holder(each))),
          )
        : h("p.note", {}, "Nobody holds this."),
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
