// A dialogue beside its map and its instruments. A narrow screen shows one of the three at a time.

import { h, set } from "./dom.js";
import { Instruments } from "./panels/instruments.js";
import { openTurn } from "./turn.js";

export class Stage {
  #radios = {};

  constructor(heading, transcript, foot, signal) {
    const reveal = (id) => {
      this.#show("Talk");
      if (!transcript.reveal(id)) openTurn(id);
    };
    const onMap = (isArgued) => {
      set(this.element, { "data-argued": isArgued });
      if (!isArgued && this.#radios.Map.checked) this.#show("Talk");
    };
    const instruments = (this.instruments = new Instruments(signal, reveal, onMap));
    const sides = ["Talk", "Map", "Instruments"].map((side) => {
      this.#radios[side] = h("input", { type: "radio", name: "side", onchange: () => this.#show(side) });
      return h("label", {}, this.#radios[side], h("span", {}, side));
    });
    // On a move, since what scrolls under a resting pointer is not what was meant.
    const pointAt = ({ target }) => instruments.pointAt(target);
    this.element = h(
      "div.stage",
      { "data-current": true, onpointermove: pointAt, onfocusin: pointAt },
      heading,
      h("div.switch.sides", { role: "radiogroup", "aria-label": "Show" }, sides),
      h("div.talk", {}, transcript.element, foot),
      h("div.aside", {}, instruments.map, instruments.element),
    );
    this.#show("Talk");
  }

  #show(side) {
    this.#radios[side].checked = true;
    set(this.element, { "data-shows": side });
  }
}
