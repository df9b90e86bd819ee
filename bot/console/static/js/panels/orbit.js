// The bodies in orbit. Left to right is the topic axis; a ring is an urge, a line a pull, a star a message,
// and a diamond a point of the debate.

import { colourOf, persona } from "../circle.js";
import { fill, h, set, svg } from "../dom.js";
import { figure, spanned } from "../words.js";

const [WIDTH, HEIGHT, MARGIN] = [380, 270, 34];
const GLIDE_MS = 900;
const FAINTEST_PULL = 0.04; // Of the strongest. Weaker ones are drawn only for the body pointed at.

export class Orbit {
  #sky = svg("g");
  #pulls = svg("g");
  #bodies = svg("g");
  #points = svg("g");
  #tug = svg("line.tug");
  #span = h("span.meta");
  #caption = h("figcaption");
  #shown = new Map(); // By name: { element, at, r }.
  #lines = [];
  #data = null;
  #writer = null;
  #pointedAt = null;
  #lit = null;
  #tugged = []; // The ends of the line from a point to the speaker that it pulled.
  #placesOfPoints = new Map();
  #frame = 0;
  #reveal;

  constructor(reveal) {
    this.#reveal = reveal;
    const round = svg("circle", { cx: 0.5, cy: 0.5, r: 0.5 });
    const clip = svg("clipPath", { id: "round", clipPathUnits: "objectBoundingBox" }, round);
    const view = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "The personas in orbit" };
    const picture = svg("svg", view, clip, this.#sky, this.#pulls, this.#tug, this.#bodies, this.#points);
    this.element = h("figure.orbit", {}, h("h2.label", {}, "Orbits"), this.#span, picture, this.#caption);
  }

  /** `sides` has the side of each point, by its id. */
  update(data, sides) {
    this.#data = data;
    this.element.hidden = !data.bodies.length;
    if (!data.bodies.length) return;
    fill(this.#span, data.known && data.span && spanned(data.span));
    const place = fitted(data);
    const stars = data.messages.map(({ at }) => place(at));
    fill(
      this.#sky,
      backdrop(data),
      data.bodies.map((body) => path(body, place)),
      data.messages.map(star(stars)),
    );
    for (const [name, { element }] of this.#shown) {
      if (data.bodies.some((body) => body.name === name)) continue;
      element.remove();
      this.#shown.delete(name);
    }
    const places = data.bodies.map(({ at }) => place(at));
    const taken = [...places, ...stars.slice(-1)];
    const most = Math.max(...data.bodies.map(({ urge }) => urge)) || 1;
    for (const body of data.bodies) {
      if (!this.#shown.has(body.name)) this.#add(body.name, place(body.at));
      const { element, r } = this.#shown.get(body.name);
      set(element.lastChild, labelPlace(body.name, place(body.at), r, taken));
      set(element, { "aria-label": described(body, data), style: { "--urge": body.urge / most } });
    }
    this.#drawPulls(stars);
    this.#drawPoints(place, sides, places);
    this.#glide(data.bodies.map(({ name }, row) => [this.#shown.get(name), places[row]]));
    this.writing(this.#writer);
    this.#pointAt(this.#pointedAt);
  }

  /** Singles out a point, and the speaker that it pulled. With none, that is the latest to pull anyone. */
  light(id) {
    this.#lit = id;
    if (this.#data?.bodies.length) this.#pointAt(this.#pointedAt);
  }

  writing(writer) {
    this.#writer = writer;
    for (const [name, { element }] of this.#shown) element.classList.toggle("writing", name === writer);
  }

  #add(name, at) {
    const { avatar, mass = 1 } = persona(name) ?? {};
    const r = 12 * Math.min(Math.max(Math.cbrt(mass), 0.75), 1.5);
    const [enter, leave] = [() => this.#pointAt(name), () => this.#pointAt(null)];
    const element = svg(
      "g.body",
      { tabindex: 0, role: "img", style: { "--colour": colourOf(name) } },
      svg("circle.halo", { r: r + 9 }),
      svg("circle.track", { r: r + 3.5 }),
      svg("circle.urge", { r: r + 3.5, pathLength: 1, transform: "rotate(-90)" }),
      svg("circle.disc", { r }),
      avatar &&
        svg("image", { href: avatar, x: -r, y: -r, width: 2 * r, height: 2 * r, "clip-path": "url(#round)" }),
      svg("text", {}, name),
    );
    set(element, { onpointerenter: enter, onfocusin: enter, onpointerleave: leave, onfocusout: leave });
    this.#bodies.append(element);
    this.#shown.set(name, { element, at, r });
  }

  #drawPulls(stars) {
    const { bodies, known } = this.#data;
    const sources = [...bodies.map(({ name }) => this.#shown.get(name)), ...stars.map((at) => ({ at }))];
    const strongest = Math.max(...bodies.flatMap(pullsOn)) || 1;
    this.#lines = (known ? bodies : []).flatMap((body) =>
      pullsOn(body).flatMap((pull, index) => {
        const style = { "--colour": colourOf(body.name), "--pull": pull / strongest };
        const element = svg(pull / strongest < FAINTEST_PULL ? "line.pull.faint" : "line.pull", { style });
        return pull ? [{ element, name: body.name, ends: [this.#shown.get(body.name), sources[index]] }] : [];
      }),
    );
    fill(
      this.#pulls,
      this.#lines.map(({ element }) => element),
    );
  }

  #drawPoints(place, sides, taken) {
    const apart = [...taken];
    this.#placesOfPoints = new Map(this.#data.points.map(({ id, at }) => [id, clearOf(place(at), apart)]));
    const diamond = (point) =>
      svg(
        point.pulled ? "g.point.taken" : "g.point",
        {
          transform: `translate(${this.#placesOfPoints.get(point.id)})`,
          "data-point": point.id,
          "data-side": sides.get(point.id),
          role: "img",
          "aria-label": told(point),
          onclick: () => point.pulled && this.#reveal(point.pulled.turn),
        },
        svg("circle", { r: 7.5 }),
        svg("path", { d: "M0-4.5 4.5 0 0 4.5-4.5 0z" }),
      );
    fill(this.#points, this.#data.points.map(diamond));
  }

  #drawLines() {
    for (const { element, ends } of [...this.#lines, { element: this.#tug, ends: this.#tugged }]) {
      const [[x1, y1] = [], [x2, y2] = []] = ends.map(({ at }) => at);
      set(element, { x1, y1, x2, y2 });
    }
  }

  #glide(moves) {
    const starts = moves.map(([body]) => body.at);
    const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const began = performance.now();
    const step = () => {
      const time = isStill ? 1 : Math.min((performance.now() - began) / GLIDE_MS, 1);
      const done = 1 - (1 - time) ** 3;
      moves.forEach(([body, end], index) => {
        body.at = starts[index].map((start, axis) => start + (end[axis] - start) * done);
        set(body.element, { transform: `translate(${body.at})` });
      });
      this.#drawLines();
      if (time < 1) this.#frame = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.#frame);
    step();
  }

  #pointAt(name) {
    const body = this.#data.bodies.find((each) => each.name === name);
    this.#pointedAt = name;
    this.#pulls.classList.toggle("singled", Boolean(body));
    for (const line of this.#lines) line.element.classList.toggle("own", line.name === name);
    const { points } = this.#data;
    const lit = points.find(({ id }) => id === this.#lit);
    const pulling = points.filter(({ pulled }) => pulled && (!name || pulled.speaker === name));
    const point = lit ?? pulling.sort((a, b) => a.pulled.turn - b.pulled.turn).at(-1);
    const speaker = this.#shown.get(point?.pulled?.speaker);
    for (const each of this.#points.children) each.classList.toggle("lit", Number(each.dataset.point) === point?.id);
    this.#tugged = speaker ? [speaker, { at: this.#placesOfPoints.get(point.id) }] : [];
    this.#drawLines();
    this.element.classList.toggle("telling", Boolean(body || lit));
    this.#caption.textContent = lit ? told(lit) : body ? described(body, this.#data) : key(this.#data);
  }
}

function key({ known, live, points }) {
  if (!known) return "Everyone is at home, and at rest.";
  const signs = ["Rings are urges", live && "lines pulls, stars messages", points.length > 0 && "diamonds points"];
  return `${signs.filter(Boolean).join(", ")}.`;
}

const told = ({ text, pulled }) =>
  pulled ? `This pulled ${pulled.speaker} (${figure(pulled.pull)}): ${text}` : `Not taken up: ${text}`;

/** The nearest place on a spiral that hides nothing. `taken` gains it. */
function clearOf([x, y], taken) {
  const spiral = Array.from({ length: 40 }, (_, step) => {
    const [radius, angle] = [5 * Math.sqrt(step), 2.4 * step];
    return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
  });
  const isClear = ([a, b]) => taken.every((other) => Math.hypot(other[0] - a, other[1] - b) > (other[2] ?? 20));
  const place = spiral.find(isClear) ?? [x, y];
  taken.push([...place, 10]);
  return place;
}

const pullsOn = (body) => [...body.pulled_by_bodies, ...body.pulled_by_messages];

function described(body, { bodies, messages, known }) {
  const state = `${body.name} is ${body.mood}, drawn to ${body.subject}.`;
  const pulls = pullsOn(body);
  const strongest = Math.max(...pulls);
  if (!known || !strongest) return state;
  const sources = [
    ...bodies.map(({ name }) => name),
    ...messages.map((m) => `${m.speaker ?? "a person"}’s words`),
  ];
  const source = sources[pulls.indexOf(strongest)];
  return `${state} Urge ${figure(body.urge)}; pulled most by ${source} (${figure(strongest)}).`;
}

/** From the model's coordinates to the picture's, so that every body is in view. A star beyond stays at the edge. */
function fitted({ bodies }) {
  const points = bodies.flatMap(({ at, home, trail }) => [at, home ?? at, ...trail]);
  const scale = (axis, size) => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return (value) => ((value - (low + high) / 2) / Math.max(high - low, 0.5)) * (size - 2 * MARGIN);
  };
  const [across, up] = [scale(0, WIDTH), scale(1, HEIGHT)];
  const within = (value, most) => Math.min(Math.max(value, 14), most);
  return ([x, y]) => [within(WIDTH / 2 + across(x), WIDTH - 14), within(HEIGHT / 2 - 8 - up(y), HEIGHT - 24)];
}

/** Below the body if there is room, else on its freest side. `taken` gains the place. */
function labelPlace(name, [x, y], r, taken) {
  const half = 3 * name.length;
  const sides = [
    [0, r + 12],
    [0, -r - 12],
    [r + 7 + half, 0],
    [-r - 7 - half, 0],
  ];
  const room = ([dx, dy]) => {
    if (Math.abs(x + dx - WIDTH / 2) + half > WIDTH / 2 || y + dy < 8) return -1;
    const others = taken.filter((other) => other[0] !== x || other[1] !== y);
    const gaps = others.map(([a, b]) => Math.hypot(Math.max(Math.abs(x + dx - a) - half, 0), y + dy - b));
    return Math.min(22, ...gaps);
  };
  const [dx, dy] = sides.reduce((best, side) => (room(side) > room(best) ? side : best));
  taken.push([x + dx, y + dy]);
  return { x: dx, y: dy + 3.5 };
}

function backdrop({ subjects, across, calm_is_up }) {
  const [cx, cy] = [WIDTH / 2, HEIGHT / 2 - 8];
  return [
    [0.33, 0.66, 1].map((part) => svg("ellipse.grid", { cx, cy, rx: part * (cx - 14), ry: part * (cy - 8) })),
    svg("text.axis", { x: 14, y: HEIGHT - 5 }, `← ${subjects[0]}`),
    svg("text.axis", { x: WIDTH - 14, y: HEIGHT - 5, "text-anchor": "end" }, `${subjects[1]} →`),
    across === "mood" &&
      svg(
        "text.axis",
        { x: WIDTH / 2, y: HEIGHT - 5, "text-anchor": "middle" },
        calm_is_up ? "mood ↓" : "mood ↑",
      ),
  ];
}

function path({ name, home, trail, at }, place) {
  const [cx, cy] = place(home ?? at);
  const points = [...trail, at].map(place);
  const bends = points
    .slice(1, -1)
    .map((point, index) => `Q${point} ${point.map((v, axis) => (v + points[index + 2][axis]) / 2)}`);
  const d = `M${points[0]}${bends.join("")}L${points.at(-1)}`;
  const style = { "--colour": colourOf(name) };
  return svg("g", { style }, svg("path.trail", { d }), home && svg("circle.home", { cx, cy, r: 2.5 }));
}

function star(places) {
  return ({ speaker }, index) => {
    const size = 0.72 ** (places.length - 1 - index);
    return svg("path.star", {
      d: "M0-9Q1-1 9 0Q1 1 0 9Q-1 1-9 0Q-1-1 0-9",
      transform: `translate(${places[index]}) scale(${0.3 + 0.7 * size})`,
      style: { "--colour": speaker ? colourOf(speaker) : "#fff", opacity: 0.4 + 0.6 * size },
    });
  };
}
