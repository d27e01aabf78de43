// The window: its dialogs, its panes and its shortcuts.

import { tabOf } from "../draw/events.js";
import { act, post } from "./act.js";
import { raiseNotices } from "./notices.js";

const root = () => /** @type {HTMLElement} */ (document.getElementById("workspace"));

/** @type {Map<Element, Element | null>} what had the focus before each open dialog */
const openers = new Map();

// A dialog is open for as long as the page has it. The browser gives the focus back only if one is closed.
function openDialogs() {
  for (const [dialog, opener] of [...openers].reverse()) {
    if (dialog.isConnected) continue;
    openers.delete(dialog);
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
  }
  for (const dialog of document.querySelectorAll("dialog[data-shape]:not([open])")) {
    if (!(dialog instanceof HTMLDialogElement)) continue;
    openers.set(dialog, document.activeElement);
    if (dialog.dataset.shape === "sheet") dialog.show();
    else dialog.showModal();
    if (!dialog.querySelector("[autofocus]")) dialog.focus();
    raiseNotices();
  }
}

document.addEventListener("studio:updated", openDialogs);
queueMicrotask(openDialogs);

/** @type {WeakMap<Element, string>} where each list's selected tab stood when it was last scrolled to */
const revealed = new WeakMap();

function revealTabs() {
  for (const list of document.querySelectorAll(".ws-tab-list")) {
    const tab = list.querySelector(".ws-tab:has([aria-selected=true])");
    if (!(tab instanceof HTMLElement)) continue;
    const place = [tab.id, tab.offsetLeft, tab.offsetWidth, list.clientWidth].join();
    if (revealed.get(list) === place) continue; // the user may have scrolled since
    revealed.set(list, place);
    tab.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

document.addEventListener("studio:updated", revealTabs);
queueMicrotask(revealTabs);

document.addEventListener(
  "keydown",
  (event) => {
    const dialog = event.key === "Escape" && event.target instanceof Element && event.target.closest("dialog");
    if (!dialog) return;
    event.preventDefault();
    if (dialog.dataset.shape) /** @type {HTMLElement | null} */ (dialog.querySelector("[data-dismiss]"))?.click();
    else dialog.close();
  },
  { capture: true },
);

const isMac = navigator.platform.startsWith("Mac");
document.body.classList.toggle("ws-mac", isMac);

// By the key's place, since shift and alt change the character.
document.addEventListener("keydown", (event) => {
  const key = /^(?:Key|Digit)(\w)$/.exec(event.code)?.[1].toLowerCase();
  if (!key || event.repeat || event.getModifierState("AltGraph")) return;
  const held = [(isMac ? event.metaKey : event.ctrlKey) && "mod", event.shiftKey && "shift", event.altKey && "alt", key];
  const reflex = document.querySelector(`[data-reflex="${held.filter(Boolean).sort().join("+")}"]`);
  if (!(reflex instanceof HTMLElement)) return;
  event.preventDefault();
  reflex.click();
});

addEventListener("focus", () => post("window", { arg: "focus" }));
// The focus may only have gone into a frame.
addEventListener("blur", () => setTimeout(() => document.hasFocus() || post("window", { arg: "blur" })));

/** @param {Event} event */
function focusPane({ target }) {
  const pane = target instanceof Element && target.closest(".ws-pane:not(.focused)");
  if (pane) act("focus-pane", { tab: tabOf(pane) });
}

document.addEventListener("focusin", focusPane);
document.addEventListener("click", focusPane);

document.addEventListener("dblclick", ({ target }) => {
  const tab = target instanceof Element && target.closest(".ws-tab[data-tab]");
  if (tab) act("dialog", { tab: tabOf(tab), arg: "rename" });
});

// A narrow window has no room for the side panes, so there one only peeks over the rest.
const isNarrow = matchMedia("(max-width: 900px)");

document.addEventListener(
  "click",
  (event) => {
    if (!isNarrow.matches || !(event.target instanceof Element) || event.target.closest(".ws-side")) return;
    const side = event.target.closest("[data-side=sidebar], [data-side=context]")?.getAttribute("data-side");
    if (side) event.preventDefault();
    root().dataset.peek = side && root().dataset.peek !== side ? side : "";
  },
  { capture: true },
);

document.addEventListener("pointerdown", ({ target: grip, pointerId }) => {
  if (!(grip instanceof HTMLElement && grip.dataset.grip)) return;
  const side = grip.dataset.grip;
  let width = 0;
  grip.setPointerCapture(pointerId);
  grip.onpointermove = ({ clientX }) => {
    width = Math.round(side === "sidebar" ? clientX : innerWidth - clientX);
    root().style.setProperty(`--${side}`, `${width}px`);
  };
  grip.onlostpointercapture = () => {
    grip.onpointermove = null;
    if (width) post("resize", { arg: side, width: String(width) });
  };
});
