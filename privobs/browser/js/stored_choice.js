// The cookies and storage entries that seem to hold a consent choice, as one string.
() => {
  const entries = [];
  try {
    entries.push(...document.cookie.split("; ").map((pair) => pair.split(/=(.*)/)));
    entries.push(...Object.entries(localStorage));
  } catch {} // a sandboxed frame has neither
  const choices = entries.filter(([name, value]) => /cookie|consent|gdpr|privacy|opt.?out/i.test(name) || /necessary|marketing/i.test(value));
  return JSON.stringify(choices.sort()).slice(0, 100_000);
};
