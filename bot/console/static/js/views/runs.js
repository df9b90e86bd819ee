// One run of an experiment, or all those of a pair side by side. A run of twins fills two columns.

import { address, explain, get, Problem } from "../api.js";
import { h } from "../dom.js";
import { heading } from "../parts.js";
import { render } from "../transcript.js";
import { openTurn } from "../turn.js";
import { dotted, significant, spaced } from "../words.js";
import { wholeCouncil } from "./councils.js";

export async function runsView({ id, name, measure, runs = [] }, query, signal) {
  const isWanted = ({ pair, row }) => (query.pair ? String(pair) === query.pair : String(row) === query.run);
  const wanted = runs.map((run, row) => ({ ...run, row })).filter(isWanted);
  if (!wanted.length) throw new Problem(404, { error: "That report has no such run." });

  async function columnsOf({ row, condition, values, label, problem }) {
    const path = `/api/experiments/${encodeURIComponent(id)}/runs/${row}`;
    const about = dotted(
      measure && `${spaced(measure.name)}: ${significant(values?.[measure.name])}`,
      problem ?? label,
    );
    const top = (twin) =>
      h(
        "header",
        {},
        h("h2", {}, twin ? `${condition}: its twin` : condition),
        h("p.meta", {}, !twin && about),
      );
    try {
      const { dialogues, council } = await get(path, {}, signal);
      if (council) return [[top(), h("div", {}, wholeCouncil(council))]];
      return dialogues.map((entries, twin) => {
        const why = (turn) => openTurn(turn, { path: address(`${path}/turns/${turn}`, { twin }) });
        return [top(twin), ...entries.map((entry) => render(entry, why))];
      });
    } catch (error) {
      return [[top(), h("p.note", { role: "alert" }, explain(error))]];
    }
  }

  const columns = (await Promise.all(wanted.map(columnsOf))).flat();
  const [{ pair, seed, provocation }] = wanted;
  const home = `#/experiments/${encodeURIComponent(id)}`;
  const link = (to, label) =>
    runs.some((run) => run.pair === to) && h("a.button", { href: address(home, { pair: to }) }, label);
  const top = heading(
    { back: name, backTo: home, above: dotted(`pair ${pair}`, `seed ${seed}`), title: provocation, name },
    query.pair ? [link(pair - 1, "Previous pair"), link(pair + 1, "Next pair")] : link(pair, "Side by side"),
  );
  const style = { "--rows": Math.max(...columns.map((column) => column.length)) };
  const grid = h(
    columns.length > wanted.length ? "div.runs.twins" : "div.runs",
    { style },
    columns.map((column) => h("section", {}, column)),
  );
  const column = h(columns.length > 1 ? "div.column.wide" : "div.column", {}, top, grid);
  return h("div.document", { "data-current": true }, column);
}
