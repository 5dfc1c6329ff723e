// Runs before a document's own scripts. Notes the work that it has put off, its closed shadow roots and the cookies
// that it writes. Proxies keep the wrapped functions looking native.
({ binding, maxWrites }) => {
  const now = performance.now.bind(performance);
  const wrap = (owner, name, apply) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply });
  };

  // Firefox has no switch for this.
  if (navigator.webdriver) Object.defineProperty(Navigator.prototype, "webdriver", { get: () => false });

  const dueTimes = new Map();
  const schedule = (family, repeats) => (native, self, [callback, delay, ...rest]) => {
    const wait = family === "timer" ? Math.max(Number(delay) || 0, 0) : 0;
    const isCode = typeof callback !== "function";
    const ran = () => (repeats ? dueTimes.set(family + id, now() + wait) : dueTimes.delete(family + id));
    const watched = function (...values) {
      ran();
      return callback.apply(this, values);
    };
    const id = Reflect.apply(native, self, [isCode ? callback : watched, delay, ...rest]);
    if (isCode && !repeats) Reflect.apply(native, self, [ran, delay]);
    dueTimes.set(family + id, now() + wait);
    return id;
  };
  const cancel = (family) => (native, self, [id]) => {
    dueTimes.delete(family + id);
    return Reflect.apply(native, self, [id]);
  };
  wrap(window, "setTimeout", schedule("timer", false));
  wrap(window, "setInterval", schedule("timer", true));
  wrap(window, "requestAnimationFrame", schedule("frame", false));
  wrap(window, "requestIdleCallback", schedule("idle", false));
  wrap(window, "clearTimeout", cancel("timer"));
  wrap(window, "clearInterval", cancel("timer"));
  wrap(window, "cancelAnimationFrame", cancel("frame"));
  wrap(window, "cancelIdleCallback", cancel("idle"));
  let tasks = 0;
  wrap(window.Scheduler?.prototype, "postTask", (native, self, values) => {
    const key = `task${tasks++}`;
    dueTimes.set(key, now() + (values[1]?.delay ?? 0));
    return Reflect.apply(native, self, values).finally(() => dueTimes.delete(key));
  });

  const shadowRoots = new WeakMap();
  wrap(Element.prototype, "attachShadow", (native, host, values) => {
    shadowRoots.set(host, Reflect.apply(native, host, values));
    return shadowRoots.get(host);
  });

  let writes = 0;
  const report = (text) => writes++ < maxWrites && window[binding]?.(text.slice(0, 8192)).catch(() => {});
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  wrap(cookie, "set", (native, self, [text]) => {
    Reflect.apply(native, self, [text]);
    report(String(text));
  });
  Object.defineProperty(Document.prototype, "cookie", cookie);
  wrap(window.CookieStore?.prototype, "set", (native, self, values) => {
    const { name, value, domain, expires } = values.length > 1 ? { name: values[0], value: values[1] } : { ...values[0] };
    const expiry = expires ? `; Expires=${new Date(expires).toUTCString()}` : "";
    report(`${name}=${value}${domain ? `; Domain=${domain}` : ""}${expiry}`);
    return Reflect.apply(native, self, values);
  });

  Object.defineProperty(window, Symbol.for("privobs"), { value: { now, dueTimes, shadowRoots } });
};
