// The persona editor. A trial reply comes from the form as it stands, saved or not.

import { post, Problem } from "../api.js";
import { fill, h } from "../dom.js";
import { heading } from "../parts.js";
import { speech } from "../transcript.js";
import { field, form, keepUnsaved } from "./forms.js";

const BLANK = { name: "", lens: "", voice: "", topics: [], aliases: [], colour: "#4a7fc2" };
const listed = (names) => (names.some((name) => name.includes(",")) ? `${names.join("; ")};` : names.join(", "));

/** Without a `name`, for a new one. One of the config's can be tried as it is, and saved only as a copy. */
export function editorView(personas, name) {
  const origin = name ? personas.find((each) => each.name === name) : BLANK;
  if (!origin) throw new Problem(404, { error: `Nobody here is called ${name}.` });
  const isCopy = name && !origin.added;
  const line = (value, more) => h("input", { type: "text", dir: "auto", value, ...more });
  const controls = {
    name: line(origin.name, { required: true, maxlength: 80 }),
    aliases: line(isCopy ? "" : listed(origin.aliases)),
    colour: h("input", { type: "color", value: origin.colour }),
    lens: line(origin.lens, { required: true, maxlength: 200 }),
    voice: h("textarea", { dir: "auto", required: true }, origin.voice),
    topics: h("textarea", { dir: "auto" }, origin.topics.join("\n")),
  };
  const written = () => ({
    ...Object.fromEntries(Object.entries(controls).map(([key, { value }]) => [key, value])),
    aliases: controls.aliases.value.split(controls.aliases.value.includes(";") ? ";" : ",").join("\n") + "\n",
    topics: `${controls.topics.value}\n`, // In lines, so that a comma is just a comma.
    from: name,
  });
  const forget = keepUnsaved(`persona ${name ?? ""}`, controls);
  const leave = () => (forget(), void (location.hash = "#/cast"));
  const discard = () => h("button.button", { type: "button", onclick: leave }, "Discard changes");

  const remove = (outcome) => {
    const work = () => post("/api/say", { text: `/persona remove ${name}` }).then(leave);
    const ask = ({ target }) =>
      confirm(`Remove ${name}? What they said is kept.`) && outcome.of(target, "Removing…", work);
    return origin.added && h("button.button", { type: "button", onclick: ask }, "Remove");
  };
  const sheet = form(
    isCopy ? "Save as a new persona" : "Save",
    "Saving…",
    () => post("/api/personas", written()).then(leave),
    [
      isCopy &&
        h(
          "p.note",
          {},
          `${name} comes from a file, which stays as it is. To keep changes, give them another name.`,
        ),
      h(
        "div.short",
        {},
        field("Name", controls.name),
        field("Aliases", controls.aliases),
        field("Colour", controls.colour),
      ),
      field("Lens", controls.lens, "Their way of knowing, in one line. The others read it too."),
      field("Voice", controls.voice, "What the model is told, as “You are …”."),
      field(
        "Topics",
        controls.topics,
        "Up to 40, one a line. They decide which questions reach this persona.",
      ),
      origin.child && h("p.note", {}, `${name} counts as a child, and is kept out of adult talk.`),
    ],
    discard,
    remove,
  );

  const question = line("Should our library stop charging late fees?", { required: true, maxlength: 2000 });
  const replies = h("div.trials", { role: "log", "aria-label": "Trial replies" });
  async function tryOut() {
    if (!sheet.reportValidity()) return null;
    const asked = { ...written(), question: question.value };
    const { speaker, text } = await post("/api/personas/trial", asked);
    fill(replies, speech(speaker, true, h("span.meta", {}, asked.question), text, asked.colour), [
      ...replies.children,
    ]);
  }
  const trial = form("Try a reply", "The model is writing…", tryOut, [
    field("Trial question", question, "Answered from the form as it stands. Nothing is stored."),
  ]);
  trial.append(replies);

  const top = heading({ back: "Cast and brief", backTo: "#/cast", title: name ?? "A new persona" });
  return h(
    "div.document",
    { "data-current": true },
    h("div.column", {}, top, h("div.editor", {}, sheet, trial)),
  );
}
