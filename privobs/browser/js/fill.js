// Resolves to true once the page has text and has stopped changing, or to false at the limit.
async ({ quiet, limit, least }) => {
  let changed = performance.now();
  const end = changed + limit;
  const observer = new MutationObserver(() => (changed = performance.now()));
  observer.observe(document, { childList: true, subtree: true });
  const [timers, veil] = ["timers", "veil"].map((name) => window[Symbol.for(`privobs.${name}`)]);
  const filled = () => {
    const texts = document.createTreeWalker(document.body ?? document.createElement("body"), NodeFilter.SHOW_TEXT);
    let length = 0;
    while (length < least && texts.nextNode()) {
      if (!texts.currentNode.parentElement.closest("script,style,noscript")) length += texts.currentNode.data.trim().length;
    }
    return length >= least;
  };
  const isDone = () => performance.now() - changed >= quiet && filled() && !timers?.size;
  do {
    // Footers often load only when they come into view, and a splash screen may wait for its animation.
    if (veil?.isWatched || window.onscroll || document.onscroll || (performance.now() - changed >= quiet && !filled())) {
      veil?.lift();
      scrollTo({ top: document.documentElement.scrollHeight, behavior: "instant" });
    }
    await new Promise((resolve) => setTimeout(resolve, quiet / 2));
  } while (performance.now() < end && !isDone());
  observer.disconnect();
  return isDone();
};
