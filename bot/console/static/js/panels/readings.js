// The panels under the orbits. Each is a function of one answer of /api/panels.

import { circle, colourOf } from "../circle.js";
import { bar, h, svg } from "../dom.js";
import { icon } from "../icons.js";
import { openTurn } from "../turn.js";
import { counted, dotted, figure, signed, spanned } from "../words.js";

const PSI = ["Semantic", "Temporal", "Affective"];

export const basinColour = (name) => circle.basin_colours[name] ?? "var(--faint)";

export function panel(title, about, ...content) {
  const aside = about && h("span.meta", {}, about);
  return h("section.panel", {}, h("header", {}, h("h2.label", {}, title), aside), content);
}

function lacking({ turns, needs, ended }, name) {
  const left = needs[name] - turns;
  if (left <= 0) return h("p.note", {}, "This is read only from talk in English.");
  if (ended) return h("p.note", {}, `Too short: this takes ${needs[name]} turns, and it had ${turns}.`);
  return [h("p.note", {}, `Takes ${needs[name]} turns: ${left} to go.`), bar(turns / needs[name])];
}

export function voices({ orbit, shares, turns }, muted) {
  const spoken = new Map(shares.map((each) => [each.speaker, each.turns]));
  const urges = new Map(orbit.bodies.map(({ name, urge }) => [name, urge]));
  const [mostUrge, mostTurns] = [urges, spoken].map((each) => Math.max(0, ...each.values()));
  const names = new Set([...urges.keys(), ...[...spoken.keys()].filter((name) => name !== null), null]);
  const rows = [...names].map((name) => {
    const [colour, urge, count] = [
      colourOf(name),
      orbit.known ? urges.get(name) : null,
      spoken.get(name) ?? 0,
    ];
    return h(
      "tr",
      { style: { "--colour": colour } },
      h(
        "th",
        { scope: "row" },
        h("bdi.name", {}, name ?? "People"),
        muted.includes(name) && h("span.meta", {}, " muted"),
      ),
      h("td.gauge", {}, urge != null && bar(urge / mostUrge)),
      h("td.number", {}, urge != null && figure(urge, 1)),
      h("td.gauge", {}, bar(count / mostTurns)),
      h("td.number", {}, shares.find(({ speaker }) => speaker === name)?.share ?? "0%"),
    );
  });
  const column = (name, colspan) => h("th.label", { scope: "col", colspan }, name);
  const head = h(
    "tr",
    {},
    column("Voice", 1),
    column(`${orbit.compared} ${orbit.live ? "now" : "at the end"}`, 2),
    column(turns ? `Share of ${counted(turns, "turn")}` : "Share", 2),
  );
  const attributes = { "aria-label": "Urges and speaking shares" };
  return h(
    "section.panel",
    {},
    h("table.ranking.voices", attributes, h("thead", {}, head), h("tbody", {}, rows)),
  );
}

export function basin(data, reveal) {
  const found = data.basin;
  if (!found) return panel("Basin", null, lacking(data, "basin"));
  const sign = ({ feature, high, log_odds }) =>
    h(
      "li",
      {},
      h("span", {}, high ? feature : `a lack of ${feature}`),
      h("span.number", { title: "Log-odds added" }, signed(log_odds)),
    );
  const turn = ({ id, turn: number }) =>
    h("button.chip", { type: "button", onclick: () => reveal(id) }, `turn ${number}`);
  const episode = ({ basin: name, first, last }) => {
    const label = `Turns ${first} to ${last}: ${name}`;
    const style = { "--colour": basinColour(name), "flex-grow": last - first + 1 };
    return h("span", { title: label, role: "img", "aria-label": label, style });
  };
  return panel(
    "Basin",
    dotted(spanned(found.span), `${found.confidence_text} confident`),
    h("p.verdict.name", { style: { "--colour": basinColour(found.name) } }, found.name),
    h(
      "p.note",
      {},
      `${data.ended ? "Over the whole dialogue" : `In the last ${data.needs.basin} turns`} the talk ${found.meaning}.`,
    ),
    h("div.episodes", {}, data.episodes.map(episode)),
    data.ended && h("p.meta", {}, `Its signs where it is plainest, in ${spanned(found.evidence_span)}:`),
    h("ul.evidence", { "aria-label": "Evidence" }, found.evidence.map(sign)),
    h("p.chips", {}, h("span.meta", {}, "Clearest in"), found.turns.map(turn)),
  );
}

export function psi(data) {
  const path = data.psi;
  if (!path.length) return panel("Ψ vector", null, lacking(data, "psi"));
  const part = (latest, column) => {
    const values = path.map((point) => point[column]);
    return h(
      "div",
      {},
      h("span.meta", {}, PSI[column]),
      h("b", {}, figure(latest)),
      sparkline(values, column === 1 ? 0 : -1),
    );
  };
  const { values, span } = data.psi_value;
  const about = data.ended
    ? `mean over ${spanned(span)}`
    : `${spanned(span)}; the lines from turn ${data.span[0]}`;
  return panel("Ψ vector", about, h("div.psi", {}, values.map(part)));
}

function sparkline(values, low) {
  const height = (value) => 20 - (18 * (value - low)) / (1 - low);
  const points = values.map((value, index) => [
    96 - (94 * (values.length - 1 - index)) / (values.length - 1 || 1),
    height(value),
  ]);
  const [cx, cy] = points.at(-1);
  return svg(
    "svg.sparkline",
    { viewBox: "0 0 100 22", "aria-hidden": true },
    svg("line", { x1: 0, x2: 100, y1: height(0), y2: height(0) }),
    svg("polyline", { points: points.join(" ") }),
    svg("circle", { cx, cy, r: 2.2 }),
  );
}

export function integrity(data) {
  const found = data.integrity;
  if (!found) return panel("Integrity", null, lacking(data, "integrity"));
  const band = (name) => h(name === found.label ? "span.here" : "span", {}, name);
  const scale = { style: { "--at": found.value }, "aria-hidden": true };
  return panel(
    "Integrity",
    dotted(spanned(data.span), `${figure(found.value)}, ${found.label}`),
    h("div.integrity", scale, ["fragmented", "living", "rigid"].map(band)),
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
