// The TC string that the page's consent platform gives to vendors now, or null.
(milliseconds) =>
  typeof window.__tcfapi !== "function"
    ? null
    : new Promise((resolve) => {
        const timer = setTimeout(resolve, milliseconds, null);
        window.__tcfapi("addEventListener", 2, (data) => {
          if (data?.cmpStatus === "loading") return; // it must answer at once, and again when it knows
          clearTimeout(timer);
          resolve(data?.gdprApplies !== false && typeof data?.tcString === "string" ? data.tcString.slice(0, 1e5) : null);
          if (data?.listenerId !== undefined) window.__tcfapi("removeEventListener", 2, () => {}, data.listenerId);
        });
      }).catch(() => null);
