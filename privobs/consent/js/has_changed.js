// Whether anything has happened to the document since its last survey, as far as that can be told without one.
() => window[Symbol.for("privobs.survey")]?.hasChanged ?? true;
