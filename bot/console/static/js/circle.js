// The cast, the rooms and the commands, as the server last described them.

import { get } from "./api.js";
import { anyOf, h, marked } from "./dom.js";

const LOOK_MS = 1500;

export const circle = { room: null, rooms: [], cast: [], others: [], commands: [], basin_colours: {} };
/**
 * "change" when any of that has changed, "erasure" when stored words have, "locked" when the token has,
 * and "news" when anything has been stored.
 */
export const changes = new EventTarget();
let [revision, version] = [null, null];

export async function refresh() {
  const { revision: now, version: newest, ...latest } = await get("/api/circle", {}, AbortSignal.timeout(30_000));
  const isRevised = revision !== null && now !== revision;
  const hasNews = version !== null && newest !== version;
  [revision, version] = [now, newest];
  if (Object.keys(latest).some((key) => JSON.stringify(latest[key]) !== JSON.stringify(circle[key]))) {
    Object.assign(circle, latest);
    changes.dispatchEvent(new Event("change"));
  }
  if (isRevised) changes.dispatchEvent(new Event("erasure"));
  else if (hasNews) changes.dispatchEvent(new Event("news"));
}

/** It asks, since a stream on every page would use up the six connections that a browser allows a host. */
export function keepFresh() {
  const look = async () => revision === null || document.hidden || refresh().catch(noteLockOut);
  const again = () => look().then(() => setTimeout(again, LOOK_MS));
  document.addEventListener("visibilitychange", look);
  again();
}

/** It would learn of no erasure from here on, so the page must stop showing what it has. */
function noteLockOut(error) {
  if (error.status !== 401) return;
  revision = null;
  changes.dispatchEvent(new Event("locked"));
}

export const persona = (name) => [...circle.cast, ...circle.others].find((each) => each.name === name);
export const colourOf = (name) => persona(name)?.colour ?? "var(--faint)";
export const roomName = (id) => circle.rooms.find((room) => room.id === id)?.name ?? id;

/** A person never gets a persona's face, whatever they are called. */
export function avatar(name, isPersona = true) {
  const source = isPersona && persona(name)?.avatar;
  if (source) return h("img.avatar", { src: source, alt: "" });
  const style = { "--colour": isPersona ? colourOf(name) : "var(--ink)" };
  return h("span.avatar", { style, "aria-hidden": true }, [...name][0] ?? "?");
}

const names = () => anyOf(circle.cast.flatMap((each) => [each.name, ...each.aliases]));
const mentions = () => new RegExp(`(?<![\\p{L}\\p{N}])@(?:${names()})(?![\\p{L}\\p{N}])`, "giu");

/** Whether a text calls on a persona, as "@Ilya" or "Ilya, …" does. */
export const callsOnSomeone = (text) =>
  mentions().test(text) || new RegExp(`^\\s*(?:${names()})\\s*[,:](?!\\s*(?:${names()}))`, "iu").test(text);

export function withMentions(text) {
  const owners = new Map(
    circle.cast.flatMap((each) => [each.name, ...each.aliases].map((name) => [name.toLowerCase(), each])),
  );
  return marked(text, mentions(), (mention) => {
    const style = { "--colour": owners.get(mention.slice(1).toLowerCase())?.colour ?? "var(--faint)" };
    return h("span.mention", { style }, mention);
  });
}
