// The column of panels. It asks for new readings when told to, one request at a time.

import { explain, get } from "../api.js";
import { persona, refresh } from "../circle.js";
import { fill, h } from "../dom.js";
import { documents, views } from "./debate.js";
import { Orbit } from "./orbit.js";
import { basin, integrity, psi, voices } from "./readings.js";

export class Instruments {
  #orbit = new Orbit();
  #readings = h("div.readings");
  #signal;
  #reveal;
  #wanted = null;
  #isAsking = false;

  /** For what only a live room has. */
  room = h("div");

  constructor(signal, reveal) {
    [this.#signal, this.#reveal] = [signal, reveal];
    const attributes = { "aria-label": "Instruments", tabindex: 0 };
    this.element = h("aside.instruments", attributes, this.#orbit.element, this.#readings, this.room);
  }

  async update(dialogue, muted = []) {
    this.#wanted = { dialogue, muted };
    if (this.#isAsking) return;
    this.#isAsking = true;
    while (this.#wanted && !this.#signal.aborted) {
      const wanted = this.#wanted;
      this.#wanted = null;
      await this.#read(wanted).catch((error) => fill(this.#readings, h("p.note", {}, explain(error))));
    }
    this.#isAsking = false;
  }

  writing(name) {
    this.#orbit.writing(name);
  }

  async #read({ dialogue, muted }) {
    const data = await get("/api/panels", { dialogue }, this.#signal);
    if (!data.orbit.bodies.every(({ name }) => persona(name))) await refresh();
    const focused = this.#readings.querySelector(":focus")?.textContent;
    this.#orbit.update(data.orbit);
    const reveal = this.#reveal;
    fill(
      this.#readings,
      views(data, reveal),
      voices(data, muted),
      basin(data, reveal),
      psi(data),
      integrity(data),
      documents(data),
    );
    if (focused)
      [...this.#readings.querySelectorAll("button")]
        .find((b) => b.textContent === focused)
        ?.focus({ preventScroll: true });
  }
}
