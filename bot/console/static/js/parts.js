// Pieces that several views are made of.

import { address } from "./api.js";
import { fill, fromMarkup, h } from "./dom.js";
import { icon } from "./icons.js";
import { kept } from "./kept.js";

const FORMATS = { chat: "Chat log", full: "With prompts", csv: "CSV", jsonl: "JSON Lines" };
const LONG_TITLE = 120; // Characters. A task or a provocation may be a paragraph.

/** The address of a section's list as it was last seen, with its search. */
export const lastList = (section) => kept(`list ${section}`, `#/${section}`);

/** `back` names a section, unless `backTo` gives another address. */
export function heading({ back, backTo, above, title, name = title }, ...actions) {
  const up = back && h("a.back", { href: backTo ?? lastList(back.toLowerCase()).read() }, icon("back"), back);
  const headline = h(title?.length > LONG_TITLE ? "h1.long" : "h1", { dir: "auto" }, title);
  return h(
    "header.heading",
    { "data-title": name },
    h("div.titles", {}, (up || above) && h("p.above", {}, up, above), headline),
    h("div.actions", {}, actions),
  );
}

export function facts(named) {
  const known = Object.entries(named).filter(([, value]) => value != null);
  return h(
    "dl.facts",
    {},
    known.map(([name, value]) => [h("dt", {}, name), h("dd", {}, String(value))]),
  );
}

export const verbatim = (text) => h("pre.verbatim", {}, text);

export function table(columns, rows) {
  const head = h(
    "tr",
    {},
    columns.map((name) => h("th", { scope: "col" }, name)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell) => h("td", {}, cell ?? "–")),
    ),
  );
  return h("div.scrolls", { tabindex: 0 }, h("table.data", {}, h("thead", {}, head), h("tbody", {}, body)));
}

/** `scope` is asked when the menu opens, and gives { dialogue } or { room, q }. */
export function exportMenu(scope) {
  const choices = h("div.choices");
  const summary = h(
    "summary.button",
    { "aria-label": "Export", title: "Export" },
    icon("download"),
    h("span", {}, "Export"),
  );
  const menu = h("details.dropdown", {}, summary, choices);
  const link = ([format, label]) =>
    h("a", { href: address("/api/export", { format, ...scope() }), download: "" }, label);
  const what = ({ dialogue, room, q }) =>
    dialogue
      ? "This dialogue"
      : q?.trim()
        ? "The dialogues that match, whole"
        : room
          ? "This room"
          : "Everything";
  summary.addEventListener("click", () =>
    fill(choices, h("p.meta", {}, what(scope())), Object.entries(FORMATS).map(link)),
  );
  choices.addEventListener("click", () => (menu.open = false));
  menu.addEventListener(
    "keydown",
    (event) => event.key === "Escape" && ((menu.open = false), summary.focus()),
  );
  menu.addEventListener("focusout", (event) => {
    if (event.relatedTarget && !menu.contains(event.relatedTarget)) menu.open = false;
  });
  return menu;
}

export function saveButton(label, name, text) {
  function save() {
    const href = URL.createObjectURL(new Blob([text]));
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }
  return h("button.button", { type: "button", onclick: save }, icon("download"), label);
}

/** A digest or an analysis. */
export function report({ note, chart, report: whole, zone }) {
  return h(
    "div.prose",
    {},
    h(
      "div.report",
      {},
      h("div.prose", {}, fromMarkup(note), h("p.note", {}, `The report’s times are in ${zone}.`)),
      chart && h("figure.chart", {}, h("img", { src: chart.url, alt: chart.description })),
    ),
    whole && h("details.folded", {}, h("summary", {}, "The full report"), fromMarkup(whole.slice(1))),
  );
}
