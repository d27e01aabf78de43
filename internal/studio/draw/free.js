// Panning and zooming a free board. That moves one layer, and lays nothing out.

import { follow } from "./drag.js";
import { isPlain, on, whenDrawn } from "./events.js";

/** @typedef {{x: number, y: number, zoom: number}} Camera where the board's origin is, and its scale */

const [leastZoom, mostZoom, zoomStep, margin] = [0.2, 2.5, 1.25, 24];
/** @type {Camera} */
const start = { x: margin, y: margin, zoom: 1 };

/** @type {Map<string, Camera>} by the board's id, to outlast a visit to the chat */
const cameras = new Map();

/** @param {Element} board */
const cameraOf = (board) => cameras.get(board.id) ?? start;

/** @param {Element} board */
export const zoomOf = (board) => cameraOf(board).zoom;

/**
 * @param {Element} board
 * @param {Camera} camera
 */
function aim(board, camera) {
  cameras.set(board.id, camera);
  const [world, level] = [board.firstElementChild, board.querySelector(".m-zoom-level")];
  if (world instanceof HTMLElement) world.style.transform = `translate(${camera.x}px, ${camera.y}px) scale(${camera.zoom})`;
  const percent = `${Math.round(camera.zoom * 100)}%`;
  if (level && level.textContent !== percent) level.textContent = percent;
}

whenDrawn(() => document.querySelectorAll("[data-m-free]").forEach((board) => aim(board, cameraOf(board))));

/**
 * @param {Element} board
 * @param {number} dx
 * @param {number} dy
 */
export function panBy(board, dx, dy) {
  const { x, y, zoom } = cameraOf(board);
  aim(board, { x: x + dx, y: y + dy, zoom });
}

/**
 * Returns the point of a board that lies under a point of the window.
 * @param {Element} board
 * @param {number} clientX
 * @param {number} clientY
 */
export function toWorld(board, clientX, clientY) {
  const [{ left, top }, { x, y, zoom }] = [board.getBoundingClientRect(), cameraOf(board)];
  return { x: (clientX - left - x) / zoom, y: (clientY - top - y) / zoom };
}

/** @param {number} zoom */
const allowed = (zoom) => Math.min(Math.max(zoom, leastZoom), mostZoom);

/**
 * Zooms about a point of the window, which stays in place: by default, the board's middle.
 * @param {Element} board
 * @param {number} factor
 * @param {{clientX: number, clientY: number}} [about]
 */
function zoomBy(board, factor, about) {
  const { left, top, width, height } = board.getBoundingClientRect();
  const { clientX, clientY } = about ?? { clientX: left + width / 2, clientY: top + height / 2 };
  const [fixed, zoom] = [toWorld(board, clientX, clientY), allowed(zoomOf(board) * factor)];
  aim(board, { x: clientX - left - fixed.x * zoom, y: clientY - top - fixed.y * zoom, zoom });
}

/** @param {Element} board */
function fit(board) {
  const boxes = Array.from(board.querySelectorAll(".m-columns, .m-placed"), (part) => part.getBoundingClientRect());
  const from = toWorld(board, Math.min(...boxes.map((b) => b.left)), Math.min(...boxes.map((b) => b.top)));
  const to = toWorld(board, Math.max(...boxes.map((b) => b.right)), Math.max(...boxes.map((b) => b.bottom)));
  const [width, height] = [to.x - from.x, to.y - from.y];
  const zoom = allowed(Math.min(1, (board.clientWidth - 2 * margin) / width, (board.clientHeight - 2 * margin) / height));
  const centred = (/** @type {number} */ room, /** @type {number} */ size) => Math.max(margin, (room - size * zoom) / 2);
  aim(board, { x: centred(board.clientWidth, width) - from.x * zoom, y: centred(board.clientHeight, height) - from.y * zoom, zoom });
}

/**
 * @param {Element} board
 * @param {string} [how]
 */
function zoom(board, how) {
  if (how === "in" || how === "out") zoomBy(board, how === "in" ? zoomStep : 1 / zoomStep);
  else if (how === "fit") fit(board);
  else aim(board, start);
}

on("click", "[data-m-zoom]", (button) => zoom(/** @type {Element} */ (button.closest("[data-m-free]")), button.dataset.mZoom));

on("pointerdown", "[data-m-free]", (board, down) => {
  const isOnSomething = down.target instanceof Element && down.target.closest("[data-m-row], button");
  if (down.button > 1 || (down.button === 0 && isOnSomething)) return;
  const { x, y } = cameraOf(board);
  follow(down, () => ({ move: (atX, atY) => aim(board, { x: x + atX - down.clientX, y: y + atY - down.clientY, zoom: zoomOf(board) }), end() {} }));
});

/** @param {WheelEvent} event */
function wheel(event) {
  const board = /** @type {Element} */ (event.currentTarget);
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) zoomBy(board, Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 150), event);
  else if (event.shiftKey && event.deltaX === 0) panBy(board, -event.deltaY, 0);
  else panBy(board, -event.deltaX, -event.deltaY);
}

// On the document, a listener that can prevent scrolling would slow all of it.
whenDrawn(() => {
  for (const board of document.querySelectorAll("[data-m-free]")) {
    if (board instanceof HTMLElement) board.addEventListener("wheel", wheel, { passive: false });
  }
});

on("keydown", "[data-m-free]", (board, event) => {
  if (!isPlain(event) || event.ctrlKey) return;
  const how = { "+": "in", "=": "in", "-": "out", 0: "reset", f: "fit" }[event.key];
  const step = event.target === board && { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
  if (how) zoom(board, how);
  else if (step) panBy(board, 80 * step[0], 80 * step[1]);
  else return;
  event.preventDefault();
});

// The board cannot scroll, so it follows the keyboard's focus itself.
on("focusin", "[data-m-free] [data-m-row]", (card, { target }) => {
  const board = card.closest("[data-m-free]");
  if (!board || !(target instanceof Element && target.matches(":focus-visible"))) return;
  const [inner, outer] = [card.getBoundingClientRect(), board.getBoundingClientRect()];
  const into = (/** @type {number} */ before, /** @type {number} */ after) => (before > 0 ? before + margin : after < 0 ? after - margin : 0);
  panBy(board, into(outer.left - inner.left, outer.right - inner.right), into(outer.top - inner.top, outer.bottom - inner.bottom));
});
