// <cell-graph> pans, zooms and folds the sheets that package diagram draws.
//
// It fires "choose", with a cell's path as its detail, and "drawn" whenever it
// has new shapes. Unfolding needs no second layout, and so works offline: the
// sheet around the box is stretched to make room.

const boxHeight = 52;
const legible = 0.7; // the least scale at which text can be read
const glanceable = 0.45; // and at which the shape of the whole is worth more
const point = /(-?\d+),(-?\d+)/g;

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {Point & {width: number, wider: number, taller: number}} Growth */

/** @param {Element} parent @param {string} selector */
const part = (parent, selector) => /** @type {SVGGraphicsElement} */ (parent.querySelector(selector));
/** @param {Element} parent @param {string} selector */
const parts = (parent, selector) => /** @type {SVGGraphicsElement[]} */ ([...parent.querySelectorAll(selector)]);
/** @param {Element} element @param {string} name */
const numberIn = (element, name) => Number(element.getAttribute(name));

/** @param {Element} element @returns {Point} */
function placeOf(element) {
  const [[, x, y]] = String(element.getAttribute("transform")).matchAll(point);
  return { x: Number(x), y: Number(y) };
}

/** @param {Element} element @param {number} x @param {number} y */
const moveTo = (element, x, y) => element.setAttribute("transform", `translate(${Math.round(x)},${Math.round(y)})`);

/**
 * Returns where the points of a sheet go when some of its boxes grow. Boxes in
 * one row, or one column, share the room that is made for the largest of them.
 * @param {Growth[]} growths
 */
function stretch(growths) {
  /** @type {Map<number, Growth>} */ const columns = new Map();
  /** @type {Map<number, number>} */ const rows = new Map();
  for (const growth of growths) {
    const middle = growth.x + growth.width / 2;
    if (growth.wider >= (columns.get(middle)?.wider ?? 0)) columns.set(middle, growth);
    rows.set(growth.y, Math.max(rows.get(growth.y) ?? 0, growth.taller));
  }
  return {
    /** @param {number} x */
    x: (x) => [...columns.values()].reduce((to, c) => to + c.wider * Math.min(1, Math.max(0, (x - c.x) / c.width)), x),
    /** @param {number} y */
    y: (y) => [...rows].reduce((to, [top, taller]) => (y > top + boxHeight ? to + taller : to), y),
  };
}

/**
 * Puts into a fresh copy of a sheet those that are unfolded in it.
 * @param {SVGGraphicsElement} sheet
 * @param {Map<string, Element>} unfolded by key
 * @returns {Size}
 */
function assemble(sheet, unfolded) {
  const shapes = parts(sheet, ".link path, .label");
  const boxes = parts(sheet, ".box").map((box) => {
    const growth = { ...placeOf(box), width: numberIn(part(box, ".body"), "width"), wider: 0, taller: 0 };
    const inside = unfolded.get(box.dataset.box ?? "");
    if (inside) Object.assign(growth, unfold(box, growth.width, inside, unfolded));
    return { box, ...growth };
  });
  const to = stretch(boxes.filter((b) => b.taller > 0));
  for (const b of boxes) moveTo(b.box, to.x(b.x + b.width / 2) - (b.width + b.wider) / 2, to.y(b.y));
  for (const shape of shapes) {
    const name = shape.hasAttribute("d") ? "d" : "transform";
    shape.setAttribute(name, String(shape.getAttribute(name)).replace(point, (_, x, y) => `${to.x(Number(x))},${to.y(Number(y))}`));
  }
  return { width: to.x(numberIn(sheet, "data-width")), height: to.y(numberIn(sheet, "data-height")) };
}

/** @param {SVGGraphicsElement} box @param {number} folded its width @param {Element} inside @param {Map<string, Element>} unfolded */
function unfold(box, folded, inside, unfolded) {
  const sheet = /** @type {SVGGraphicsElement} */ (inside.cloneNode(true));
  const size = assemble(sheet, unfolded);
  const width = Math.max(folded, size.width);
  for (const rect of parts(box, ".body, .face")) rect.setAttribute("width", String(width));
  part(box, ".body").setAttribute("height", String(boxHeight + size.height));
  for (const state of parts(box, ".state")) moveTo(state, placeOf(state).x + width - folded, placeOf(state).y);
  part(box, ".head").ariaExpanded = "true";
  box.classList.add("unfolded");
  moveTo(sheet, (width - size.width) / 2, boxHeight);
  box.append(sheet);
  return { wider: width - folded, taller: size.height };
}

