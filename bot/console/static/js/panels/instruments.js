// The map and the column of panels. They ask for new readings when told to.

import { explain, get } from "../api.js";
import { persona, refresh } from "../circle.js";
import { fill, h } from "../dom.js";
import { oneStop } from "../keys.js";
import { argument, sidesOfPoints } from "./argument.js";
import { Orbit } from "./orbit.js";
import { basin, documents, integrity, psi, voices } from "./readings.js";

export class Instruments {
  #orbit;
  #readings = h("div.readings");
  #signal;
  #reveal;
  #onMap;
  #readers;
  #dialogue;
  #panels = null;
  #pointedAt = null;
  #found = null; // The analysis takes longer than the panels, so it comes apart.
  #era = 0; // An answer that was asked for in an earlier one is dropped.
  #drawn = null;

  map = oneStop(h("section.argument", { "aria-label": "Map of the argument", tabindex: 0 }));
  /** For what only a live room has. */
  room = h("div");

  /** `onMap` is told whether the map has anything on it. */
  constructor(signal, reveal, onMap) {
    [this.#signal, this.#reveal, this.#onMap] = [signal, reveal, onMap];
    this.#orbit = new Orbit(reveal);
    this.#readers = [this.#read, this.#readMap].map((read) => oneAtATime(read.bind(this), this.#readings, signal));
    const attributes = { "aria-label": "Instruments", tabindex: 0 };
    this.element = h("aside.instruments", attributes, this.#orbit.element, this.#readings, this.room);
  }

  /** After an erasure the map is not `kept` until the next comes, since it may quote what is gone. */
  async update(dialogue, muted = [], { kept = true } = {}) {
    if (dialogue !== this.#dialogue || !kept) [this.#found, this.#era] = [null, this.#era + 1];
    this.#dialogue = dialogue;
    await Promise.all(this.#readers.map((read) => read({ dialogue, muted })));
  }

  writing(name) {
    this.#orbit.writing(name);
  }

  /** A point, or a turn that a point drew, lights up on the map and among the orbits. */
  pointAt(element) {
    if (element === this.#pointedAt) return;
    this.#pointedAt = element;
    this.#light();
  }

  #light() {
    const element = this.#pointedAt;
    const { point, turn } = element?.closest("[data-point], [data-turn]")?.dataset ?? {};
    const drew = this.#panels?.orbit.points.find(({ pulled }) => pulled?.turn === Number(turn));
    const id = Number(point) || drew?.id;
    for (const each of this.map.querySelectorAll("[data-point]"))
      each.classList.toggle("lit", Number(each.dataset.point) === id && !each.contains(element));
    this.#orbit.light(id);
  }

  async #read({ dialogue, muted }) {
    const data = (this.#panels = await get("/api/panels", { dialogue }, this.#signal));
    if (data.orbit.live && !data.orbit.bodies.every(({ name }) => persona(name))) await refresh();
    this.#orbit.update(data.orbit, sidesOfPoints(data));
    this.#light(); // What drew a turn may be known only now.
    refill(this.#readings, voices(data, muted), basin(data, this.#reveal), psi(data), integrity(data), documents(data));
    this.#drawMap();
  }

  /** While the circle talks there is no new one, and the last stays. */
  async #readMap({ dialogue }) {
    const era = this.#era;
    const found = dialogue && (await get(`/api/dialogues/${dialogue}/map`, {}, this.#signal));
    if (era === this.#era) this.#found = found ?? this.#found;
    this.#drawMap();
  }

  #drawMap() {
    const { views, earlier_views } = this.#panels ?? {};
    const drawn = JSON.stringify([views, earlier_views, this.#found]);
    if (!this.#panels || drawn === this.#drawn) return;
    this.#drawn = drawn;
    refill(this.map, argument(this.#panels, this.#found, this.#reveal));
    this.#onMap(this.map.hasChildNodes());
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
