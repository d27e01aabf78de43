// Runs in the outer of a view's two frames, and passes messages between the page
// and the inner one. It adds what neither could know: whether the person has just
// clicked or typed in this view, since only that makes this frame active.

const inner = document.querySelector("iframe")?.contentWindow;

addEventListener("message", ({ source, data }) => {
  if (source === inner) return parent.postMessage({ byHand: navigator.userActivation.isActive, data }, "*");
  if (source !== parent) return;
  // Where the schemes of two frames differ, a browser paints a background between them.
  if (data.scheme) document.documentElement.style.colorScheme = data.scheme;
  if (data.message) inner?.postMessage(data.message, "*");
});
