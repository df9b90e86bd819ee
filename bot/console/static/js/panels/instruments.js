// The column of panels. It asks for new readings when told to. The map takes longer, so it comes apart.

import { explain, get } from "../api.js";
import { persona, refresh } from "../circle.js";
import { fill, h } from "../dom.js";
import { documents, views } from "./debate.js";
import { Orbit } from "./orbit.js";
import { points } from "./points.js";
import { basin, integrity, psi, voices } from "./readings.js";

export class Instruments {
  #orbit = new Orbit();
  #views = h("div.readings");
  #map = h("div.readings");
  #readings = h("div.readings");
  #signal;
  #reveal;
  #readers;
  #dialogue;

  /** For what only a live room has. */
  room = h("div");

  constructor(signal, reveal) {
    [this.#signal, this.#reveal] = [signal, reveal];
    this.#readers = [
      oneAtATime((wanted) => this.#read(wanted), this.#readings, signal),
      oneAtATime((wanted) => this.#readMap(wanted), this.#map, signal),
    ];
    const attributes = { "aria-label": "Instruments", tabindex: 0 };
    const parts = [this.#orbit.element, this.#views, this.#map, this.#readings, this.room];
    this.element = h("aside.instruments", attributes, parts);
  }

  async update(dialogue, muted = []) {
    if (dialogue !== this.#dialogue) fill(this.#map);
    this.#dialogue = dialogue;
    await Promise.all(this.#readers.map((read) => read({ dialogue, muted })));
  }

  writing(name) {
    this.#orbit.writing(name);
  }

  async #read({ dialogue, muted }) {
    const data = await get("/api/panels", { dialogue }, this.#signal);
    if (!data.orbit.bodies.every(({ name }) => persona(name))) await refresh();
    this.#orbit.update(data.orbit);
    const reveal = this.#reveal;
    refill(this.#views, views(data, reveal));
    refill(this.#readings, voices(data, muted), basin(data, reveal), psi(data), integrity(data), documents(data));
  }

  async #readMap({ dialogue }) {
    const map = dialogue && (await get(`/api/dialogues/${dialogue}/map`, {}, this.#signal));
    if (dialogue === this.#dialogue) refill(this.#map, points(map, this.#reveal));
  }
}

/** Of the requests that come meanwhile, only the last is made. A failure shows in `place`. */
function oneAtATime(read, place, signal) {
  let [next, isAsking] = [null, false];
  return async (wanted) => {
    next = wanted;
    if (isAsking) return;
    isAsking = true;
    while (next && !signal.aborted) {
      [wanted, next] = [next, null];
      await read(wanted).catch((error) => fill(place, h("p.note", {}, explain(error))));
    }
    isAsking = false;
  };
}

/** The button that had the keyboard's focus keeps it. */
function refill(place, ...content) {
  const focused = place.querySelector(":focus")?.textContent;
  fill(place, ...content);
  if (focused)
    [...place.querySelectorAll("button")].find((b) => b.textContent === focused)?.focus({ preventScroll: true });
}
