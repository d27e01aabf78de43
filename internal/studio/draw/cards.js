// Moving cards: between the columns of a kanban, and about a free board.

import { reload, request } from "../ui/live.js";
import { outdate } from "../ui/patch.js";
import { follow, hold, layerOf } from "./drag.js";
import { announce, isPlain, keyOf, morphOf, on, send } from "./events.js";
import { panBy, toWorld, zoomOf } from "./free.js";
import { titleOf } from "./rows.js";

const cards = ":is([data-m-kanban], [data-m-free]) [data-m-row]";

/** @param {Element} element */
const boardOf = (element) => /** @type {HTMLElement} */ (element.closest(".m-board"));
/** @param {Element} card */
const columnOf = (card) => /** @type {HTMLElement} */ (card.closest(".m-column"));
/** @param {Element} card which keeps its lane */
const columnsFor = (card) => [...(card.closest(".m-lane") ?? boardOf(card)).querySelectorAll(".m-column")];

/**
 * Shows a change at once, and keeps updates away until the server has had its say.
 * If it refuses, the update that follows puts the card back.
 * @param {HTMLElement} board
 * @param {() => Promise<unknown>} change
 */
async function ahead(board, change) {
  await change().finally(hold(board));
  reload();
}

/**
 * @param {HTMLElement} card
 * @param {Element} column
 */
function move(card, column) {
  const list = column.querySelector(".m-cards");
  const hadFocus = card.contains(document.activeElement);
  outdate(card);
  list?.prepend(card);
  card.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (hadFocus) titleOf(card)?.focus({ preventScroll: true });
  announce(`Moved ${titleOf(card)?.textContent} to ${list?.ariaLabel}`);
  return send(card, { type: "move", control: keyOf(card, "kanban"), row: keyOf(card, "row"), column: keyOf(column, "column") });
}

/**
 * Puts a card of a free board at a point, or with none, back in its column.
 * @param {HTMLElement} card
 * @param {{x: number, y: number}} [point]
 */
function place(card, point) {
  card.classList.toggle("m-placed", point !== undefined);
  const at = point && { x: point.x.toFixed(), y: point.y.toFixed() };
  for (const [axis, n] of Object.entries(at ?? {})) card.style.setProperty(`--${axis}`, `${n}px`);
  return arrange(card, { row: keyOf(card, "row") ?? "", ...at });
}

/**
 * @param {Element} element of the board
 * @param {Record<string, string>} fields
 */
function arrange(element, fields) {
  outdate(element);
  const body = new URLSearchParams({ morph: morphOf(element), ...fields });
  return request("/draw/arrange", { method: "POST", body, headers: { Accept: "application/json" } });
}

on("click", "[data-m-tidy]", (button) => arrange(button, {}).then(reload));

/**
 * @param {Element} card
 * @param {number} steps to the right
 * @returns {Element | undefined}
 */
const neighbour = (card, steps) => columnsFor(card)[columnsFor(card).indexOf(columnOf(card)) + steps];

on("keydown", "[data-m-kanban] [data-m-row]", (card, event) => {
  const step = { "[": -1, "]": 1 }[event.key];
  if (!step || !isPlain(event)) return;
  event.preventDefault();
  const column = neighbour(card, step);
  if (column && !event.repeat) ahead(boardOf(card), () => move(card, column));
});

on("keydown", ".m-board [data-m-row]", (card, event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || !isPlain(event) || event.shiftKey) return;
  event.preventDefault();
  for (let across = step, column; (column = neighbour(card, across)); across += step) {
    if (titleOf(column)) return titleOf(column)?.focus();
  }
});

on("keydown", "[data-m-free] [data-m-row]", (card, event) => {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step || !event.shiftKey) return;
  event.preventDefault();
  const { left, top } = card.getBoundingClientRect();
  ahead(boardOf(card), () => place(card, toWorld(boardOf(card), left + 24 * step[0], top + 24 * step[1])));
});

/**
 * Returns a copy of a card that follows the pointer, on a layer of its own.
 * @param {HTMLElement} card
 */
function ghostOf(card) {
  const root = /** @type {HTMLElement} */ (card.closest(".m-root"));
  const ghost = Object.assign(document.createElement("ul"), { className: "m-root m-ghost m-rows m-cards", inert: true });
  ghost.classList.toggle("m-tinted", root.classList.contains("m-tinted"));
  ghost.style.setProperty("--morph-accent", root.style.getPropertyValue("--morph-accent"));
  ghost.style.width = `${card.offsetWidth}px`;
  ghost.append(card.cloneNode(true));
  for (const copy of ghost.querySelectorAll("[id]")) copy.removeAttribute("id");
  return layerOf(card).appendChild(ghost);
}

/**
 * Returns how far to scroll while a pointer is near either end of a span.
 * @param {number} at
 * @param {number} start
 * @param {number} end
 */
function pull(at, start, end) {
  const edge = 40;
  return (Math.min(Math.max(at - (end - edge), 0), edge) - Math.min(Math.max(start + edge - at, 0), edge)) / 3;
}

/**
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 */
function covers(element, x, y) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return x >= left && x <= right && y >= top && y <= bottom;
}

on("pointerdown", cards, (card, down) => {
  if (down.button !== 0 || (down.target instanceof Element && down.target.closest(".m-button, .m-icon-button"))) return;
  follow(down, () => {
    const board = boardOf(card);
    const [isFree, isKanban] = [board.matches("[data-m-free]"), board.matches("[data-m-kanban]")];
    const targets = isKanban ? [...board.querySelectorAll(".m-column")] : [];
    const [{ left, top }, ghost, release] = [card.getBoundingClientRect(), ghostOf(card), hold(board)];
    let corner = { x: left, y: top };
    let isInside = true;
    /** @type {Element | undefined} */
    let over;
    card.classList.add("m-lifted");
    return {
      move(x, y) {
        const box = board.getBoundingClientRect();
        isInside = covers(board, x, y);
        const under = isInside ? targets.find((target) => covers(target, x, y)) : undefined;
        const column = under && columnsFor(card).find((own) => keyOf(own, "column") === keyOf(under, "column"));
        const [dx, dy] = [pull(x, box.left, box.right), pull(y, box.top, box.bottom)];
        if (dx || dy) isFree ? panBy(board, -dx, -dy) : board.scrollBy(dx, dy);
        if (column !== over) {
          over?.classList.remove("m-over");
          column?.classList.add("m-over");
          over = column;
        }
        corner = { x: left + x - down.clientX, y: top + y - down.clientY };
        ghost.style.transform = `translate(${corner.x}px, ${corner.y}px) scale(${zoomOf(board)})`;
      },
      end(isDropped) {
        ghost.remove();
        card.classList.remove("m-lifted");
        over?.classList.remove("m-over");
        const drop = async () => {
          if (!isDropped || !isInside) return;
          const placed = isFree && place(card, over ? undefined : toWorld(board, corner.x, corner.y));
          await Promise.all([placed, over && over !== columnOf(card) && move(card, over)]);
        };
        ahead(board, drop);
        release();
      },
    };
  });
});
