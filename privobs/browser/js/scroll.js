// Scrolls down by most of a screen, and tells whether the page moved.
async () => {
  const before = scrollY;
  scrollBy({ top: innerHeight * 0.9, behavior: "instant" });
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  return scrollY > before;
};
