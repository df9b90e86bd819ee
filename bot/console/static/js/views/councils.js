// Councils: the list, and one with its tree, its answer and every reply.

import { get } from "../api.js";
import { avatar, roomName } from "../circle.js";
import { fill, h } from "../dom.js";
import { facts, heading, saveButton, verbatim } from "../parts.js";
import { speech } from "../transcript.js";
import { dotted, figure, moment, spaced } from "../words.js";
import { linkRow, listView, roomFilter } from "./list.js";

const LOOK_MS = 3000;
const STEPS = {
  answer: "answers",
  exchange: "revises",
  observe: "observes",
  integrate: "integrates",
  signal: "signals down",
  reflect: "reflects",
};
const UNSTATED = "None was stated. This is the view farthest from the answer.";

const about = (council) => dotted(roomName(council.room), moment(council.started_at), council.outcome);
const face = (seat) => avatar(seat.name, Boolean(seat.persona));

export function councilList(context) {
  return listView(context, {
    title: "Councils",
    about: "The cast deliberates as a tree and reaches one answer. Convene one with /council TASK.",
    nothing: "No council has sat yet.",
    filters: [roomFilter],
    key: ({ id }) => id,
    row: (council, mark) =>
      linkRow({
        href: `#/councils/${council.id}`,
        title: mark(council.task),
        text: (council.match ?? council.answer) && mark(council.match ?? council.answer),
        meta: about(council),
        beside: h("span.stack", {}, Object.values(council.seats).slice(0, 7).map(face)),
      }),
  });
}

export async function councilView({ id, signal }) {
  const [top, summary, replies] = [h("div"), h("div.prose"), h("div.replies")];
  let shown = [];

  async function read() {
    const council = await get(`/api/councils/${encodeURIComponent(id)}`, {}, signal);
    if (!top.childElementCount || council.ended_at) {
      const save =
        council.report && saveButton("JSON", "mca_report.json", JSON.stringify(council.report, null, 1));
      fill(
        top,
        heading(
          { back: "Councils", above: about(council), title: council.task, name: `Council ${id}` },
          save,
        ),
      );
      fill(summary, result(council), h("h2", {}, "Seats"), tree(council));
    }
    for (const reply of council.replies.slice(shown.length)) {
      if (stage(reply) !== (shown.length && stage(shown.at(-1)))) replies.append(h("h2", {}, stage(reply)));
      replies.append(said(reply, council.seats[reply.node]));
      shown = [...shown, reply];
    }
    if (!council.ended_at) setTimeout(readAgain, LOOK_MS);
  }

  function readAgain() {
    read().catch((error) => {
      if (error.status === 404)
        dispatchEvent(new Event("hashchange")); // It has been erased.
      else if (!signal.aborted) setTimeout(readAgain, LOOK_MS);
    });
  }

  await read();
  return h("div.document", {}, h("div.column", {}, top, summary, replies));
}

/** One that has ended, as a column beside another. */
export function wholeCouncil(council) {
  return [
    h("div.prose", {}, result(council), h("h2", {}, "Seats"), tree(council), h("h2", {}, "Replies")),
    council.replies.map((reply) => said(reply, council.seats[reply.node])),
  ];
}

function result({ answer, cautions, first_answers, report, settings }) {
  if (!report) return null;
  const { convergence = {}, summary_metrics: metrics = {}, dissent = [] } = report;
  return [
    Boolean(answer) && h("blockquote.answer.text", { dir: "auto" }, answer),
    cautions.map(({ label, text }) => h("p.caution", { dir: "auto" }, h("strong", {}, `${label}: `), text)),
    first_answers && h("p.first-answers", { dir: "auto" }, first_answers),
    dissent.length > 0 && h("h2", {}, "Dissent"),
    dissent.map(({ member, text, stated }) =>
      speech(member, true, h("span.meta", {}, stated ? "stated it" : UNSTATED), text),
    ),
    h("h2", {}, "Figures"),
    facts({
      Shape: `depth ${settings.depth}, ${settings.children} children`,
      Model: report.config?.model,
      Rounds: convergence.rounds_used,
      Convergence: convergence.score_trajectory?.map((score) => figure(score)).join(" → ") || null,
      Phase: metrics.phase_analysis && `${spaced(metrics.phase_analysis.phase_classification)} (heuristic)`,
      Calls: metrics.total_llm_calls,
      Tokens: metrics.total_tokens?.toLocaleString("en"),
    }),
  ];
}

/** Nodes are named L1N1, L2N1, L2N2 and so on, and each has the same number of children. */
function tree({ seats, settings: { children } }) {
  const branch = (level, number) => {
    const seat = seats[`L${level}N${number}`];
    if (!seat) return null;
    const below = Array.from({ length: children }, (_, each) =>
      branch(level + 1, (number - 1) * children + each + 1),
    );
    return h(
      "li",
      {},
      h("span.seat", {}, face(seat), h("bdi", {}, seat.name)),
      below[0] && h("ul", {}, below),
    );
  };
  return h("div.scrolls", { tabindex: 0 }, h("ul.tree", {}, branch(1, 1)));
}

const stage = ({ step, round }) => (step === "reflect" ? "Strange loop" : `Round ${round}`);

function said(reply, seat = { name: reply.node }) {
  const details = h(
    "span.meta",
    {},
    dotted(STEPS[reply.step] ?? reply.step, reply.node, stage(reply).toLowerCase()),
  );
  const entry = speech(seat.name, Boolean(seat.persona), details, reply.text ?? `No reply: ${reply.error}`);
  const parts = { System: reply.system, Prompt: reply.prompt, "Raw reply": reply.raw };
  const making = Object.entries(parts).map(([name, text]) => [h("p.label", {}, name), verbatim(text)]);
  entry.append(h("details.making", {}, h("summary.meta", {}, "Prompt and raw reply"), making));
  return entry;
}
