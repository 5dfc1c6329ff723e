// The cookies and storage entries whose names suggest that they hold a consent choice, as one string.
() => {
  const entries = [];
  try {
    entries.push(...document.cookie.split("; ").map((pair) => pair.split(/=(.*)/)));
    entries.push(...Object.entries(localStorage));
  } catch {} // a sandboxed frame has neither
  const choices = entries.filter(([name]) => /cookie|consent|gdpr|privacy/i.test(name));
  return JSON.stringify(choices.sort()).slice(0, 100_000);
};
