// The command palette, and what menus share.

/**
 * Moves a menu's selection, if the key is one that does.
 * @param {Element} menu
 * @param {string} key
 */
export function step(menu, key) {
  if (key !== "ArrowDown" && key !== "ArrowUp") return false;
  const rows = [...menu.querySelectorAll("[role=option]:not([hidden])")];
  const at = rows.findIndex((row) => row.hasAttribute("aria-selected"));
  select(menu, rows.at((at + (key === "ArrowDown" ? 1 : -1)) % rows.length));
  return true;
}

/**
 * @param {Element} menu
 * @param {Element | undefined} row
 */
function select(menu, row) {
  menu.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  row?.setAttribute("aria-selected", "true");
  row?.scrollIntoView({ block: "nearest" });
}

const palette = () => /** @type {HTMLDialogElement} */ (document.getElementById("palette"));
const search = () => /** @type {HTMLInputElement} */ (document.getElementById("palette-search"));

/** @param {string} text */
const wordsOf = (text) => text.toLowerCase().split(/[\s\p{P}]+/u);

/** @param {boolean} keepsPlace */
function filter(keepsPlace) {
  const typed = wordsOf(search().value);
  const rows = [...palette().querySelectorAll("[role=option]")];
  const fits = (/** @type {Element} */ row) => {
    const words = [...row.children].flatMap((part) => wordsOf(part.textContent ?? ""));
    return typed.every((start) => words.some((word) => word.startsWith(start)));
  };
  for (const row of rows) row.toggleAttribute("hidden", !fits(row));
  if (!keepsPlace || !palette().querySelector("[aria-selected]:not([hidden])")) select(palette(), rows.find(fits));
}

function togglePalette() {
  if (palette().open) return palette().close();
  search().value = "";
  palette().showModal();
  filter(false);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "k" && (event.metaKey || event.ctrlKey) && !event.shiftKey && !event.altKey) togglePalette();
  else if (event.target !== search() || event.isComposing) return;
  else if (event.key === "Enter") /** @type {HTMLElement | null} */ (palette().querySelector("[aria-selected]"))?.click();
  else if (!step(palette(), event.key)) return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  if (target.closest("#open-palette, #palette [role=option]") || target === palette()) togglePalette();
  if (target.closest(".ws-menu :is(a, button)")) /** @type {HTMLElement} */ (target.closest(".ws-menu")).hidePopover();
});

document.addEventListener("input", ({ target }) => target === search() && filter(false));
document.addEventListener("studio:updated", () => palette().open && filter(true));
