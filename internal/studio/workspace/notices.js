// Notices, in a corner of the window and through the system.

import { visit } from "../ui/live.js";
import { act } from "./act.js";

/**
 * @typedef {object} Notice
 * @property {string} text
 * @property {string} [from] a morph's name
 * @property {string} [detail]
 * @property {string} [tone] info, ok, warn or bad
 * @property {boolean} [system]
 * @property {string} [prompt] placed in the composer by a click
 * @property {string} [page] to which a click leads
 */

const maxShown = 4;
const lifetime = 7000;

/** @param {Notice} notice */
export function notify(notice) {
  const list = /** @type {HTMLElement} */ (document.getElementById("notices"));
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(`notice-${notice.tone || "info"}`));
  const toast = /** @type {HTMLElement} */ (template.content.firstElementChild?.cloneNode(true));
  const [body, close] = toast.querySelectorAll("button");
  const [from, text, detail] = body.children;
  [from.textContent, text.textContent, detail.textContent] = [notice.from ?? "", notice.text, notice.detail ?? ""];
  const leadsOn = Boolean(notice.prompt || notice.page);
  const follow = () => {
    toast.remove();
    if (notice.page) visit(notice.page);
    if (notice.prompt) act("stage", { arg: notice.prompt });
  };
  body.disabled = !leadsOn;
  body.addEventListener("click", follow);
  close.addEventListener("click", () => toast.remove());
  [...list.children].find((shown) => shown.textContent === toast.textContent)?.remove();
  list.append(toast);
  while (list.children.length > maxShown) list.firstElementChild?.remove();
  raiseNotices();
  fade(toast, leadsOn || notice.tone === "bad" ? 3 * lifetime : lifetime);
  if (notice.system) notifySystem(notice, follow);
}

/** Puts the notices above any dialog that is open. */
export function raiseNotices() {
  const list = /** @type {HTMLElement} */ (document.getElementById("notices"));
  list.hidePopover();
  list.showPopover();
}

/**
 * Removes a notice once it has had its time in front of someone.
 * @param {HTMLElement} toast
 * @param {number} delay
 */
function fade(toast, delay) {
  setTimeout(() => (toast.isConnected && (document.hidden || toast.matches(":hover, :focus-within")) ? fade(toast, delay) : toast.remove()), delay);
}

/**
 * @param {Notice} notice
 * @param {() => void} follow
 */
async function notifySystem({ from, text, detail }, follow) {
  if ((await Notification.requestPermission()) !== "granted" || document.hasFocus()) return;
  new Notification(from ? `${from}: ${text}` : text, { body: detail }).addEventListener("click", () => {
    focus();
    follow();
  });
}
