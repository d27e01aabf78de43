// Gives each view and MCP App on the page its end of a bridge, and keeps them up to date.

import { App } from "./app.js";
import { systemIsDark } from "./frame.js";
import { View } from "./view.js";

/** @type {Map<HTMLIFrameElement, View | App>} */
const frames = new Map();

// A frame's size changes when it is hidden or shown.
const sizes = new ResizeObserver(update);

function update() {
  for (const element of document.querySelectorAll(".vf:is([data-kind=view], [data-kind=app]) > iframe")) {
    if (!(element instanceof HTMLIFrameElement) || frames.has(element)) continue;
    frames.set(element, element.parentElement?.dataset.kind === "view" ? new View(element) : new App(element));
    sizes.observe(element);
    // It is loaded only now, so that nothing it says goes unheard.
    element.src = element.dataset.src ?? "";
  }
  for (const [element, frame] of frames) {
    if (element.isConnected) frame.update();
    else {
      frames.delete(element);
      sizes.unobserve(element);
      frame.close();
    }
  }
}

addEventListener("message", ({ source, data }) => {
  for (const [element, frame] of frames) {
    if (element.contentWindow === source && data?.data) frame.hear(data.data, data.byHand === true);
  }
});

document.addEventListener("click", ({ target }) => {
  const element = target instanceof Element && target.closest(".vf-fault button")?.closest(".vf")?.querySelector("iframe");
  if (element) element.src = element.dataset.src ?? "";
});

document.addEventListener("studio:updated", update);
document.addEventListener("workspace:composer", update);
systemIsDark.addEventListener("change", update);
new MutationObserver(update).observe(document.documentElement, { attributes: true });
update();
