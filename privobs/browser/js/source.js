// The document as it stands, cut to a length.
(length) => (document.documentElement?.outerHTML ?? "").slice(0, length);
