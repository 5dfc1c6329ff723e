// The cookies and storage entries that seem to hold a consent choice, by name.
() => {
  const [MAX_ENTRIES, MAX_LENGTH] = [20, 5000];
  const entries = [];
  try {
    entries.push(...document.cookie.split("; ").map((pair) => pair.split(/=(.*)/)));
    entries.push(...Object.entries(localStorage));
  } catch {} // a sandboxed frame has neither
  const isChoice = ([name, value]) =>
    /cookie|consent|gdpr|privacy|opt.?out/i.test(name) || /necessary|essential|marketing|analytics/i.test(value);
  const tidy = (text) => String(text ?? "").slice(0, MAX_LENGTH).toWellFormed();
  return Object.fromEntries(entries.filter(isChoice).sort().slice(0, MAX_ENTRIES).map(([name, value]) => [tidy(name), tidy(value)]));
};
