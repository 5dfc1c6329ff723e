// Gives a field a value, with the events that typing it and leaving the field would raise.
(field, text) => {
  const raise = (...events) => events.forEach((event) => field.dispatchEvent(event));
  const far = { bubbles: true, composed: true };
  raise(new FocusEvent("focus"), new FocusEvent("focusin", far), new KeyboardEvent("keydown", far));
  // Frameworks watch the field's own setter, and take a value set through it for theirs.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, text);
  raise(new InputEvent("input", { ...far, data: text, inputType: "insertText" }), new KeyboardEvent("keyup", far));
  raise(new Event("change", { bubbles: true }), new FocusEvent("blur"), new FocusEvent("focusout", far));
  return field.isConnected;
};
