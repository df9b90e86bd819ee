// The cast, the rooms and the commands, as the server last described them.

import { get } from "./api.js";
import { anyOf, h, marked } from "./dom.js";

export const circle = { room: null, rooms: [], cast: [], commands: [] };
export const changes = new EventTarget();

export async function refresh() {
  const latest = await get("/api/circle");
  if (Object.keys(latest).every((key) => JSON.stringify(latest[key]) === JSON.stringify(circle[key]))) return;
  Object.assign(circle, latest);
  changes.dispatchEvent(new Event("change"));
}

export const persona = (name) => circle.cast.find((each) => each.name === name);
export const colourOf = (name) => persona(name)?.colour ?? "var(--faint)";
export const roomName = (id) => circle.rooms.find((room) => room.id === id)?.name ?? id;

/** A person never gets a persona's face, whatever they are called. */
export function avatar(name, isPersona = true) {
  const source = isPersona && persona(name)?.avatar;
  if (source) return h("img.avatar", { src: source, alt: "" });
  const style = { "--colour": isPersona ? colourOf(name) : "var(--ink)" };
  return h("span.avatar", { style, "aria-hidden": true }, [...name][0] ?? "?");
}

export function withMentions(text) {
  const owners = new Map(
    circle.cast.flatMap((each) => [each.name, ...each.aliases].map((name) => [name.toLowerCase(), each])),
  );
  const pattern = new RegExp(`@(?:${anyOf(owners.keys())})(?![\\p{L}\\p{N}])`, "giu");
  return marked(text, pattern, (mention) => {
    const style = { "--colour": owners.get(mention.slice(1).toLowerCase())?.colour ?? "var(--faint)" };
    return h("span.mention", { style }, mention);
  });
}
