// Renaming and reordering the notes of a list.

import { reload } from "../ui/live.js";
import { work } from "./controls.js";
import { follow, hold } from "./drag.js";
import { announce, on } from "./events.js";

on("change", ".m-note textarea", (field) => {
  if (!(field instanceof HTMLTextAreaElement)) return;
  if (field.value.trim() === "") field.value = field.defaultValue;
  else work(field, field.value);
});

on("keydown", ".m-note textarea", (field, event) => {
  if (!(field instanceof HTMLTextAreaElement) || event.isComposing) return;
  if (event.key === "Escape") field.value = field.defaultValue;
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  field.blur(); // which renames it
  field.focus();
});

/** @param {Element} note */
const placeOf = (note) => [...(note.parentElement?.children ?? [])].indexOf(note);

/**
 * Moves the others and not the note, which would lose the focus.
 * @param {Element} note
 * @param {number} place
 */
function put(note, place) {
  while (note.previousElementSibling && placeOf(note) > place) note.after(note.previousElementSibling);
  while (note.nextElementSibling && placeOf(note) < place) note.before(note.nextElementSibling);
}

/**
 * @param {Element} note
 * @param {number} from
 * @param {() => void} release
 */
async function settle(note, from, release) {
  const place = placeOf(note);
  announce(`Place ${place + 1} of ${note.parentElement?.childElementCount}`);
  await (place === from ? Promise.resolve() : work(note, place, "reorder")).finally(release);
  reload();
}

on("keydown", "[data-m-grip]", (grip, event) => {
  const note = grip.closest(".m-note");
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!note?.parentElement || !step) return;
  event.preventDefault();
  const from = placeOf(note);
  put(note, from + step);
  settle(note, from, hold(note.parentElement));
});

on("pointerdown", "[data-m-grip]", (grip, down) => {
  const note = grip.closest(".m-note");
  const list = note?.parentElement;
  if (!note || !list || down.button !== 0) return;
  follow(down, () => {
    const [from, release] = [placeOf(note), hold(list)];
    note.classList.add("m-carried");
    return {
      move(_, y) {
        const isAbove = (/** @type {Element} */ other) => other !== note && other.getBoundingClientRect().top + other.clientHeight / 2 < y;
        put(note, [...list.children].filter(isAbove).length);
      },
      end(isDropped) {
        note.classList.remove("m-carried");
        if (!isDropped) put(note, from);
        settle(note, from, release);
      },
    };
  });
});
