// Completes @mentions and /commands in a text box.

import { avatar, circle } from "./circle.js";
import { fill, h, set } from "./dom.js";

const LOOSELY = new Intl.Collator("en", { sensitivity: "base" });
const begins = (text, start) => LOOSELY.compare(text.slice(0, start.length), start) === 0;

export class Completion {
  element = h("ul.completion", {
    id: "completion",
    role: "listbox",
    "aria-label": "Suggestions",
    hidden: true,
  });
  #box;
  #found = [];
  #start = 0;
  #chosen = 0;

  constructor(box) {
    this.#box = set(box, { "aria-autocomplete": "list", "aria-controls": "completion" });
    for (const name of ["input", "click"]) box.addEventListener(name, () => this.#suggest());
    box.addEventListener("blur", () => this.#show([]));
    this.element.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
  }

  /** Returns whether the key was for the list. */
  handles(event) {
    const count = this.#found.length;
    if (!count || event.shiftKey) return false;
    const isWhole = this.#found[this.#chosen].word === this.#box.value;
    if (event.key === "ArrowDown") this.#show(this.#found, (this.#chosen + 1) % count);
    else if (event.key === "ArrowUp") this.#show(this.#found, (this.#chosen + count - 1) % count);
    else if (event.key === "Tab" || (event.key === "Enter" && !isWhole))
      this.#accept(this.#found[this.#chosen]);
    else {
      if (["Escape", "Enter", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) this.#show([]);
      return event.key === "Escape";
    }
    return true;
  }

  #suggest() {
    const before = this.#box.value.slice(0, this.#box.selectionStart);
    const begun = /^\/\w*(?: \w*)?$/.exec(before) ?? /(?<![\p{L}\p{N}])@[^@\n]{0,80}$/u.exec(before);
    this.#start = begun?.index ?? 0;
    const typed = begun?.[0].slice(1) ?? "";
    this.#show(!begun ? [] : begun[0].startsWith("/") ? commands(typed) : personas(typed));
  }

  #show(found, chosen = 0) {
    [this.#found, this.#chosen] = [found, chosen];
    const options = found.map((each, index) =>
      h(
        "li",
        {
          id: `option-${index}`,
          role: "option",
          "aria-selected": index === chosen,
          onclick: () => this.#accept(each),
        },
        each.picture?.(),
        h("b", {}, each.label),
        h("span", {}, each.about),
      ),
    );
    fill(this.element, options).hidden = !found.length;
    set(this.#box, { "aria-activedescendant": options[chosen]?.id });
    options[chosen]?.scrollIntoView({ block: "nearest" });
  }

  /** The word under the caret is replaced whole. */
  #accept({ word }) {
    const { value, selectionEnd } = this.#box;
    const isThere = begins(value.slice(this.#start), word);
    const from = Math.max(selectionEnd, isThere ? this.#start + word.length : 0);
    const end = from + /^[\p{L}\p{M}\p{N}]* ?/u.exec(value.slice(from))[0].length;
    const space = value[end - 1] !== " " && /^[,.:;!?'’]/.test(value.slice(end)) ? "" : " ";
    this.#box.setRangeText(word + space, this.#start, end, "end");
    this.#box.dispatchEvent(new Event("input"));
    this.#show([]);
  }
}

function personas(typed) {
  return circle.cast
    .filter(({ name, aliases }) => [name, ...aliases].some((each) => begins(each, typed)))
    .map(({ name, lens }) => ({ word: `@${name}`, label: name, about: lens, picture: () => avatar(name) }));
}

function commands(typed) {
  return circle.commands
    .filter(({ name }) => begins(name, typed))
    .map(({ name, usage, description }) => ({ word: `/${name}`, label: usage, about: description }));
}
