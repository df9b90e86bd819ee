// Numbers and times as people read them.

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const figure = (value, digits = 2) =>
  typeof value === "number" ? value.toFixed(digits).replace("-", "−") : "–";
/** Four digits that count, for a measure of any scale. */
export const significant = (value) =>
  value?.toLocaleString("en", { maximumSignificantDigits: 4 }).replace("-", "−") ?? "–";
export const signed = (value) => (value > 0 ? "+" : "") + figure(value);
export const spaced = (name) => String(name).replaceAll("_", " ");

export const clock = (time) => new Date(time).toLocaleTimeString([], { timeStyle: "short" });
const MOMENT = { day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit" };
export const moment = (time) => new Date(time).toLocaleString([], { ...MOMENT, timeZoneName: "short" });
export const day = (date) => new Date(`${date}T12:00`).toLocaleDateString([], { dateStyle: "full" });
export const spanned = ([first, last]) => (first === last ? `turn ${first}` : `turns ${first}–${last}`);

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
