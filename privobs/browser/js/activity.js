// Whether the document still has work that falls due within `horizon` milliseconds, which may be negative.
(horizon) => {
  const watched = window[Symbol.for("privobs")];
  const limit = watched?.now() + horizon;
  const waits = [...(watched?.dueTimes.values() ?? [])].filter((due) => due <= limit).map((due) => due - watched.now());
  return {
    document: performance.timeOrigin,
    state: document.readyState,
    wait: waits.length ? waits.reduce((a, b) => Math.max(a, b), 0) : null,
  };
};
