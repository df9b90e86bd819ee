// A dialogue beside its instruments. A narrow screen shows one of the two at a time.

import { h, set } from "./dom.js";
import { Instruments } from "./panels/instruments.js";
import { openTurn } from "./turn.js";

export class Stage {
  #radios = {};

  constructor(heading, transcript, foot, signal) {
    this.instruments = new Instruments(signal, (id) => {
      this.#show("Talk");
      if (!transcript.reveal(id)) openTurn(id);
    });
    const sides = ["Talk", "Instruments"].map((side) => {
      this.#radios[side] = h("input", { type: "radio", name: "side", onchange: () => this.#show(side) });
      return h("label", {}, this.#radios[side], h("span", {}, side));
    });
    this.element = h(
      "div.stage",
      { "data-current": true },
      heading,
      h("div.switch.sides", { role: "radiogroup", "aria-label": "Show" }, sides),
      h("div.talk", {}, transcript.element, foot),
      this.instruments.element,
    );
    this.#show("Talk");
  }

  #show(side) {
    this.#radios[side].checked = true;
    set(this.element, { "data-side": side });
  }
}
