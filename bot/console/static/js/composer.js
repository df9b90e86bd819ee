// Where the person writes. Every act becomes a line, as it could be typed in the terminal.

import { encoded, explain, post } from "./api.js";
import { avatar, callsOnSomeone, changes, circle } from "./circle.js";
import { Completion } from "./completion.js";
import { fill, fromMarkup, h, set } from "./dom.js";
import { icon } from "./icons.js";
import { kept } from "./kept.js";
import { flush, outbox, refused, send, waiting } from "./outbox.js";

const MODES = {
  Say: { prefix: "", hint: "Join in. @ for a name, / for commands" },
  Inject: { prefix: "/inject ", hint: "Steer the next turns, or @Name’s alone" },
  Provoke: { prefix: "/provoke ", hint: "A question that opens a new dialogue" },
};
const COMMAND = /^\/\p{L}+(\s|$)/u;
const TYPING_EVERY_MS = 5000;

// The file that waits to be sent. One that is too large to be kept outlives only a visit to another page.
const keptFile = kept("unsent file", null);
let [attachment, isFileKept] = [keptFile.read(), true];
addEventListener("beforeunload", (event) => isFileKept || event.preventDefault());

export class Composer {
  #box = h("textarea", {
    rows: 1,
    dir: "auto",
    "aria-label": "Message",
    enterkeyhint: "send",
    "data-focus": true,
  });
  #completion = new Completion(this.#box);
  #refusal = h("div.refusal", { role: "alert" });
  #waiting = h("div.waiting", { role: "status" });
  #faces = h("div.faces", { role: "group", "aria-label": "Call on a persona" });
  #attached = h("div.attached");
  #radios = {};
  #usual = "Say"; // The mode while the person has chosen none, unless they call on a persona.
  #isChosen = false;
  #unsent = kept("unsent", { text: "", mode: null });
  #isOpen = null;
  #typedAt = 0;
  #onSend;

  constructor(signal, onSend) {
    this.#onSend = onSend;
    const modes = Object.keys(MODES).map((mode) => {
      this.#radios[mode] = h("input", {
        type: "radio",
        name: "mode",
        onclick: () => this.#choose(mode, true),
      });
      return h("label", {}, this.#radios[mode], h("span", {}, mode));
    });
    const picker = h("input", { type: "file", hidden: true });
    const attach = { type: "button", title: "Share a file", "aria-label": "Share a file" };
    const tools = h(
      "div.tools",
      {},
      h("div.switch", { role: "radiogroup", "aria-label": "Send as" }, modes),
      this.#faces,
      h("button.button.quiet", { ...attach, onclick: () => picker.click() }, icon("attach")),
      picker,
      h("button.button.primary.send", { "aria-label": "Send" }, icon("send")),
    );
    const form = h("form", {}, this.#completion.element, this.#attached, this.#box, tools);
    this.element = h("div.composer", {}, h("div.column", {}, this.#refusal, this.#waiting, form));

    form.addEventListener("submit", (event) => (event.preventDefault(), this.#send()));
    picker.addEventListener("change", () => this.#read(picker.files[0]).then(() => (picker.value = "")));
    form.addEventListener(
      "dragover",
      (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
    );
    form.addEventListener("drop", (event) => {
      if (event.dataTransfer.files.length) (event.preventDefault(), this.#read(event.dataTransfer.files[0]));
    });
    this.#box.addEventListener("keydown", (event) => this.#key(event));
    this.#box.addEventListener("input", () => this.#typed());
    outbox.addEventListener("change", () => this.#showOutbox(), { signal });
    changes.addEventListener("change", () => this.#showFaces(), { signal });

    const { text, mode, isChosen } = this.#unsent.read();
    this.#box.value = text;
    if (text && !isChosen) this.#usual = this.#unsent.read().usual ?? "Say";
    this.#choose((text && mode) || "Say", Boolean(text && isChosen));
    this.#share(attachment);
    this.#showFaces();
    this.#showOutbox();
    flush();
  }

  /** Words already typed keep the mode that they were typed for. */
  update({ open, followed }) {
    const isOpen = open || Boolean(followed); // A line then joins the talk, and should start no debate.
    const isNews = isOpen !== this.#isOpen;
    this.#isOpen = isOpen;
    if (isNews && !this.#box.value) this.#startAnew();
  }

  command(line, typed, shared) {
    fill(this.#refusal);
    send(line, typed, shared);
    this.#onSend();
  }

  callOn(name) {
    const box = this.#box;
    if (!box.value && this.#mode === "Provoke") this.#isChosen = false;
    box.value = `@${name} ${box.value.replace(`@${name} `, "")}`;
    box.focus();
    this.#typed();
  }

  get #mode() {
    return Object.keys(MODES).find((mode) => this.#radios[mode].checked);
  }

  #startAnew() {
    this.#usual = this.#isOpen === false ? "Provoke" : "Say";
    this.#choose(this.#usual);
  }

  async #read(file) {
    if (!file) return;
    try {
      this.#share(await encoded(file));
      fill(this.#refusal);
    } catch (error) {
      fill(this.#refusal, h("p", {}, explain(error)));
    }
    this.#box.focus();
  }

  #share(shared) {
    attachment = shared;
    keptFile.write(null);
    isFileKept = keptFile.write(shared) || !shared;
    const drop = () => (this.#share(null), this.#box.focus());
    const button = { type: "button", "aria-label": `Remove ${shared?.name}`, onclick: drop };
    fill(
      this.#attached,
      shared && [icon("file"), h("bdi", {}, shared.name), h("button", button, icon("close"))],
    );
  }

  #choose(mode, isChosen = false) {
    this.#isChosen = isChosen;
    this.#radios[mode].checked = true;
    this.#box.placeholder = MODES[mode].hint;
    set(this.element, { "data-mode": mode });
    this.#keep();
  }

  #keep() {
    const text = this.#box.value;
    this.#unsent.write({ text, mode: this.#mode, isChosen: this.#isChosen, usual: this.#usual });
    this.#box.rows = text.split("\n").length; // For browsers in which the box does not grow by itself.
  }

  #key(event) {
    if (event.isComposing) return;
    if (this.#completion.handles(event)) return event.preventDefault();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    this.#send();
  }

  #typed() {
    const text = this.#box.value;
    if (!text) this.#usual = this.#isOpen === false ? "Provoke" : "Say";
    if (!this.#isChosen) this.#choose(callsOnSomeone(text) ? "Say" : this.#usual);
    this.#keep();
    // The circle holds its own talk while a person is writing to it.
    const isSpeech = this.#isOpen && this.#mode === "Say" && /^[^/]/.test(text);
    if (!isSpeech || Date.now() - this.#typedAt < TYPING_EVERY_MS) return;
    this.#typedAt = Date.now();
    post("/api/typing").catch(() => {});
  }

  #send() {
    const [text, mode] = [this.#box.value.trim(), this.#mode];
    if (!text && !attachment) return;
    const isCommand = COMMAND.test(text);
    const typed = { text, mode, isChosen: this.#isChosen, usual: this.#usual };
    this.command(isCommand ? text : MODES[mode].prefix + text, typed, attachment);
    this.#box.value = "";
    this.#share(null);
    if (!isCommand) this.#usual = "Say";
    this.#choose(isCommand && this.#isChosen ? mode : this.#usual, isCommand && this.#isChosen);
    this.#box.focus();
  }

  #refused({ error, typed, shared }) {
    fill(this.#refusal, error.markup ? fromMarkup(error.markup) : h("p", {}, error.message));
    if (!typed) return;
    this.#box.value = [typed.text, this.#box.value].filter(Boolean).join("\n");
    this.#share(attachment ?? shared);
    this.#usual = typed.usual ?? this.#usual;
    this.#choose(typed.mode, typed.isChosen);
  }

  #showOutbox() {
    refused.splice(0).forEach((each) => this.#refused(each));
    fill(
      this.#waiting,
      waiting.map(({ text }) => h("p", {}, h("b", {}, "Sending "), text)),
    );
  }

  #showFaces() {
    const face = ({ name }) => {
      const label = `Call on ${name}`;
      return h(
        "button",
        { type: "button", title: label, "aria-label": label, onclick: () => this.callOn(name) },
        avatar(name),
      );
    };
    fill(this.#faces, circle.cast.map(face));
  }
}
