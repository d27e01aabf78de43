// Selecting, pinning and hiding rows, and their keys.

import { announce, isPlain, keyOf, on, send, whenDrawn } from "./events.js";

/**
 * @param {Element} row or anything in it
 * @param {"select" | "pin" | "hide"} type
 */
const tell = (row, type) => send(row, { type, row: keyOf(row, "row") });

// From the board, since the page draws again whatever an event comes from.
on("click", "[data-m-select]", (title) => send(title.closest(".m-board") ?? title, { type: "select", row: keyOf(title, "row") }));
on("click", "[data-m-unpin]", (button) => tell(button, "pin"));

on("contextmenu", "[data-m-row]", (row, event) => {
  event.preventDefault();
  if (!(event.shiftKey && event.button === 2)) tell(row, "pin");
});

// Not on contextmenu, which Firefox keeps to itself while Shift is down.
on("mousedown", "[data-m-row]", (row, { button, shiftKey }) => button === 2 && shiftKey && tell(row, "hide"));

on("click", "[data-m-unhide]", (button) => {
  for (const row of button.dataset.mUnhide?.split(" ") ?? []) send(button, { type: "hide", row: decodeURIComponent(row) });
});

/** @param {Element | null | undefined} row */
export const titleOf = (row) => /** @type {HTMLElement | null | undefined} */ (row?.querySelector(".m-row-title"));

whenDrawn(() => {
  const selected = Array.from(document.querySelectorAll("[data-m-selected]"), (rows) => rows.querySelector(`[data-m-row="${rows.getAttribute("data-m-selected")}"]`));
  for (const row of new Set([...document.querySelectorAll(".m-selected"), ...selected])) {
    row?.classList.toggle("m-selected", selected.includes(row));
    titleOf(row)?.setAttribute("aria-current", String(selected.includes(row)));
  }
});

/**
 * @param {Element} row
 * @param {string} selector
 * @returns {boolean} whether the row has such a button
 */
function pressIn(row, selector) {
  const button = row.querySelector(selector);
  if (button instanceof HTMLElement) button.click();
  return button !== null;
}

/**
 * @param {HTMLElement} row
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key is a row's
 */
function act(row, { key, target, repeat }) {
  switch (key) {
    case "Enter":
      return target instanceof Element && target.matches("[data-m-select]") && pressIn(row, "[data-m-open]");
    case "r":
      return !repeat && pressIn(row, "[data-m-runs]");
    case "p":
      if (!repeat) tell(row, "pin");
      return true;
    case "h":
      if (repeat) return true;
      announce(`Hid ${titleOf(row)?.textContent}`);
      titleOf(row.nextElementSibling ?? row.previousElementSibling)?.focus();
      tell(row, "hide");
      return true;
    case "ArrowUp":
    case "ArrowDown":
      titleOf(key === "ArrowUp" ? row.previousElementSibling : row.nextElementSibling)?.focus();
      return true;
  }
  return false;
}

on("keydown", "[data-m-row]", (row, event) => {
  if (isPlain(event) && !event.shiftKey && act(row, event)) event.preventDefault();
});
