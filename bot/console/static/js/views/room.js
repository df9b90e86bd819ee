// A room as it happens: the console's own, where one can speak, or another, which one can only watch.

import { Problem } from "../api.js";
import { avatar, changes, circle, colourOf, refresh, roomName } from "../circle.js";
import { Composer } from "../composer.js";
import { fill, h, set } from "../dom.js";
import { icon } from "../icons.js";
import { waiting } from "../outbox.js";
import { panel } from "../panels/readings.js";
import { exportMenu, heading } from "../parts.js";
import { Stage } from "../stage.js";
import { follow } from "../stream.js";
import { Transcript } from "../transcript.js";
import { counted, dotted } from "../words.js";

export function roomView({ id, signal }) {
  if (!circle.rooms.some((room) => room.id === id))
    throw new Problem(404, { error: `There is no room '${id}'.` });
  const composer = id === circle.room ? new Composer(signal, () => transcript.follow()) : null;
  const transcript = new Transcript({ live: true, blank: composer ? welcome(composer) : quiet() });
  const controls = composer && controlsOf(composer);
  const status = h("span.status", { role: "status" }, "Connecting");
  const detail = h("span");
  const council = h("a", { hidden: true }, "Open the council");
  const standing = h("a", { hidden: true }, "Where the question stands");
  const analysis = h("a.button", { hidden: true }, icon("analyse"), h("span", {}, "Analysis"));
  const exports = exportMenu(() => ({ dialogue: state.dialogue }));
  const name = composer ? "Console" : roomName(id);
  const top = heading(
    { above: [status, detail, council, standing], title: name },
    controls?.elements,
    analysis,
    set(exports, { hidden: true }),
  );
  const foot =
    composer?.element ?? h("p.watching", {}, `You are watching ${name}. Nothing is sent to it from here.`);
  const stage = new Stage(top, transcript, foot, signal);
  let state = {};

  function show(latest) {
    const focused = top.querySelector(":focus");
    if (latest.brief !== state.brief)
      fill(stage.instruments.room, briefPanel(composer ? null : id, latest.brief));
    state = latest;
    const [word, mood] = conditionOf(state);
    fill(set(status, { "data-mood": mood }), word);
    fill(
      detail,
      dotted(
        state.dialogue && `Dialogue ${state.dialogue}`,
        word === "Ended" && state.paused && "new talk waits for Resume",
        state.turns_left && `${counted(state.turns_left, "turn")} to come`,
      ),
    );
    set(council, { hidden: !state.council, href: `#/councils/${state.council}` });
    set(standing, { hidden: !state.followed, href: `#/questions/${state.followed}` });
    fill(top.querySelector("h1"), state.followed_question ?? state.opening ?? name);
    set(analysis, {
      hidden: state.open || !state.dialogue,
      href: `#/dialogues/${state.dialogue}?show=analysis`,
    });
    exports.hidden = !state.dialogue;
    composer?.update(state);
    controls?.update(state);
    // Not to another button, which a second Enter would press. On a phone, the box would bring up the keyboard.
    const box = matchMedia("(pointer: fine)").matches && foot.querySelector("[data-focus]");
    if (focused?.hidden) (box || transcript.element).focus({ preventScroll: true });
    read();
  }

  const read = (options) => stage.instruments.update(state.dialogue, state.muted, options);
  const handlers = {
    snapshot({ state: latest, entries, earlier }) {
      transcript.replace(latest.dialogue, entries, { earlier });
      stage.instruments.writing(null);
      set(stage.element, { "data-ready": true });
      show(latest);
    },
    state: show,
    entry: (entry) => (transcript.put(entry), entry.id && read()),
    erased: ({ key }) => (transcript.remove(key), read({ kept: false })),
    draft: (draft) => (transcript.showDraft(draft), stage.instruments.writing(draft?.speaker)),
  };

  function connected(isUp) {
    if (!isUp) {
      fill(set(status, { "data-mood": "lost" }), "Reconnecting");
      handlers.draft(null);
    }
    // It may have come back with another cast, or another token.
    refresh().catch((error) => error.status === 401 && location.reload());
  }

  // The stream tells only of the latest messages. If they cannot be asked for, it is down, and starts anew.
  changes.addEventListener("erasure", () => (transcript.reread().catch(() => {}), read({ kept: false })), { signal });
  changes.addEventListener("change", () => state.room && read(), { signal });
  follow(id, handlers, connected, signal);
  return stage.element;
}

function conditionOf({ enabled, paused, open, dialogue, turns_left, answers_owed, council, followed }) {
  if (!enabled) return ["Off", "still"];
  if (followed && !(paused || council || turns_left || answers_owed)) return ["Following", "still"];
  if (!open && dialogue && !council) return ["Ended", "still"];
  if (paused) return ["Paused", "held"];
  if (council) return ["In council", "live"];
  if (!open) return ["Listening", "still"];
  return turns_left || answers_owed ? ["Talking", "live"] : ["Resting", "still"];
}

function briefPanel(room, brief) {
  const link = h(
    "a",
    { href: room ? `#/cast/${encodeURIComponent(room)}` : "#/cast" },
    room ? "The cast" : "Change",
  );
  return panel("Brief", link, h("p.note.brief", { dir: "auto" }, brief ?? "This room has none."));
}

function controlsOf(composer) {
  const press = (line) => waiting.some(({ text }) => text === line) || composer.command(line);
  const button = (line) => h("button.button", { type: "button", hidden: true, onclick: () => press(line()) });
  const label = (element, picture, text, isShown) => {
    // A click is lost if what it began on is replaced.
    if (element.textContent !== text) fill(element, icon(picture), h("span", {}, text));
    element.hidden = !isShown;
  };
  let isPaused = false;
  const elements = [
    button(() => (isPaused ? "/resume" : "/pause")),
    button(() => "/continue"),
    button(() => "/end"),
    button(() => "/cancel"),
  ];
  return {
    elements,
    update({ paused, open, council }) {
      isPaused = paused;
      label(elements[0], paused ? "play" : "pause", paused ? "Resume" : "Pause", open || paused || council);
      label(elements[1], "more", "Continue", open);
      label(elements[2], "analyse", "End & Analyze", open);
      label(elements[3], "close", "Cancel council", council);
    },
  };
}

function welcome(composer) {
  const card = ({ name, lens }) =>
    h(
      "button",
      { type: "button", style: { "--colour": colourOf(name) }, onclick: () => composer.callOn(name) },
      avatar(name),
      h("bdi.name", {}, name),
      h("span.note", {}, lens),
    );
  return h(
    "div.welcome",
    {},
    h("h2", {}, "What should the circle talk about?"),
    h(
      "p.note",
      {},
      "Give it a provocation, or call on one voice. These are simulated perspectives, not advice.",
    ),
    h("div.cast", {}, circle.cast.map(card)),
  );
}

function quiet() {
  return h("div.welcome", {}, h("p.note", {}, "There has been no dialogue in this room yet."));
}
