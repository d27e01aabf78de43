// What the page's ends of the bridges to views and to MCP Apps have in common.

import { send, tabOf } from "../draw/events.js";
import { request, Unreachable } from "../ui/live.js";

/** @import { Json, Result, Theme } from "./protocol.d.ts" */

const tokenNames = "bg surface sunken border border-strong text muted accent accent-soft on-accent ok ok-soft bad bad-soft warn warn-soft info info-soft radius sans mono";
const minHeight = 1; // a browser may stop laying out a frame that has none, which then could never grow
const maxHeight = 4000;
const maxPending = 200;

export const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export class Frame {
  #pending = 0;

  /** @param {HTMLIFrameElement} element */
  constructor(element) {
    this.element = element;
    this.box = /** @type {HTMLElement} */ (element.parentElement);
    this.morph = this.box.dataset.morph ?? "";
  }

  get tab() {
    return tabOf(this.box);
  }

  get isVisible() {
    return this.box.checkVisibility();
  }

  /** @returns {Theme} */
  get theme() {
    const style = getComputedStyle(this.box);
    const tokens = Object.fromEntries(tokenNames.split(" ").map((name) => [`--${name}`, style.getPropertyValue(`--${name}`)]));
    tokens["--morph-accent"] = style.getPropertyValue("--morph-accent") || tokens["--accent"];
    const isDark = style.colorScheme.includes("dark") && (systemIsDark.matches || !style.colorScheme.includes("light"));
    return { scheme: isDark ? "dark" : "light", tokens };
  }

  /**
   * @param {object} message
   * @param {string} [scheme]
   */
  post(message, scheme) {
    this.element.contentWindow?.postMessage({ message, scheme }, "*"); // a sandbox has no origin to name
  }

  /** @param {unknown} height */
  resize(height) {
    if (typeof height === "number") this.box.style.setProperty("--vf-content", `${Math.min(Math.max(height, minHeight), maxHeight)}px`);
  }

  /**
   * Shows a fault under the frame, or in its place. The empty text takes it away.
   * @param {string} text
   */
  showFault(text, isFatal = false) {
    const note = /** @type {HTMLElement} */ (this.box.querySelector(".vf-fault"));
    note.hidden = !text;
    /** @type {HTMLElement} */ (note.querySelector("span")).textContent = text;
    this.box.toggleAttribute("data-broken", isFatal);
  }

  /**
   * Sends the morph an event, as a control would.
   * @param {import("../draw/events.js").MorphEvent} event
   */
  send(event) {
    if (this.#pending >= maxPending) return this.showFault("It makes changes faster than they can be saved, so some were dropped.");
    this.#pending++;
    send(this.box, event).finally(() => this.#pending--);
  }

  /** @param {string} link */
  open(link) {
    const isWeb = /^https?:\/\//i.test(link);
    if (isWeb) this.send({ type: "ask", effect: { link } });
    return isWeb;
  }

  /**
   * Asks the server, on behalf of this morph.
   * @param {string} what
   * @param {Record<string, Json | undefined>} question
   * @returns {Promise<Result>}
   */
  async ask(what, question) {
    try {
      const { response, text } = await request(`/frames/${encodeURIComponent(this.morph)}/${what}`, { method: "POST", body: JSON.stringify(question) });
      return response.ok ? JSON.parse(text) : { status: "error", error: text };
    } catch (error) {
      if (error instanceof Unreachable) return { status: "unavailable" };
      throw error;
    }
  }
}
