// One press does one thing. By the second click of a double click, another control may lie under the pointer.

const CONTROLS = "button, a, summary";
const DOUBLE_TAP = { ms: 500, px: 16 };

export function ignoreRepeats() {
  let tap = null;
  let beganOnControl = false;

  // Not every browser counts taps as it counts clicks.
  function isSecondTap({ pointerType, timeStamp, clientX, clientY }) {
    const last = tap;
    tap = pointerType === "touch" ? { timeStamp, clientX, clientY } : null;
    if (!last || !tap || timeStamp - last.timeStamp > DOUBLE_TAP.ms) return false;
    return Math.hypot(clientX - last.clientX, clientY - last.clientY) < DOUBLE_TAP.px;
  }

  function click(event) {
    const isRepeat = isSecondTap(event) || event.detail > 1;
    if (!isRepeat) beganOnControl = Boolean(event.target.closest(CONTROLS));
    else if (beganOnControl) (event.preventDefault(), event.stopPropagation());
  }

  // The focus stays where the first click put it.
  function press(event) {
    if (event.detail > 1 && beganOnControl) event.preventDefault();
  }

  function key(event) {
    if (event.repeat && event.key === "Enter" && event.target.closest(CONTROLS)) event.preventDefault();
  }

  addEventListener("click", click, { capture: true });
  addEventListener("mousedown", press, { capture: true });
  addEventListener("keydown", key, { capture: true });
}
