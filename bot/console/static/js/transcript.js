// The list of what was said. Entries have keys, so one that comes again replaces itself.

import { explain, get } from "./api.js";
import { avatar, colourOf, withMentions } from "./circle.js";
import { fill, fromMarkup, h, set } from "./dom.js";
import { icon } from "./icons.js";
import { oneStop } from "./keys.js";
import { openTurn } from "./turn.js";
import { clock, counted, dotted, moment } from "./words.js";

const NEAR_END_PX = 60;
const SOURCES = {
  file: "Shared file",
  link: "Shared link",
  picture: "Shared picture",
  unread: "Not read",
  forward: "Forwarded",
  preview: "A link’s preview",
  poll: "Poll",
};

export class Transcript {
  #shown = new Map(); // By key: { entry, element }.
  #list = oneStop(h("div.entries", { role: "log", "aria-label": "Transcript" }));
  #draft = h("div.drafting");
  #earlier = h("button.button.paging", { type: "button", hidden: true }, "Earlier turns");
  #later = h("button.button.paging", { type: "button", hidden: true }, "Later turns");
  #toEnd = h("button.button.to-end", { type: "button", hidden: true, "aria-label": "Latest" }, icon("down"));
  #dialogue; // Undefined until the first entries come. A room that has had no dialogue gives null.
  #writer = null;
  #follows = false;

