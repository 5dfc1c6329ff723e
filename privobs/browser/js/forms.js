// The text fields that a visitor can see, grouped by form, and the buttons that might bring up more of them.
// Returns the elements by number, and under `description` their JSON.
() => {
  const [MAX_ELEMENTS, MAX_FIELDS, MAX_OPENERS, MAX_TEXT] = [50000, 200, 500, 200];
  const BUTTONS = "button, input[type=submit], input[type=image], input[type=button], [role=button]";
  const OPENERS = `${BUTTONS}, summary, [onclick], a:not([href]), a[href^='#'], a[href^='javascript:' i]`;
  const closedRoots = window[Symbol.for("privobs")]?.shadowRoots;

  const all = [];
  const collect = (root) => {
    for (const element of root.querySelectorAll("*")) {
      if (all.push(element) > MAX_ELEMENTS) return;
      const shadow = element.shadowRoot ?? closedRoots?.get(element);
      if (shadow) collect(shadow);
    }
  };
  collect(document);

  // Traps for bots are tiny, or lie outside the page.
  const isShown = (element) => {
    const box = element.getBoundingClientRect();
    const onPage = box.right + scrollX > 0 && box.bottom + scrollY > 0;
    return onPage && box.width > 4 && box.height > 4 && element.checkVisibility({ visibilityProperty: true });
  };
  const isField = (element) =>
    element.localName === "input" &&
    ["text", "email", "password", "tel"].includes(element.type) &&
    !element.disabled &&
    !element.readOnly &&
    isShown(element);
  const parentOf = (node) => node.parentElement ?? node.getRootNode().host;
  const short = (...texts) => texts.filter(Boolean).join(" ").slice(0, MAX_TEXT).toWellFormed();
  const wording = (button) => short(button?.textContent.trim() || button?.value || button?.ariaLabel || button?.title);

  // Many forms have no form element. Theirs is the nearest element round the field that also holds a button.
  const formOf = (field) => {
    let node = field.form ?? field;
    while (!field.form && parentOf(node) && ![...node.querySelectorAll(BUTTONS)].some(wording)) node = parentOf(node);
    return node;
  };
  const labelOf = (field) => {
    const named = field.getRootNode().getElementById(field.getAttribute("aria-labelledby"));
    const before = field.previousElementSibling ?? field.parentElement?.previousElementSibling;
    return (field.labels?.[0] ?? named ?? (before?.matches("label, span, td, th") ? before : null))?.textContent.trim();
  };

  const found = [];
  const describeField = (field) => ({
    number: found.push(field) - 1,
    type: field.inputMode === "email" && field.type === "text" ? "email" : field.type,
    autocomplete: short(field.getAttribute("autocomplete")).toLowerCase(),
    holds_address: field.value.includes("@"),
    wording: short(field.name, field.id, field.placeholder, field.ariaLabel, field.title, labelOf(field)),
  });
  const groups = Map.groupBy(all.filter(isField).slice(0, MAX_FIELDS), formOf);
  // A field named "action" or "querySelector" would hide the form's own property.
  const forms = [...groups].map(([form, fields]) => {
    const inside = (selector) => [...Element.prototype.querySelectorAll.call(form, selector)];
    const buttons = inside(BUTTONS).filter(wording);
    const button = buttons.find((each) => each.matches("[type=submit], form button:not([type])")) ?? buttons.at(-1);
    const action = button?.getAttribute("formaction") ?? Element.prototype.getAttribute.call(form, "action");
    return {
      action: URL.parse(action ?? "", document.baseURI)?.href ?? "",
      button: button ? found.push(button) - 1 : null,
      button_text: wording(button),
      fields: fields.map(describeField),
    };
  });
  const openers = all
    .filter((element) => element.matches(OPENERS) && !(element.form && element.type !== "button"))
    .slice(0, MAX_OPENERS)
    .filter(isShown)
    .map((element) => ({ number: found.push(element) - 1, text: wording(element) }));
  return Object.assign(found, { description: JSON.stringify({ forms, openers }) });
};
