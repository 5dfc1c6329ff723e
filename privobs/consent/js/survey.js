// Lists the parts of a document that could be a consent banner, with their text, controls and toggles. It knows no
// language: what they mean is judged in Python. Elements are numbered, so that they can be operated later.
// With `whole`, it lists all of the document's controls as one part instead.
({ platforms, inherited, isFrame, whole }) => {
  const MAX = { elements: 100_000, depth: 400, boxes: 80, controls: 200, toggles: 2000, prose: 2000, frames: 8 };
  const CONTROL = `a, button, summary, input[type=button], input[type=submit], input[type=image], [onclick],
    [role=button], [role=link], [role=tab]`;
  const BOX_INPUT = "input[type=checkbox], input[type=radio]";
  const RADIO = "[type=radio], [role=radio]";
  const TOGGLE = `${BOX_INPUT}, [role=switch], [role=checkbox], [role=radio], [aria-checked]`;
  const FIELD = `input[type=email], input[type=password], input[type=tel], input[type=date], input[autocomplete=username],
    input:is([name*=mail i], [placeholder*=mail i], [placeholder*="@"]):not([type=checkbox], [type=radio]),
    :is(input, select):is([name*=birth i], [name*=year i], [autocomplete^=bday], [placeholder*=yyyy i])`;
  const NAMED = /cookie|consent|gdpr|rgpd|dsgvo|privacy|\bcmp|\bcc[-_]/i;
  const state = (words) => new RegExp(`(^|[-_ ])(${words})($|[-_ ])`, "i");
  const [ON, OFF] = [state("on|active|checked|enabled|selected|true"), state("off|inactive|unchecked|false")];

  const registry = (window[Symbol.for("privobs.survey")] ??= { numbers: new WeakMap(), elements: [], labels: {} });
  registry.hasChanged = false;
  const noteChange = () => ((registry.hasChanged = true), registry.observer.disconnect());
  registry.observer ??= new MutationObserver(noteChange);
  const number = (element) => {
    if (!registry.numbers.has(element)) registry.numbers.set(element, registry.elements.push(element) - 1);
    return registry.numbers.get(element);
  };
  const shadowOf = (element) => element.shadowRoot ?? window[Symbol.for("privobs")]?.shadowRoots.get(element);
  const childrenOf = (element) => {
    const slotted = element.localName === "slot" ? element.assignedNodes({ flatten: true }) : [];
    return slotted.length ? slotted : (shadowOf(element) ?? element).childNodes;
  };
  const tidy = (text, length) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, length).toWellFormed();
  const attributes = (element, pattern) =>
    element.getAttributeNames().filter((name) => pattern.test(name))
      .map((name) => element.getAttribute(name)?.slice(0, 200)).join(" ");

  // The walk asks these of every element, which costs far less in bulk.
  const named = (element, ...names) => names.map((name) => element.getAttribute(name)?.slice(0, 200)).filter(Boolean).join(" ");
  const matching = (selector) => {
    const found = new Set();
    return Object.assign((element) => found.has(element), { learn: (root) => root.querySelectorAll(selector).forEach(found.add, found) });
  };

  // Whether a visitor could see the element, if need be after scrolling.
  const inView = (node) => {
    let rect = node.element.getBoundingClientRect();
    const meets = (other) =>
      Math.min(rect.right, other.right) - Math.max(rect.left, other.left) > 1 &&
      Math.min(rect.bottom, other.bottom) - Math.max(rect.top, other.top) > 1;
    let position = node.style.position;
    for (let above = node.parent; position !== "fixed" && above?.parent?.parent; above = above.parent) {
      if (position === "absolute" && above.style.position === "static") continue;
      position = above.style.position;
      if (above.style.overflow === "visible" || /^(inline|contents)$/.test(above.style.display)) continue;
      const outer = above.element.getBoundingClientRect();
      if (/auto|scroll/.test(above.style.overflow) && rect.width > 1) rect = outer;
      else if (!meets(outer)) return false;
    }
    if (position === "fixed") return meets({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
    return meets({ left: -scrollX, top: -scrollY, right: innerWidth, bottom: Infinity });
  };

  const nodes = new Map();
  const isCovered = (node) => {
    const { x, y, width, height } = node.element.getBoundingClientRect();
    const point = [x + width / 2, y + height / 2];
    let top = document.elementFromPoint(...point);
    for (let inner; top && (inner = shadowOf(top)?.elementFromPoint(...point)) && inner !== top; ) top = inner;
    const isWithin = (inner, outer) => inner && (inner === outer || isWithin(inner.parent, outer));
    const hit = nodes.get(top);
    return Boolean(hit) && !isWithin(hit, node) && !isWithin(node, hit) && hit.float !== node.float;
  };

  const labelOf = (element) => {
    // A switch may have its two states written on it, which name no purpose.
    const isState = (line) => !element.matches(RADIO) && /^\W*((on|off)\W*)+$/i.test(line);
    const firstLine = (text) => tidy(text?.slice(0, 2000).match(/^.*\p{L}{2}.*$/gmu)?.find((line) => !isState(line)), 80);
    const group = element.closest("fieldset");
    const legend = group?.querySelectorAll(TOGGLE).length === 1 ? group.querySelector("legend") : null;
    let label = firstLine(element.getAttribute("aria-label")) || firstLine(element.labels?.[0]?.innerText) || firstLine(legend?.innerText);
    let inner = element;
    for (let above = element, steps = 0; !label && above && steps < 5; above = above.parentElement, steps++) {
      // The first line round several toggles is the first one's, and that is mostly "Necessary".
      const first = above.querySelector(TOGGLE) ?? element;
      if (!first.contains(element) && !element.contains(first)) return firstLine(inner.nextSibling?.textContent);
      [label, inner] = [firstLine(above.innerText), above];
    }
    return label;
  };

  const [words, prose, controls, toggles, boxes, frames] = [[], [], [], [], [], []];
  const count = { prose: 0, fields: 0, landmarks: 0, buttons: 0, claimed: 0 };
  const present = platforms.filter(({ name }) => name === inherited);
  const is = {
    control: matching(CONTROL),
    toggle: matching(TOGGLE),
    field: matching(FIELD),
    dialog: matching("dialog, [role=dialog], [role=alertdialog], [aria-modal=true]"),
    landmark: matching("main, nav, article, [role=main], [role=navigation]"),
    container: matching(platforms.map(({ container }) => container).join() || ":not(*)"),
  };

  // `around` is the toggle's parent, unless that is hidden. The input itself is often hidden under its styling.
  const addToggle = (element, around, on) => {
    if (element.matches(BOX_INPUT) || !element.querySelector(BOX_INPUT)) toggles.push({ element, around, on });
  };
  // What the markup calls a toggle and the sections round it, and their headings.
  const sectionsOf = (element) => {
    const found = [];
    for (let above = element, steps = 0; above && steps < 5; above = above.parentElement, steps++) {
      const first = above.firstElementChild;
      if (first?.matches("h1, h2, h3, h4, h5, h6, legend, summary")) found.push(tidy(first.textContent, 60));
      found.push(tidy(named(above, "id", "class", "name"), 120));
    }
    return found.filter(Boolean);
  };
  const describeToggle = ({ element, around, on }) => {
    const isRadio = element.matches(RADIO);
    for (let steps = 0; around && steps < 2 && !around.element.offsetWidth; steps++) around = around.parent;
    on ??= element.matches(BOX_INPUT) ? element.checked : /true|mixed/.test(element.ariaChecked);
    const labels = Object.assign((registry.labels[number(element)] ??= {}), { [on]: labelOf(element) });
    return {
      id: number(element),
      on,
      locked: element.matches(":disabled, [aria-disabled=true], [readonly]"),
      label: labels[on],
      other_label: labels[!on] ?? null,
      is_known_to_allow: present.some(({ allowing }) => allowing && element.matches(allowing)),
      sections: sectionsOf(element).join("\n"),
      group: isRadio ? tidy(element.name, 100) || `#${number(element.parentElement ?? element)}` : null,
      value: tidy(element.getAttribute("value"), 40),
      shown: around?.style.visibility === "visible" && inView(around),
    };
  };

  // A switch that is only styled: its state is in its class.
  const styledState = (element) => {
    const names = named(element, "class", "data-state", "aria-pressed");
    if (!/switch|toggle/i.test(names) || element.offsetWidth > 120 || element.hasAttribute("aria-expanded")) return;
    if (element.querySelector(TOGGLE) || element.closest(`label:has(input), ${TOGGLE}`)) return;
    return OFF.test(names) ? false : ON.test(names) || undefined;
  };

  const looksClickable = ({ element, style, parent }) =>
    is.control(element) ||
    (style.cursor === "pointer" && parent?.style.cursor !== "pointer" && !element.control && !shadowOf(element)) ||
    (!element.firstElementChild && /(^|[-_ ])(btn|button)($|[-_ ])/i.test(named(element, "class", "id")));

  // A sentence goes on after it, or it is a link at the end of one.
  const isInText = ({ element, style }) => {
    const isWords = (node) => node?.nodeType === Node.TEXT_NODE && /\p{L}{2}|^\s*\./u.test(node.data);
    if (element.parentElement?.childNodes.length === 1) element = element.parentElement;
    return isWords(element.previousSibling) && (isWords(element.nextSibling) || style.display === "inline");
  };

  const describeControl = (node, text) => {
    const { element } = node;
    const link = element.localName === "a" && /^https?:/.test(element.href) && !element.getAttribute("href").startsWith("#");
    const leaves = link && element.href.split("#")[0] !== location.href.split("#")[0];
    const rules = present.flatMap((platform) => Object.entries(platform.controls));
    return {
      id: number(element),
      text: tidy(text || (element.localName === "input" && (element.value || element.alt)) || "", 200),
      label: tidy(element.getAttribute("aria-label") || element.title || element.querySelector("img")?.alt, 200),
      names: tidy(attributes(element, /^(id|class|name|part|onclick|data-.*)$/), 400),
      state: tidy(named(element, "class", "aria-pressed", "aria-selected", "aria-expanded"), 400),
      href: leaves ? tidy(element.href, 2000) : null,
      rule: rules.find(([, selector]) => element.matches(selector))?.[0] ?? null,
      is_link: element.localName === "a" && node.style.display === "inline",
      in_text: isInText(node),
      unfolds: element.matches("summary, [role=tab], [aria-expanded]") || /tab|collapse/.test(named(element, "data-toggle", "data-bs-toggle")),
      disabled: element.matches(":disabled, [aria-disabled=true]") || (leaves && element.target === "_blank"),
      covered: isCovered(node),
    };
  };

  let moving = false;
  const animated = new Set();
  const enter = (root) => {
    registry.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const each of Object.values(is)) each.learn(root);
    for (const { playState, effect } of root.getAnimations()) {
      if (playState === "running" && effect?.getComputedTiming().endTime < 5000) animated.add(effect.target);
    }
  };

  const walk = (element, parent, depth) => {
    if (nodes.size > MAX.elements || depth > MAX.depth || /^(script|style|head|template|noscript)$/.test(element.localName)) return;
    const style = getComputedStyle(element);
    const hidden = style.display === "none" || style.opacity === "0" || style.contentVisibility === "hidden";
    const isToggle = is.toggle(element);
    if (isToggle) addToggle(element, parent);
    const mayBeBanner = () => style.position === "fixed" || parent?.float || parent?.names || NAMED.test(element.className);
    moving ||= animated.has(element) && Boolean(mayBeBanner());
    if (shadowOf(element)) enter(shadowOf(element));
    if (hidden) return element.querySelectorAll(TOGGLE).forEach((inner) => addToggle(inner, null));
    const visible = style.visibility === "visible";
    const node = { element, style, parent, float: parent?.float };
    nodes.set(element, node);
    const { position } = style;
    const floats = position === "fixed" || is.dialog(element) || (!node.float && (position === "sticky" || (position === "absolute" && style.zIndex >= 100)));
    if (floats) node.float = node;
    const platform = is.container(element) && platforms.find(({ container }) => element.matches(container));
    if (platform && !present.includes(platform)) present.push(platform);
    const names = depth > 1 ? `${element.localName} ${named(element, "id", "class", "aria-label", "title", "data-testid")}` : "";
    node.platform = platform?.name ?? parent?.platform;
    node.names = NAMED.test(names) ? tidy(`${names} ${parent?.names ?? ""}`, 400) : parent?.names;
    if (element.localName === "iframe") {
      if (visible && (node.float || node.names || node.platform || isFrame) && inView(node)) {
        frames.push({ id: number(element), platform: node.platform ?? inherited, covered: isCovered(node) });
      }
      return;
    }

    const start = { ...count, words: words.length, pieces: prose.length, controls: controls.length, toggles: toggles.length };
    const styled = styledState(element);
    if (styled !== undefined && !isToggle) addToggle(element, node, styled);
    if (visible && is.field(element)) count.fields++;
    if (visible && is.landmark(element)) count.landmarks++;
    const closed = element.localName === "details" && !element.open;
    for (const child of element.localName === "svg" ? [] : childrenOf(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) {
        if (closed && child.localName !== "summary") child.querySelectorAll(TOGGLE).forEach((inner) => addToggle(inner, null));
        else walk(child, node, depth + 1);
      } else if (child.nodeType === Node.TEXT_NODE && visible && child.data.trim()) {
        const text = child.data.trim().slice(0, MAX.prose);
        words.push(text);
        prose.push(text);
        count.prose += text.length;
      }
    }

    const isLeaf = !isToggle && controls.length === start.controls && toggles.length === start.toggles;
    if (visible && isLeaf && count.prose - start.prose <= 200 && looksClickable(node)) {
      controls.push({ node, text: words.slice(start.words).join(" ") });
      prose.length = start.pieces;
      count.prose = start.prose;
      count.buttons += element.localName !== "a" || !/^(https?:|\/)/.test(element.getAttribute("href"));
      return;
    }
    // The smallest block that holds a button and a sentence: a banner that neither floats nor says what it is.
    const isBlock = count.buttons - start.buttons > count.claimed - start.claimed && count.prose - start.prose >= 40;
    if (isBlock) count.claimed = start.claimed + count.buttons - start.buttons;
    const isRoot = isFrame && depth === 0;
    const controlCount = controls.length - start.controls;
    if (!controlCount || !(platform || floats || NAMED.test(names) || isBlock || isRoot)) return;
    const holdsPage = count.landmarks > start.landmarks && !NAMED.test(node.names ?? "") && element.role !== "dialog";
    boxes.push({
      id: number(element),
      platform: node.platform ?? inherited,
      floating: (isFrame || floats) && (isRoot || (floats && !holdsPage)),
      names: node.names ?? "",
      prose: tidy(prose.slice(start.pieces, start.pieces + 200).join(" "), MAX.prose),
      length: count.prose - start.prose,
      has_field: count.fields > start.fields,
      controls: [start.controls, controls.length],
      toggles: [start.toggles, toggles.length],
    });
  };
  enter(document);
  if (document.documentElement) walk(document.documentElement, null, 0);

  const rank = (box) => 4 * Boolean(box.platform) + 2 * box.floating + Boolean(box.names);
  const once = (describe) => (entry) => (entry.described ??= describe(entry));
  const control = once(({ node, text }) => inView(node) && describeControl(node, text));
  const ends = (list, length) => (list.length > length ? [...list.slice(0, length / 2), ...list.slice(-length / 2)] : list);
  delete Array.prototype.toJSON; // Prototype.js adds one that turns arrays into strings
  // An icon's meaning is often in the names of what floats round it, and a link's in the script that it calls.
  const onPage = (entry) => {
    const { element, float, names } = entry.node;
    const described = control(entry);
    const is_badge = float?.element.offsetHeight <= 100 && float.element.offsetWidth <= 260;
    const more = [is_badge && names, element.getAttribute("href")?.match(/^(javascript:|#).*/)?.[0]];
    const label = described.label || tidy(element.querySelector("svg title")?.textContent, 200);
    return described && { ...described, label, is_badge, names: tidy([described.names, ...more.filter(Boolean)].join(" "), 800) };
  };
  const page = () => ({ id: 0, prose: "", floating: false, toggles: [], controls: ends(controls, 1000).map(onPage).filter(Boolean) });
  const describeBox = (box) => ({
    ...box,
    controls: ends(controls.slice(...box.controls), MAX.controls).map(control).filter(Boolean),
    toggles: toggles.slice(...box.toggles).slice(0, MAX.toggles).map(once(describeToggle)),
  });
  const parts = whole ? [page()] : boxes.sort((a, b) => rank(b) - rank(a)).slice(0, MAX.boxes).map(describeBox).filter((box) => box.controls.length);
  return JSON.stringify({
    document: performance.timeOrigin,
    length: count.prose,
    moving,
    frames: frames.sort((a, b) => Boolean(b.platform) - Boolean(a.platform)).slice(0, MAX.frames),
    // Boxes lie within each other, so they name their controls by number.
    controls: [...new Set(parts.flatMap((box) => box.controls))],
    boxes: parts.map((box) => ({ ...box, controls: box.controls.map(({ id }) => id) })),
  });
};