/** @type {Record<string, Point>} */
const arrows = { ArrowLeft: { x: -1, y: 0 }, ArrowRight: { x: 1, y: 0 }, ArrowUp: { x: 0, y: -1 }, ArrowDown: { x: 0, y: 1 } };

class CellGraph extends HTMLElement {
  /** @type {Set<string>} */ #open = new Set();
  /** @type {Set<string>} */ #suggested = new Set();
  /** @type {Map<string, Element>} */ #loaded = new Map();
  /** @type {Map<number, Point>} */ #pointers = new Map();
  /** @type {{target: Element, at: Point} | null} until the pointer has moved */ #press = null;
  #view = { x: 0, y: 0, scale: 1 };
  #size = { width: 1, height: 1 };
  #frame = { width: 0, height: 0 };
  #steered = false; // by a person, so that it no longer fits itself
  #chosen = "";
  #drawing = Promise.resolve();
  #started = false;

  /** @type {(key: string) => Promise<Element | null>} how the page gets a sheet that the figure does not hold */
  load = async () => null;

  get #canvas() { return part(this, ".canvas"); }

  connectedCallback() {
    if (this.#started) return;
    this.#started = true;
    this.#frame = this.getBoundingClientRect();
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (e) => this.#pointerDown(e));
    canvas.addEventListener("pointermove", (e) => this.#pointerMove(e));
    canvas.addEventListener("pointerup", (e) => this.#pointerUp(e));
    canvas.addEventListener("pointercancel", (e) => this.#pointerUp(e));
    canvas.addEventListener("wheel", (e) => this.#wheel(e), { passive: false });
    canvas.addEventListener("click", (e) => e.detail === 0 && this.#activate(/** @type {Element} */ (e.target))); // from a screen reader
    this.addEventListener("keydown", (e) => this.#key(e));
    for (const button of parts(this, "[data-action]")) button.addEventListener("click", () => this.#act(button.dataset.action));
    new ResizeObserver(() => this.#resized()).observe(this);
    new MutationObserver(() => this.refresh()).observe(part(this, ".sheets"), { subtree: true, childList: true, attributes: true, characterData: true });
    this.refresh();
  }

  /** Draws the graph again, as it now stands. */
  refresh() {
    for (const key of (this.dataset.open ?? "").split(" ")) this.#suggest(key);
    this.#loaded.clear();
    return this.#draw();
  }

  /** Marks a cell, and brings it into sight. @param {string} path @param {string[]} trail the keys of the boxes that fold it */
  async reveal(path, trail) {
    this.#chosen = path;
    for (const key of trail) this.#open.add(key);
    await this.#draw();
    const box = this.#box(path);
    if (!box) return;
    if (this.#view.scale < legible) this.#zoom(1 / this.#view.scale, part(box, ".face").getBoundingClientRect());
    this.#bringIntoSight(part(box, ".face"));
  }

  /** Unfolds a box, unless that was done once and a person has folded it since. @param {string} key */
  #suggest(key) {
    if (!this.#suggested.has(key)) this.#open.add(key);
    this.#suggested.add(key);
  }

  /** @param {string} key */
  #box(key) { return parts(this.#canvas, ".box").find((box) => box.dataset.box === key); }

  #draw() {
    this.#drawing = this.#drawing.then(async () => {
      /** @type {Map<string, Element>} */ const sheets = new Map();
      part(this, ".trouble").textContent = "";
      await this.#gather("", sheets);
      const root = /** @type {SVGGraphicsElement} */ (sheets.get("")?.cloneNode(true));
      const focused = this.#canvas.contains(document.activeElement) && document.activeElement?.parentElement?.dataset.box;
      this.#size = assemble(root, sheets);
      part(this.#canvas, "g").replaceChildren(root);
      const chosen = this.#box(this.#chosen);
      chosen?.classList.add("chosen");
      for (const link of parts(root, ".link")) link.classList.toggle("chosen", link.dataset.ends?.split(" ").includes(this.#chosen));
      const entry = ((focused && this.#box(focused)) || chosen || root).querySelector(".head");
      if (entry instanceof SVGElement) {
        entry.tabIndex = 0;
        if (focused) entry.focus({ preventScroll: true });
      }
      if (!this.#steered) this.#fit(true);
      this.dispatchEvent(new Event("drawn", { bubbles: true }));
    });
    return this.#drawing;
  }

  /** Finds a sheet, and those that are unfolded in it. @param {string} key @param {Map<string, Element>} sheets */
  async #gather(key, sheets) {
    const sheet = this.querySelector(`[data-sheet="${CSS.escape(key)}"] > .sheet`) ?? this.#loaded.get(key) ?? (await this.load(key));
    if (!sheet) {
      this.#open.delete(key);
      part(this, ".trouble").textContent = "This page does not hold that part of the graph, and cannot load it.";
      return;
    }
    sheets.set(key, sheet);
    this.#loaded.set(key, sheet);
    const folding = parts(sheet, ".box:has(.fold)").map((box) => box.dataset.box ?? "");
    if (key && folding.length === 1 && parts(sheet, ".box").length === 1) this.#suggest(folding[0]); // such as a loop's only round
    await Promise.all(folding.filter((k) => this.#open.has(k)).map((k) => this.#gather(k, sheets)));
  }

  /** @param {Element} target @param {boolean} [toFold] */
  async #activate(target, toFold = target.closest(".fold") !== null) {
    const box = target.closest(".head")?.parentElement;
    const key = box?.dataset.box;
    if (!box || !key) return;
    if (!toFold && box.classList.contains("cell")) {
      this.reveal(key, []);
      this.dispatchEvent(new CustomEvent("choose", { detail: key, bubbles: true }));
    } else if (part(box, ".head").ariaExpanded !== null) {
      if (!this.#open.delete(key)) this.#open.add(key);
      await this.#draw();
      const body = this.#box(key)?.querySelector(".body");
      if (body) this.#bringIntoSight(body);
    }
  }

  /** @param {number} x @param {number} y @param {number} scale */
  #look(x, y, scale = this.#view.scale) {
    this.#view = { x, y, scale };
    part(this.#canvas, "g").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }

  /** @param {number} dx @param {number} dy */
  #pan(dx, dy) {
    this.#steered = true;
    this.#look(this.#view.x + dx, this.#view.y + dy);
  }

  /** @param {number} factor @param {Point} [around] on the screen */
  #zoom(factor, around) {
    const frame = this.getBoundingClientRect();
    const x = around ? around.x - frame.x : frame.width / 2;
    const y = around ? around.y - frame.y : frame.height / 2;
    const scale = Math.min(2.5, Math.max(0.03, this.#view.scale * factor));
    const change = scale / this.#view.scale;
    this.#steered = true;
    this.#look(x - (x - this.#view.x) * change, y - (y - this.#view.y) * change, scale);
  }

  #resized() {
    const { width, height } = this.getBoundingClientRect();
    if (this.#steered) this.#pan((width - this.#frame.width) / 2, (height - this.#frame.height) / 2); // the middle stays put
    else this.#fit(true);
    this.#frame = { width, height };
  }

  /** @param {boolean} legibly whether to show only the top of a graph that would be too small to read */
  #fit(legibly) {
    const { width, height } = this.getBoundingClientRect();
    const margin = 8;
    const whole = Math.min(1, (width - 2 * margin) / this.#size.width, (height - 2 * margin) / this.#size.height);
    const scale = legibly && whole < glanceable ? legible : whole;
    this.#look((width - this.#size.width * scale) / 2, Math.max(margin, (height - this.#size.height * scale) / 2), scale);
  }

  /** @param {Element} shape */
  #bringIntoSight(shape) {
    const frame = this.getBoundingClientRect();
    const at = shape.getBoundingClientRect();
    if (at.left >= frame.left && at.right <= frame.right && at.top >= frame.top && at.bottom <= frame.bottom) return;
    const margin = 24;
    /** @param {number} before the room before it @param {number} after */
    const shift = (before, after) => (before >= 0 && after >= 0 ? 0 : Math.max((after - before) / 2, margin - before));
    this.#pan(shift(at.left - frame.left, frame.right - at.right), shift(at.top - frame.top, frame.bottom - at.bottom));
  }

  /** @param {string | undefined} action */
  #act(action) {
    if (action !== "fit") return this.#zoom(action === "in" ? 1.25 : 0.8);
    this.#steered = true;
    this.#fit(false);
  }

  /** @param {WheelEvent} e */
  #wheel(e) {
    // A wheel that is only passing over the graph goes on scrolling the page.
    if (e.ctrlKey || e.metaKey) this.#zoom(Math.exp(-Math.max(-30, Math.min(30, e.deltaY)) / 120), { x: e.clientX, y: e.clientY });
    else if (this.matches(":focus-within")) this.#pan(-e.deltaX, -e.deltaY);
    else return;
    e.preventDefault();
  }

  /** @param {PointerEvent} e */
  #pointerDown(e) {
    if (e.button !== 0) return;
    const at = { x: e.clientX, y: e.clientY };
    this.#press = this.#pointers.size === 0 ? { target: /** @type {Element} */ (e.target), at } : null;
    this.#pointers.set(e.pointerId, at);
    this.#canvas.setPointerCapture(e.pointerId);
  }

  /** @param {PointerEvent} e */
  #pointerMove(e) {
    const was = this.#pointers.get(e.pointerId);
    const now = { x: e.clientX, y: e.clientY };
    /** @param {Point} a @param {Point} b */
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    if (!was || (this.#press && apart(now, this.#press.at) < 5)) return;
    this.#press = null;
    this.#canvas.classList.add("dragged");
    const other = [...this.#pointers].find(([id]) => id !== e.pointerId)?.[1];
    if (other) this.#zoom(apart(now, other) / Math.max(1, apart(was, other)), other);
    else this.#pan(now.x - was.x, now.y - was.y);
    this.#pointers.set(e.pointerId, now);
  }

  // A press is followed by hand, since the shape under it may be drawn anew before it ends.
  /** @param {PointerEvent} e */
  #pointerUp(e) {
    if (this.#press && e.type === "pointerup") this.#activate(this.#press.target);
    this.#press = null;
    this.#pointers.delete(e.pointerId);
    this.#canvas.classList.remove("dragged");
  }

  /** @param {KeyboardEvent} e */
  #key(e) {
    if (e.ctrlKey || e.metaKey || e.altKey) return;
    const head = /** @type {Element} */ (e.target).closest(".head");
    const arrow = arrows[e.key];
    const action = { "+": "in", "=": "in", "-": "out", 0: "fit" }[e.key];
    if (action) this.#act(action);
    else if (arrow && (e.shiftKey || !head)) this.#pan(-80 * arrow.x, -80 * arrow.y);
    else if (arrow && head) this.#stepFrom(head, arrow);
    else if (head && (e.key === "Enter" || e.key === " ")) this.#activate(head, e.key === " " && head.ariaExpanded !== null);
    else return;
    e.preventDefault();
  }

  /** Moves the focus to the nearest box in a direction. @param {Element} head @param {Point} direction */
  #stepFrom(head, direction) {
    /** @param {Element} shape */
    const middle = (shape) => {
      const { x, y, width, height } = part(shape, ".face").getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2 };
    };
    const from = middle(head);
    const [nearest] = parts(this.#canvas, ".head").flatMap((other) => {
      const to = middle(other);
      const along = (to.x - from.x) * direction.x + (to.y - from.y) * direction.y;
      const aside = Math.abs((to.x - from.x) * direction.y + (to.y - from.y) * direction.x);
      return along > 1 ? [{ other, distance: along + aside * (direction.x ? 6 : 0.25) }] : [];
    }).sort((a, b) => a.distance - b.distance);
    if (!nearest) return;
    head.setAttribute("tabindex", "-1");
    nearest.other.tabIndex = 0;
    nearest.other.focus({ preventScroll: true });
    this.#bringIntoSight(part(nearest.other, ".face"));
  }
}

customElements.define("cell-graph", CellGraph);
