// From now on the page is laid out, as it must be to tell what a visitor sees.
() => window[Symbol.for("privobs.veil")]?.lift();
