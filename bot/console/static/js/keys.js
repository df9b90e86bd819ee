// Makes a long list one stop for the Tab key. The arrow keys then move within it.

const CONTROLS = "button, a[href], summary";

/** Tab comes to the control that was used last, or else to the list's last. */
export function oneStop(list) {
  let used = null;
  const controls = () => [...list.querySelectorAll(CONTROLS)];

  function mark() {
    const all = controls();
    const stop = all.includes(used) ? used : all.at(-1);
    for (const each of all) each.tabIndex = each === stop ? 0 : -1;
  }

  new MutationObserver(mark).observe(list, { childList: true, subtree: true });
  list.addEventListener("focusin", ({ target }) => ((used = target), mark()));
  list.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const all = controls().filter((each) => each.checkVisibility());
    if (!step || !all.includes(event.target)) return;
    event.preventDefault();
    all[all.indexOf(event.target) + step]?.focus();
  });
  return list;
}
