// What a visitor can read on the page. The values of fields are no part of it.
() => (document.body?.innerText ?? "").slice(0, 1000000).replace(/\s+/g, " ");
