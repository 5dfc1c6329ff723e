// Presses the control with this label. Gives null if there is none, or else the address of the document that it asks for.
// That document is not loaded, so that it goes through robots.txt like any other, and may be a PDF.
async (label) => {
  const LABELS = /^(aria-label|alt|value|data-privobs-menu)$|(title|tip|tippy-content)$/;
  const all = (root) => [...root.querySelectorAll("*")].flatMap((node) => [node, ...(node.shadowRoot ? all(node.shadowRoot) : [])]);
  const squeezed = (text) => (text ?? "").replace(/\s+/g, "");
  const names = (node) => [node.textContent, ...node.getAttributeNames().filter((name) => LABELS.test(name)).map((name) => node.getAttribute(name))];
  const elements = all(document.body);
  const named = elements.filter((node) => names(node).some((name) => name?.length < 2000 && squeezed(name) === squeezed(label)));
  const rank = (node) => 2 * !!node.closest("a,button,summary,[onclick],[role=link],[role=button],[data-privobs-control]") + node.checkVisibility();
  // Of equals the last, which is the innermost, and in the footer.
  const control = named.reduce((best, node) => (best && rank(best) > rank(node) ? best : node), null);
  if (!control) return null;

  const state = (window[Symbol.for("privobs.press")] = { from: location.href, asked: "", shown: new Map() });
  for (const node of elements) if (node.checkVisibility({ visibilityProperty: true })) state.shown.set(node, node.textContent);
  window.open = (url) => void (state.asked = url ? new URL(url, document.baseURI).href : "");
  control.closest("a")?.removeAttribute("target");
  navigation.addEventListener("navigate", (event) => {
    if (event.destination.sameDocument || event.destination.url === location.href) return;
    state.asked = event.destination.url;
    event.preventDefault();
  });
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    control.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
  }
  return state.asked;
};
