// Backdrops, and pictures that do not load.

import { whenDrawn } from "./events.js";

/** @type {WeakMap<Element, string>} what each backdrop shows, or is loading */
const shown = new WeakMap();

/** @param {Element} backdrop */
async function fadeIn(backdrop) {
  const [src, layers] = [backdrop.getAttribute("data-m-backdrop") ?? "", backdrop.firstElementChild];
  if (!layers || shown.get(backdrop) === src) return;
  shown.set(backdrop, src);
  const picture = Object.assign(new Image(), { alt: "", referrerPolicy: "no-referrer", src });
  const hasLoaded = await picture.decode().then(() => true, () => false);
  if (shown.get(backdrop) !== src) return;
  const earlier = [...layers.children];
  if (hasLoaded) await layers.appendChild(picture).animate({ opacity: [0, 1] }, 900).finished;
  for (const old of earlier) old.remove();
}

/** @param {EventTarget | null} picture */
function markIfBroken(picture) {
  if (picture instanceof HTMLImageElement && picture.closest(".m-root")) picture.style.visibility = picture.complete && picture.naturalWidth === 0 && !picture.alt ? "hidden" : "";
}

// What lies under such a picture, initials or an icon, then shows.
for (const type of ["load", "error"]) document.addEventListener(type, ({ target }) => markIfBroken(target), { capture: true });
document.querySelectorAll(".m-root img").forEach(markIfBroken);

whenDrawn(() => document.querySelectorAll("[data-m-backdrop]").forEach(fadeIn));
