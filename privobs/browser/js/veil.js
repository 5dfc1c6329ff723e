// Runs before a document's own scripts. Spares the page its styling, layout and painting until `lift` is called.
// A script that measures an element still gets its true size. `isWatched` says that one waits for what comes into view.
() => {
  if (window !== top) return;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("body { content-visibility: hidden !important }");
  document.adoptedStyleSheets.push(sheet);
  const veil = (window[Symbol.for("privobs.veil")] = { sheet, isWatched: false, lift: () => void (sheet.disabled = true) });

  for (const name of ["IntersectionObserver", "ResizeObserver"]) {
    const construct = (...values) => ((veil.isWatched = true), Reflect.construct(...values));
    window[name] = new Proxy(window[name], { construct });
  }
  const apply = (native, self, values) => {
    veil.isWatched ||= /^(scroll|animationend|transitionend)$/.test(values[0]);
    return Reflect.apply(native, self, values);
  };
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, { apply });
  // Under the veil this would be empty, and scripts write back what they have read.
  const { get, ...innerText } = Object.getOwnPropertyDescriptor(HTMLElement.prototype, "innerText");
  const read = (...values) => (veil.lift(), Reflect.apply(...values));
  Object.defineProperty(HTMLElement.prototype, "innerText", { ...innerText, get: new Proxy(get, { apply: read }) });

  // With no graphics card, a 3D scene costs more than all else.
  for (const context of [window.WebGLRenderingContext, window.WebGL2RenderingContext].filter(Boolean)) {
    for (const name of Object.keys(context.prototype)) {
      if (/^(clear|draw(Range)?(Arrays|Elements)(Instanced)?)$/.test(name)) context.prototype[name] = () => {};
    }
  }
};
