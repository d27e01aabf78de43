// The two things that the manager's forms and links cannot do alone.

document.addEventListener("click", async ({ target }) => {
  const button = target instanceof Element && target.closest("button[data-paste]");
  if (!(button instanceof HTMLButtonElement)) return;
  const field = button.form?.elements.namedItem(button.dataset.paste ?? "");
  if (!(field instanceof HTMLTextAreaElement)) return;
  field.focus();
  // If the browser refuses, the field has the focus for pasting by hand.
  field.value = await navigator.clipboard.readText().catch(() => field.value);
});

// Pages load in place, so the browser neither scrolls to their top nor heeds autofocus.
const place = () => {
  const query = new URLSearchParams(location.search);
  return [location.pathname, query.get("add"), query.has("delete")].join();
};
let shown = place();

document.addEventListener("studio:updated", () => {
  if (shown === (shown = place())) return;
  const page = document.querySelector(".mg");
  page?.scrollIntoView();
  const first = page?.querySelector("[autofocus], #mg-keep");
  if (first instanceof HTMLElement) first.focus();
});
