// The navigation: a rail on a wide screen, a bar with a menu on a narrow one.

import { changes, circle } from "./circle.js";
import { fill, h, set } from "./dom.js";
import { icon } from "./icons.js";

const LIBRARY = ["Dialogues", "Questions", "Decisions", "Digests", "Councils", "Journals", "Shelf", "Experiments"];

const rail = document.getElementById("rail");
const links = h("div.links", { id: "links", onclick: (event) => event.target.closest("a") && toggle(false) });
const menu = h(
  "button.button.quiet.menu",
  { type: "button", "aria-label": "Menu", "aria-controls": "links", onclick: () => toggle() },
  icon("menu"),
);
const theme = h("button.link", { type: "button", onclick: switchTheme }, icon("theme"), "Light or dark");
let current = [];

export function showRail(section, id) {
  if (!rail.childElementCount) {
    const logo = h("img", { src: "/static/circle.svg", alt: "" });
    const brand = h("a.brand", { href: "#/", "aria-label": "Circle" }, logo, h("span", {}, "Circle"));
    fill(rail, brand, menu, links);
  }
  current = [section, id];
  toggle(false);
  list();
}

function list() {
  const [section, id] = current;
  const link = (href, picture, label, isHere) =>
    h("a.link", { href, "aria-current": isHere ? "page" : null }, icon(picture), h("span", {}, label));
  const room = (each, picture, label) =>
    link(`#/rooms/${encodeURIComponent(each)}`, picture, label, section === "rooms" && id === each);
  const focused = links.querySelector("a:focus")?.getAttribute("href");
  const others = circle.rooms.filter((each) => each.id !== circle.room && (each.enabled || each.id === id));
  fill(
    links,
    circle.room ? room(circle.room, "talk", "Console") : h("p.note", {}, "Read-only"),
    circle.room && link("#/cast", "cast", "Cast and brief", section === "cast" && !id),
    h("p.label", {}, "Library"),
    LIBRARY.map((label) => {
      const name = label.toLowerCase();
      return link(`#/${name}`, name, label, section === name);
    }),
    others.length > 0 && h("p.label", {}, "Rooms"),
    h(
      "div.rooms",
      {},
      others.map((each) => room(each.id, "room", each.name.replace(/^#/, ""))),
    ),
    theme,
  );
  [...links.querySelectorAll("a")].find((each) => each.getAttribute("href") === focused)?.focus();
}

function toggle(open) {
  set(menu, { "aria-expanded": rail.classList.toggle("open", open) });
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const now = root.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.theme = now === "dark" ? "light" : "dark";
  localStorage.setItem("theme", root.theme);
}

changes.addEventListener("change", list);
addEventListener("pointerdown", ({ target }) => rail.contains(target) || toggle(false));
rail.addEventListener("keydown", (event) => event.key === "Escape" && (toggle(false), menu.focus()));
