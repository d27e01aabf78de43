// Choosing a cell in the graph opens it beside the graph.

document.addEventListener("choose", (event) => {
  const url = new URL(location.href);
  url.searchParams.set("cell", /** @type {CustomEvent<string>} */ (event).detail);
  document.dispatchEvent(new CustomEvent("studio:visit", { detail: url.href }));
});

/** @typedef {Element & {reveal(path: string, trail: string[]): void}} Graph */

let marked = "";

function mark() {
  const cell = new URL(location.href).searchParams.get("cell") ?? "";
  if (cell !== marked) /** @type {Graph | null} */ (document.querySelector("cell-graph"))?.reveal(cell, []);
  marked = cell;
}

document.addEventListener("studio:updated", mark);
mark();
