// Forms that ask the server for one thing at a time, and say how it went.

import { explain } from "../api.js";
import { fill, fromMarkup, h, set } from "../dom.js";
import { kept } from "../kept.js";

export const field = (label, control, hint) =>
  h(
    "div.field",
    {},
    h("label.field", {}, h("span.label", {}, label), control),
    hint && h("span.meta", {}, hint),
  );

/**
 * What is typed into these controls, and not yet saved, is there again after a reload or a visit elsewhere.
 * Returns a function to call once it is saved.
 */
export function keepUnsaved(name, controls) {
  const unsaved = kept(`unsaved ${name}`, {});
  let changes = unsaved.read();
  for (const [key, control] of Object.entries(controls)) {
    control.value = changes[key] ?? control.value;
    control.addEventListener("input", () => unsaved.write((changes = { ...changes, [key]: control.value })));
  }
  return () => unsaved.write((changes = {}));
}

export class Outcome {
  #done = h("span.note", { role: "status" });
  #refusal = h("div.refusal", { role: "alert" });
  #isBusy = false;
  elements = [this.#done, this.#refusal];

  /** `work` may return words for its success. The button is not disabled, since it would lose the focus. */
  async of(button, busy, work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    set(button, { "aria-disabled": true });
    fill(this.#done, busy);
    fill(this.#refusal);
    try {
      fill(this.#done, await work());
    } catch (error) {
      fill(this.#done);
      fill(this.#refusal, error.markup ? fromMarkup(error.markup) : explain(error));
    }
    set(button, { "aria-disabled": null });
    this.#isBusy = false;
  }
}

/** A form with one button, whose label is `verb`. */
export function form(verb, busy, work, content, ...besides) {
  const [button, outcome] = [h("button.button.primary", {}, verb), new Outcome()];
  const onsubmit = (event) => (event.preventDefault(), outcome.of(button, busy, work));
  const [done, refusal] = outcome.elements;
  const others = besides.map((make) => make(outcome));
  return h("form.part", { onsubmit }, content, h("div.buttons", {}, button, others, done), refusal);
}
