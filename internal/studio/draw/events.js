// Turns presses into the events of a morph. The page around takes them to the server.

/**
 * @typedef {object} MorphEvent see Event in package viewtree
 * @property {string} type
 * @property {string} [control]
 * @property {string} [row]
 * @property {string} [name]
 * @property {unknown} [value]
 * @property {unknown} [values]
 * @property {unknown} [effect]
 * @property {string} [verb]
 * @property {string} [note]
 * @property {string} [column]
 */

/** @typedef {{morph: string, tab: string, event: MorphEvent, settled: (isTaken: Promise<boolean>) => void}} Delivery the detail of "morph:event" */

/**
 * Returns the id of the morph in which an element stands.
 * @param {Element} element
 */
export const morphOf = (element) => element.closest("[data-morph]")?.getAttribute("data-morph") ?? "";

/**
 * Returns the chat in which an element stands.
 * @param {Element} element
 */
export const tabOf = (element) => element.closest("[data-tab]")?.getAttribute("data-tab") ?? "";

/**
 * Sends an event from an element of a morph, and resolves once the page shows what came of it.
 * @param {Element} source
 * @param {MorphEvent} event
 * @returns {Promise<boolean>} whether the morph took it
 */
export async function send(source, event) {
  /** @type {Promise<boolean> | undefined} */
  let shown;
  /** @type {Delivery} */
  const detail = { morph: morphOf(source), tab: tabOf(source), event, settled: (promise) => (shown = promise) };
  source.dispatchEvent(new CustomEvent("morph:event", { bubbles: true, detail }));
  return (await shown) ?? false;
}

/**
 * Returns the name that an element, or the nearest around it, has under data-m-ATTRIBUTE.
 * @param {Element} element
 * @param {string} attribute
 */
export function keyOf(element, attribute) {
  const key = element.closest(`[data-m-${attribute}]`)?.getAttribute(`data-m-${attribute}`);
  return typeof key === "string" ? decodeURIComponent(key) : undefined;
}

/**
 * Handles the events of every element that matches, now or later.
 * @template {keyof DocumentEventMap} T
 * @param {T} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[T]) => unknown} handle
 */
export function on(type, selector, handle) {
  /** @param {DocumentEventMap[T]} event */
  const listener = (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handle(element, event);
  };
  document.addEventListener(type, listener, { capture: true }); // ahead of the page's own keys
}

/**
 * Runs a task now, and after each update of the page.
 * @param {() => void} task
 */
export function whenDrawn(task) {
  document.addEventListener("studio:updated", task);
  task();
}

/** @param {KeyboardEvent} event */
export const isPlain = (event) => !event.metaKey && (!(event.ctrlKey || event.altKey) || event.key.length === 1 && !/\w/.test(event.key)); // many keyboards need Alt for brackets

/**
 * Tells a screen reader what has happened.
 * @param {string} text
 */
export function announce(text) {
  announcer.textContent = text;
}

const announcer = Object.assign(document.createElement("div"), { className: "unseen", role: "status" });
document.body.append(announcer);