  /** A `live` one stays at its end until the reader scrolls away. */
  constructor({ live = false, blank = null } = {}) {
    const content = h("div.column", {}, blank, this.#earlier, this.#list, this.#draft, this.#later);
    this.element = h("div.transcript", { tabindex: 0, role: "region", "aria-label": "Dialogue" }, content);
    this.#earlier.addEventListener("click", () => this.#load("before", this.#earlier));
    this.#later.addEventListener("click", () => this.#load("after", this.#later));
    if (live) this.#keepToEnd(content);
  }

  replace(dialogue, entries, { earlier = false, later = false }) {
    const keys = new Set(entries.map((entry) => entry.key));
    for (const key of [...this.#shown.keys()]) if (!keys.has(key)) this.remove(key);
    if (dialogue !== this.#dialogue) this.#follows = true;
    [this.#dialogue, this.#earlier.hidden, this.#later.hidden] = [dialogue, !earlier, !later];
    this.showDraft(null);
    entries.forEach((entry) => this.put(entry));
  }

  put(entry) {
    const old = this.#shown.get(entry.key);
    if (old && JSON.stringify(old.entry) === JSON.stringify(entry)) return;
    const element = set(render(entry), { "data-turn": entry.id });
    if (old) old.element.replaceWith(element);
    else this.#list.insertBefore(element, this.#following(entry));
    this.#shown.set(entry.key, { entry, element });
    if (!old && entry.kind === "persona" && entry.speaker === this.#writer) this.showDraft(null);
  }

  remove(key) {
    this.#shown.get(key)?.element.remove();
    this.#shown.delete(key);
  }

  /** After an erasure: asks again for the stored messages that are shown. */
  async reread() {
    const dialogue = this.#dialogue;
    const ids = [...this.#shown.values()].map(({ entry }) => entry.id).filter(Boolean);
    const found = new Map();
    for (let after = Math.min(...ids) - 1; after < Math.max(...ids);) {
      const run = await get(`/api/dialogues/${dialogue}`, { after });
      for (const entry of run.entries) found.set(entry.id, entry);
      after = run.later ? run.entries.at(-1).id : Infinity;
    }
    for (const id of ids.filter((each) => this.#shown.has(`m${each}`))) {
      if (found.has(id)) this.put(found.get(id));
      else this.remove(`m${id}`);
    }
  }

  /** Adds what has been stored since, if the dialogue's end is on the page. */
  async catchUp() {
    if (this.#later.hidden) await this.#load("after", this.#later, { stays: true });
  }

  showDraft(draft) {
    if ((draft?.speaker ?? null) !== this.#writer) {
      this.#writer = draft?.speaker ?? null;
      fill(this.#draft, draft && speech(draft.speaker, true, h("span.meta", {}, "is writing"), ""));
    }
    if (draft) this.#draft.querySelector(".text").textContent = draft.text;
  }

  /** Goes to the end, and stays there. */
  follow() {
    this.#follows = true;
    if (this.#shown.size) this.element.scrollTo({ top: this.element.scrollHeight });
  }

  /** Scrolls to a message, and returns whether it is here. */
  reveal(id) {
    const element = this.#shown.get(`m${id}`)?.element;
    if (!element) return false;
    this.#follows = false;
    set(element, { tabindex: -1 }).focus({ preventScroll: true });
    element.scrollIntoView({ block: "center" });
    return true;
  }

  #following(entry) {
    let next = null;
    for (const { entry: other, element } of this.#shown.values()) {
      const isLater = other.after > entry.after || (other.after === entry.after && entry.id && !other.id);
      const isNearer = !next || element.compareDocumentPosition(next) & Node.DOCUMENT_POSITION_FOLLOWING;
      if (isLater && isNearer) next = element;
    }
    return next;
  }

  async #load(side, button, { stays = false } = {}) {
    const dialogue = this.#dialogue;
    const ids = [...this.#shown.values()].map(({ entry }) => entry.id).filter(Boolean);
    const edge = side === "before" ? Math.min(...ids) : Math.max(0, ...ids);
    try {
      const run = await get(`/api/dialogues/${dialogue}`, { [side]: edge });
      if (dialogue !== this.#dialogue) return;
      run.entries.forEach((entry) => this.put(entry));
      button.hidden = !(side === "before" ? run.earlier : run.later);
      if (!stays) this.reveal(edge);
    } catch (error) {
      button.textContent = explain(error);
    }
  }

  #keepToEnd(content) {
    const view = this.element;
    let [top, width] = [0, 0];
    view.append(this.#toEnd);
    this.#toEnd.addEventListener("click", () => this.follow());
    // Growing content also leaves the end, so only a move upwards counts as scrolling away.
    // A change of width moves it too, and is no scrolling.
    view.addEventListener("scroll", () => {
      const atEnd = view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_END_PX;
      this.#follows = atEnd || (this.#follows && (view.scrollTop >= top || view.clientWidth !== width));
      this.#toEnd.hidden = this.#follows;
      [top, width] = [view.scrollTop, view.clientWidth];
    });
    const observer = new ResizeObserver(() => this.#follows && this.follow());
    [view, content].forEach((each) => observer.observe(each));
  }
}

export function render(entry, open = openTurn) {
  const time = h("time", { datetime: entry.time, title: moment(entry.time) }, clock(entry.time));
  if (entry.source in SOURCES) return shared(entry, open);
  if (entry.source) {
    const text = h(
      "p",
      { dir: "auto" },
      h("b", {}, h("bdi", {}, entry.speaker), ", read back: "),
      entry.text,
    );
    return h("article.entry.notice", {}, text);
  }
  if (entry.kind === "notice") {
    return h("article.entry.notice.prose", {}, fromMarkup(entry.markup), entry.files.map(attachment));
  }
  if (entry.kind === "injection") {
    const title = h("b", {}, h("bdi", {}, entry.speaker), ` steered ${entry.target ?? "the circle"}`);
    const text = h("p.text", { dir: "auto" }, entry.text);
    return h("article.entry.injection", {}, icon("steer"), h("div", {}, title, text));
  }
  const isPersona = entry.kind === "persona";
  const label = `Why ${entry.speaker} spoke in turn ${entry.turn}`;
  const why = h("button.why", { type: "button", "aria-label": label, onclick: () => open(entry.id) }, "Why?");
  const meta = h("span.meta", {}, entry.turn && dotted(`turn ${entry.turn}`, " "), time);
  const place =
    entry.council && h("span.chip", {}, icon("councils"), isPersona ? "in council" : "to the council");
  const element = speech(
    entry.speaker,
    isPersona,
    [place, meta, isPersona && entry.id && why],
    withMentions(entry.text),
  );
  element.classList.toggle("council", Boolean(entry.council));
  return element;
}

function shared({ id, source, speaker, text, characters }, open) {
  const hasText = !["picture", "unread"].includes(source);
  const card = h(
    source === "unread" ? "div" : "button",
    source === "unread" ? {} : { type: "button", onclick: () => open(id) },
    icon("file"),
    h("bdi", { title: speaker }, speaker === source ? SOURCES[source] : speaker),
    h("span.meta", {}, dotted(SOURCES[source], hasText && counted(characters, "character"))),
    hasText && h("span.note", { dir: "auto" }, text),
  );
  return h("article.entry.shared", {}, card);
}

export function speech(speaker, isPersona, details, text, colour = colourOf(speaker)) {
  return h(
    `article.entry.speech.${isPersona ? "persona" : "human"}`,
    { style: { "--colour": isPersona ? colour : "var(--ink)" } },
    avatar(speaker, isPersona),
    h("header", {}, h("bdi.name", {}, speaker), details),
    h("p.text", { dir: "auto" }, text),
  );
}

function attachment({ name, description, url }) {
  if (!name.endsWith(".png")) return h("a.button", { href: url, download: name }, icon("download"), name);
  return h("a.chart", { href: url, target: "_blank" }, h("img", { src: url, alt: description || name }));
}
