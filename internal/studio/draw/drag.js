// Following a pointer, for cards, notes and the free board alike.

/**
 * @typedef {object} Drag
 * @property {(x: number, y: number) => void} move called for every frame, so that it can scroll
 * @property {(isDropped: boolean) => void} end
 */

const slack = 5; // pixels that a click may stray

/**
 * Begins a drag once a pressed pointer has moved. Escape cancels it.
 * @param {PointerEvent} down
 * @param {() => Drag} begin
 */
export function follow(down, begin) {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let { clientX: x, clientY: y } = down;
  /** @type {Drag | undefined} */
  let drag;
  // It takes the pointer from frames and hover styles, and shows one cursor without restyling the page.
  const shield = Object.assign(document.createElement("div"), { className: "m-shield" });

  const frame = () => {
    if (listening.signal.aborted) return;
    drag?.move(x, y);
    requestAnimationFrame(frame);
  };
  /** @param {boolean} isDropped */
  const end = (isDropped) => {
    listening.abort();
    if (isDropped) drag?.move(x, y);
    shield.remove();
    drag?.end(isDropped);
  };
  /** @param {PointerEvent} event */
  const move = (event) => {
    if (event.pointerId !== down.pointerId) return;
    ({ clientX: x, clientY: y } = event);
    if (drag || Math.hypot(x - down.clientX, y - down.clientY) < slack) return;
    getSelection()?.removeAllRanges();
    layerOf(/** @type {Element} */ (down.target)).append(shield);
    shield.setPointerCapture(down.pointerId); // so no click follows
    drag = begin();
    frame();
  };
  /** @param {KeyboardEvent} event */
  const cancel = (event) => {
    if (event.key !== "Escape" || !drag) return;
    event.preventDefault();
    event.stopPropagation();
    end(false);
  };
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", ({ pointerId }) => pointerId === down.pointerId && end(true), options);
  addEventListener("pointercancel", () => end(false), options);
  addEventListener("keydown", cancel, options);
}

/**
 * Returns where to put what must lie above an element. Nothing outside a modal dialog can.
 * @param {Element} element
 */
export const layerOf = (element) => element.closest("dialog") ?? document.body;

/** @type {WeakMap<Element, number>} */
const holds = new WeakMap();

/**
 * Keeps updates of the page out of an element, until the returned function is called.
 * @param {Element} element
 * @returns {() => void}
 */
export function hold(element) {
  holds.set(element, (holds.get(element) ?? 0) + 1);
  element.toggleAttribute("data-hold", true);
  return () => {
    holds.set(element, (holds.get(element) ?? 1) - 1);
    element.toggleAttribute("data-hold", holds.get(element) !== 0);
  };
}
