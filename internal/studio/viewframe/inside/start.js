// Gives a view's module what the app shares, and shows the component that it returns.

import { makeHost } from "./host.js";
import { icon, tokens, ui } from "./kit.js";
import { facts, listeners, React, tell, useEffect, useFact, watch } from "./link.js";

/** @import { Cargo, Json, Load, Row } from "../protocol.d.ts" */

const h = React.createElement;
const root = /** @type {HTMLElement} */ (document.querySelector("morph-view"));

/**
 * @param {unknown} error
 * @param {boolean} isFatal
 */
const fail = (error, isFatal) => tell({ type: "fault", text: error instanceof Error ? error.message : String(error), isFatal });

/** @extends {React.Component<{children?: React.ReactNode}>} */
class Boundary extends React.Component {
  state = { hasFailed: false };
  static getDerivedStateFromError = () => ({ hasFailed: true });
  /** @param {unknown} error */
  componentDidCatch(error) {
    fail(error, true);
  }
  render() {
    return this.state.hasFailed ? null : this.props.children;
  }
}

/** @param {Cargo} cargo */
const makeProps = (cargo) => ({
  host: makeHost(cargo),
  events: cargo.events,
  /** @param {Json} change */
  setState: (change) => tell({ type: "state", change }),
  /** @param {string} text */
  stage: (text, send = false) => tell({ type: "stage", text, send }),
  /** @param {string} text */
  notify: (text) => tell({ type: "notify", text }),
  /** @param {string} text */
  open: (text) => tell({ type: "open", text }),
  /** @param {string} text */
  popup: (text) => tell({ type: "popup", text }),
  /** @param {Row} row */
  select: (row) => tell({ type: "select", row }),
  refresh: () => tell({ type: "refresh" }),
  /** @param {string} name */
  desk: (name, row = {}) => tell({ type: "desk", name, row }),
  /** @param {string} name */
  intent(name, row = {}) {
    const isDeclared = facts.cell.intents.includes(name);
    if (isDeclared) tell({ type: "intent", name, row });
    return isDeclared;
  },
  /**
   * @param {string} wanted
   * @param {(event: Row) => void} hear
   * @param {{scope?: "tab" | "workspace"}} [options]
   */
  on(wanted, hear, options) {
    if (!cargo.events.includes(wanted)) fail(`this host has no event “${wanted}”, so the view will never hear it`, false);
    /** @type {Parameters<typeof listeners.add>[0]} */
    const listener = (name, event, isOwnTab) => {
      if (name === wanted && (isOwnTab || options?.scope === "workspace")) hear({ ...event, type: name });
    };
    listeners.add(listener);
    tell({ type: "listen" });
    return () => void listeners.delete(listener);
  },
});

/** @type {typeof facts.theme | undefined} */
let worn;

function dress() {
  const { style, classList } = document.documentElement;
  classList.toggle("fixed", facts.fixed);
  if (worn === facts.theme) return;
  worn = facts.theme;
  style.colorScheme = worn.scheme;
  for (const [name, value] of Object.entries(worn.tokens)) style.setProperty(name, value);
}

/**
 * Has the frame fit the view, unless the view is to fit the frame: then it has no
 * height of its own, or one in vh, with which the two would grow for ever.
 * @param {boolean} usesViewport
 */
function followHeight(usesViewport) {
  const heightToFill = 320;
  const { classList } = document.documentElement;
  new ResizeObserver(() => {
    if (classList.contains("fills") || !innerWidth) return;
    const height = Math.ceil(root.getBoundingClientRect().height);
    const fills = classList.toggle("fills", usesViewport || (height === 0 && Boolean(root.firstElementChild?.hasChildNodes())));
    tell({ type: "size", height: fills ? heightToFill : height });
  }).observe(root);
}

/**
 * @param {Cargo} cargo
 * @param {Load} load
 */
export async function start(cargo, load) {
  await new Promise((told) => {
    const stop = watch(() => told(stop()));
    tell({ type: "hello" });
  });
  dress();
  watch(dress);
  document.head.append(Object.assign(document.createElement("style"), { textContent: cargo.css }));

  const htm = /** @type {{default: Function}} */ (await load("htm.module.js")).default;
  const anime = { .../** @type {object} */ (await load("anime.esm.min.js")) };
  Object.defineProperty(anime, "reducedMotion", { get: () => matchMedia("(prefers-reduced-motion: reduce)").matches });
  const { useState, useMemo, useRef, useCallback } = React;
  const hooks = { useState, useEffect, useMemo, useRef, useCallback };
  const shared = { h, html: htm.bind(h), hooks, ui, tokens, icon, anime, three: await load("three.module.js") };

  const make = /** @type {{default?: unknown}} */ (await load("view.js")).default;
  if (typeof make !== "function") throw new Error("the module must export a function by default, which returns a component");
  const component = make(shared);
  if (typeof component !== "function") throw new Error("the module's function must return a component");

  const props = makeProps(cargo);
  function View() {
    React.useEffect(() => tell({ type: "shown" }), []);
    return h(component, { ...props, cell: useFact((now) => now.cell) });
  }
  addEventListener("error", ({ error }) => error && fail(error, false));
  addEventListener("unhandledrejection", ({ reason }) => fail(reason, false));
  // A link would lead the frame itself away, which is refused and leaves it blank.
  addEventListener("click", (event) => {
    const href = event.target instanceof Element && event.target.closest("a[href]")?.getAttribute("href");
    if (typeof href !== "string" || event.defaultPrevented) return;
    event.preventDefault();
    if (/^https?:/i.test(href)) props.open(href);
  });
  Reflect.get(globalThis, "ReactDOM").createRoot(root).render(h(Boundary, null, h(View)));
  followHeight(/\d[dsl]?vh\b/.test(cargo.css + cargo.modules.at(-1)?.text));
}
