// Experiment reports.

import { address, get } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { heading, table, verbatim } from "../parts.js";
import { counted, dotted, figure, moment, significant, spaced } from "../words.js";
import { linkRow, listView } from "./list.js";
import { runsView } from "./runs.js";

const COLUMNS = ["Measure", "Comparison", "Pairs", "Difference", "95% interval", "d", "p", "Holm’s p"];

export function experimentList(context) {
  return listView(context, {
    title: "Experiments",
    about: "Matched pairs of dialogues that differ in one thing. Start one with: circle experiment run NAME",
    nothing: "No experiment has been run in this data directory.",
    key: ({ id }) => id,
    row: (report, mark) =>
      linkRow({
        href: `#/experiments/${encodeURIComponent(report.id)}`,
        title: mark(report.question || report.name),
        text: mark(report.summary),
        meta: about(report),
      }),
  });
}

export async function experimentView({ id, query, signal }) {
  const path = `/api/experiments/${encodeURIComponent(id)}`;
  const report = await get(path, {}, signal);
  if (query.pair || query.run) return runsView(report, query, signal);
  const {
    notes = [],
    charts = [],
    comparisons = [],
    exploratory = [],
    conditions = [],
    runs = [],
    measure,
  } = report;
  const url = (file) => `${path}/${encodeURIComponent(file)}`;
  const save = (label, file) => h("a.button", { href: url(file), download: file }, icon("download"), label);
  const folded = (title, content) => h("details.folded", {}, h("summary", {}, title), content);
  const top = heading(
    { back: "Experiments", above: about(report), title: report.question || report.name, name: report.name },
    save("Markdown", "report.md"),
    save("JSON", "report.json"),
  );
  const content = [
    h("blockquote.answer.text", {}, report.summary),
    notes.length > 0 &&
      h(
        "ul",
        {},
        notes.map((note) => h("li", {}, note)),
      ),
    h("h2", {}, "The declared measure"),
    measure && h("p", {}, h("b", {}, `${spaced(measure.name)}: `), measure.about),
    table(
      [...COLUMNS, "Verdict"],
      comparisons.map((each) => [...compared(each), each.verdict]),
    ),
    table(
      ["Condition", "Runs with a value", "Mean", "SD"],
      conditions.map(({ name, n, mean, sd }) => [name, n, significant(mean), significant(sd)]),
    ),
    charts.map(({ file, alt }) =>
      h("a.chart.plot", { href: url(file), target: "_blank" }, h("img", { src: url(file), alt })),
    ),
    exploratory.length > 0 &&
      folded("Other measures, exploratory", table(COLUMNS, exploratory.map(compared))),
    h("h2", {}, "Runs"),
    table(["Pair", "Condition", "Seed", "Provocation", "Value", "Outcome"], runs.map(run(id, measure?.name))),
    folded("Protocol", verbatim(JSON.stringify(report.protocol ?? {}, null, 2))),
  ];
  return h("div.document", {}, h("div.column", {}, top, h("div.prose", {}, content)));
}

function about({ name, pairs, turns, updated, status }) {
  const done = `${pairs?.finished} of ${counted(pairs?.planned ?? 0, "pair")}`;
  return dotted(
    name,
    done,
    turns && counted(turns, "turn"),
    moment(updated),
    status !== "finished" && status,
  );
}

function compared({ measure, first, second, n, mean, low, high, d, p, p_adjusted }) {
  const interval = low == null ? null : `${significant(low)} to ${significant(high)}`;
  const chance = (value) => (value != null && value < 0.001 ? "< 0.001" : figure(value, 3));
  return [
    spaced(measure),
    `${first} − ${second}`,
    n,
    significant(mean),
    interval,
    figure(d),
    chance(p),
    chance(p_adjusted),
  ];
}

function run(id, measure) {
  const link = (query, text) =>
    h("a", { href: address(`#/experiments/${encodeURIComponent(id)}`, query) }, text);
  return ({ pair, condition, seed, provocation, values, label, problem }, row) => [
    link({ pair }, `Pair ${pair}`),
    link({ run: String(row) }, condition),
    seed,
    provocation,
    significant(values?.[measure]),
    problem ?? label,
  ];
}
