// A room's cast and brief. The console's own are changed here; another's are only shown.

import { address, encoded, get, post } from "../api.js";
import { avatar, changes, circle, refresh, roomName } from "../circle.js";
import { fill, h } from "../dom.js";
import { heading } from "../parts.js";
import { field, form, keepUnsaved } from "./forms.js";
import { editorView } from "./persona.js";

const editorOf = (name) => address("#/cast", { edit: name });
const command = (text, shared) => post("/api/say", { text, ...shared }).then(refresh);

export async function castView({ id = "console", query, signal }) {
  const read = () => get("/api/cast", { room: id }, signal);
  const setup = await read();
  if (id !== circle.room) return shown(id, setup);
  if (query.edit || "new" in query) return editorView(setup.personas, query.edit);

  const brief = h("textarea", { dir: "auto", maxlength: setup.longest_brief }, setup.brief);
  const forgetBrief = keepUnsaved("brief", { brief });
  const saveBrief = async () => {
    await post("/api/brief", { text: brief.value });
    forgetBrief();
    brief.defaultValue = brief.value;
    return brief.value.trim()
      ? "Every persona is told this from the next turn on."
      : "The room has no brief.";
  };
  changes.addEventListener(
    "erasure",
    () =>
      read().then(
        (now) => {
          if (brief.value === brief.defaultValue) brief.value = brief.defaultValue = now.brief ?? "";
        },
        () => {},
      ),
    { signal },
  );

  const members = h("ul.members");
  const list = ({ personas }) =>
    fill(
      members,
      personas.map((each) => member(each, true)),
    );
  const saveCast = async (change) => {
    await change().then(refresh);
    list(await read());
    return `Taking part: ${circle.cast.map(({ name }) => name).join(", ")}.`;
  };
  const changed = (to) =>
    [...members.querySelectorAll("input")]
      .filter(({ checked, defaultChecked }) => checked === to && defaultChecked !== to)
      .map(({ value }) => value)
      .join("\n");
  const saveTicks = () => post("/api/cast", { add: changed(true), remove: changed(false) });
  const useUsual = () => saveCast(() => command("/host cast default"));
  const reset = (outcome) =>
    h(
      "button.button",
      { type: "button", onclick: ({ target }) => outcome.of(target, "Saving…", useUsual) },
      "Use the config’s",
    );
  list(setup);

  return page(
    { title: "Cast and brief" },
    form(
      "Save the cast",
      "Saving…",
      () => saveCast(saveTicks),
      [h("h2", {}, "Who takes part"), members],
      reset,
    ),
    form("Save the brief", "Saving…", saveBrief, [
      h("h2", {}, "What they are told"),
      field(
        "Brief",
        brief,
        `A standing note for every dialogue here, of up to ${setup.longest_brief} characters.`,
      ),
    ]),
    adding(read),
  );
}

function adding(read) {
  const line = h("input", {
    type: "text",
    dir: "auto",
    required: true,
    placeholder: "A retired judge who loves precedent",
  });
  const picker = h("input", { type: "file", hidden: true });
  const forgetLine = keepUnsaved("description", { line });
  async function add(text, file) {
    const before = (await read()).personas;
    await command(`/persona add ${text}`, file && (await encoded(file)));
    forgetLine();
    const added = (await read()).personas.find(({ name }) => !before.some((each) => each.name === name));
    location.hash = editorOf(added?.name);
  }
  const fromFile = (outcome) => {
    const button = h(
      "button.button",
      { type: "button", onclick: () => picker.click() },
      "From a card or file",
    );
    picker.onchange = () =>
      outcome.of(button, "Reading…", () => add("", picker.files[0])).then(() => (picker.value = ""));
    return [button, picker, h("a.button", { href: "#/cast?new" }, "Write one yourself")];
  };
  const content = [
    h("h2", {}, "Add a persona"),
    field("In one line", line, "The model fills it out, and you can then correct it."),
  ];
  return form("Add", "The model is writing…", () => add(line.value), content, fromFile);
}

function member({ name, lens, colour, present, added }, isOwn) {
  const verb = added ? "Edit" : "Try or copy";
  return h(
    "li",
    { style: { "--colour": colour } },
    h(
      "label",
      {},
      h("input", { type: "checkbox", value: name, checked: present, disabled: !isOwn }),
      avatar(name),
      h("span", {}, h("bdi.name", {}, name), h("span.note", {}, lens)),
    ),
    isOwn && h("a.button", { href: editorOf(name), "aria-label": `${verb} ${name}` }, verb),
  );
}

function shown(id, { personas, brief }) {
  const view = page(
    { back: roomName(id), backTo: `#/rooms/${encodeURIComponent(id)}`, title: "Cast and brief" },
    h("p.note", {}, "The room’s hosts change these in its chat, with the commands host cast and host brief."),
    h(
      "section.part",
      {},
      h("h2", {}, "Who takes part"),
      h(
        "ul.members",
        {},
        personas.map((each) => member(each, false)),
      ),
    ),
    h(
      "section.part",
      {},
      h("h2", {}, "What they are told"),
      h("p.text", { dir: "auto" }, brief ?? "This room has no brief."),
    ),
  );
  view.removeAttribute("data-current");
  return view;
}

const page = (named, ...content) =>
  h("div.document", { "data-current": true }, h("div.column", {}, heading(named), content));
