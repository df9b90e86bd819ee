// A searchable list that loads a page at a time as it is scrolled. Its filters are kept in the address.

import { address, explain, get } from "../api.js";
import { changes, circle } from "../circle.js";
import { anyOf, fill, h, marked } from "../dom.js";
import { icon } from "../icons.js";
import { heading, lastList } from "../parts.js";

const SETTLE_MS = 200;

export const roomFilter = ["room", "All rooms", () => circle.rooms.map(({ id, name }) => [id, name])];

/** `row(item, mark)` makes one row; `mark` highlights the search in a text. */
export async function listView(
  { query, signal },
  { title, about, nothing, filters = [], actions, row, key },
) {
  const section = title.toLowerCase();
  const rows = h("ol.rows");
  const note = h("p.note.outcome", { role: "status" });
  const more = h("button.button.paging", { type: "button", hidden: true }, "Show more");
  const label = `Search ${section}`;
  const box = h("input", { type: "search", name: "q", value: query.q, maxlength: 200, placeholder: label });
  Object.assign(box, { ariaLabel: label, autocomplete: "off" }).dataset.focus = "";
  const selects = filters.map(([name]) => h("select", { name, "aria-label": `Filter by ${name}` }));
  const offer = (chosen) =>
    filters.forEach(([name, all, options], row) => {
      const option = ([value, text]) => h("option", { value, selected: value === chosen[name] }, text);
      fill(selects[row], [["", all], ...options()].map(option));
    });
  offer(query);
  const form = h("form.filters", { role: "search" }, h("label.search", {}, icon("search"), box), selects);
  const wanted = () => Object.fromEntries(new FormData(form));
  const seen = new Map(); // By key: { item, element }.
  const nearing = new IntersectionObserver((changes) => changes.at(-1).isIntersecting && more.click());
  let loading, timer;

  /** Returns the `before` of the following page, if there is one. */
  async function load(before) {
    nearing.disconnect();
    loading?.abort();
    loading = new AbortController();
    const asked = wanted();
    lastList(section).write(address(`#/${section}`, asked));
    rows.ariaBusy = true;
    try {
      const page = await get(
        `/api/${section}`,
        { ...asked, before },
        AbortSignal.any([signal, loading.signal]),
      );
      if (!before) (seen.clear(), fill(rows));
      const added = page.items.filter((item) => !seen.has(key(item))).map((item) => rowOf(item, page.marks));
      rows.append(...added);
      if (before && document.activeElement === more) added[0]?.querySelector("a")?.focus();
      fill(note, !seen.size && (Object.values(asked).some(Boolean) ? "Nothing matches." : nothing));
      Object.assign(more, { hidden: !page.next, onclick: () => load(page.next) });
      nearing.observe(more);
      rows.ariaBusy = false;
      return page.next;
    } catch (error) {
      if (error.name === "AbortError") return null;
      if (!before) (seen.clear(), fill(rows), (more.hidden = true)); // They answer another search.
      fill(note, explain(error));
      rows.ariaBusy = false;
      return null;
    }
  }

  function search() {
    clearTimeout(timer);
    if (signal.aborted) return;
    history.replaceState(null, "", address(`#/${section}`, wanted()));
    load();
  }

  form.addEventListener("submit", (event) => (event.preventDefault(), search()));
  form.addEventListener("input", () => (clearTimeout(timer), (timer = setTimeout(search, SETTLE_MS))));
  // Back returns to the row that was opened, however far down it lay.
  rows.addEventListener("click", ({ target }) => {
    const row = [...rows.children].indexOf(target.closest("li"));
    if (target.closest("a")) history.replaceState({ row }, "");
  });

  async function loadThrough(row) {
    let next = await load();
    while (next && rows.children.length <= row) next = await load(next);
  }

  async function reread() {
    const [top, focused] = [
      view.scrollTop,
      [...rows.children].findIndex((row) => row.matches(":focus-within")),
    ];
    await loadThrough(rows.children.length - 1);
    view.scrollTop = top;
    rows.children[focused]?.querySelector("a")?.focus({ preventScroll: true });
  }

  /** Only the rows that are new or changed are touched, so that the reader keeps their place. */
  async function takeInNews() {
    const asked = loading;
    const { items } = await get(`/api/${section}`, wanted(), signal);
    if (asked !== loading) return;
    let place = rows.firstChild;
    for (const item of items) {
      const old = seen.get(key(item));
      const isSame = old && JSON.stringify(old.item) === JSON.stringify(item);
      const element = isSame ? old.element : rowOf(item, []);
      const hadFocus = !isSame && old?.element.matches(":focus-within");
      if (!old) rows.insertBefore(element, place);
      else if (!isSame) old.element.replaceWith(element);
      if (hadFocus) element.querySelector("a")?.focus({ preventScroll: true });
      place = element.nextSibling;
    }
    if (items.length) fill(note);
  }

  function rowOf(item, marks) {
    const element = h("li", {}, row(item, marker(marks)));
    seen.set(key(item), { item, element });
    return element;
  }

  const top = heading({ title }, actions?.(wanted));
  const column = h("div.column", {}, top, h("p.note", {}, about), form, rows, note, more);
  const view = h("div.document", { "data-current": true }, column);
  const opened = history.state?.row;
  await loadThrough(opened);
  requestAnimationFrame(() => rows.children[opened]?.querySelector("a")?.focus());
  changes.addEventListener("erasure", reread, { signal });
  // A search may read the whole store, so only a plain list follows what is new.
  const follow = () => box.value.trim() || rows.ariaBusy === "true" || takeInNews().catch(() => {});
  changes.addEventListener("news", follow, { signal });
  changes.addEventListener("change", () => offer(wanted()), { signal });
  return view;
}

/** `marks` are the search's terms as the server found them spelt. */
function marker(marks) {
  const pattern = marks.length ? new RegExp(anyOf(marks), "g") : null;
  return (text) => marked(String(text ?? ""), pattern, (found) => h("mark", {}, found));
}

export function linkRow({ href, title, text, meta, beside }) {
  return h(
    "a.row",
    { href },
    h("span.title", { dir: "auto" }, title),
    text && h("span.excerpt", { dir: "auto" }, text),
    h("span.meta", {}, meta),
    h("span.beside", {}, beside),
  );
}
