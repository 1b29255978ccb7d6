// The ways in which one element can be used.

const BUTTON = "button, input:is([type=button], [type=submit], [type=image]), summary";
const WIDGET =
  "[role]:is([role=button], [role=tab], [role^=menuitem], [role=link], [role=option], [role=switch], [role=checkbox], [role=radio], [role=treeitem]), [aria-haspopup], [aria-expanded]";
const INERT_TAGS = /^(script|style|head|meta|link|title|option|optgroup|br|template|noscript)$/;
const STATE_CLASS =
  /active|select|current|open|show|focus|hover|expand|collaps|disabled|hidden|visible|checked|press|odd|even|first|last|loading|valid|touched|dirty|pristine|ripple|enter|leave|^(in|on|off|alternate)$/i;
const STATE_ATTRIBUTE =
  /^(class|style|disabled|hidden|checked|selected|tabindex|target|open|value|aria-(?!label$|controls$).*|data-(state|focus|hover|active|highlighted|selected|headlessui|original|bs-original).*)$/;
const NAMED_KEYS =
  "Enter Escape Tab ArrowDown ArrowUp ArrowLeft ArrowRight Delete Backspace Home End PageDown PageUp F1 F2".split(
    " ",
  );
/** @type {Record<number, string>} */
const KEY_OF_CODE = {
  13: "Enter",
  27: "Escape",
  32: " ",
  37: "ArrowLeft",
  38: "ArrowUp",
  39: "ArrowRight",
  40: "ArrowDown",
  46: "Delete",
};

/** The keys that a handler's text mentions, with the modifiers that it checks. @param {string} source */
function keysIn(source) {
  const keys = NAMED_KEYS.filter((key) => source.includes(key));
  for (const [, letter] of source.matchAll(/['"](?:Key|Digit)?([\w/?. ])['"]/g)) {
    keys.push(letter.toLowerCase());
  }
  for (const [, digits] of source.matchAll(/(?:==|case)\s*(\d\d)\b/g)) {
    const code = Number(digits);
    keys.push(KEY_OF_CODE[code] ?? (code >= 65 && code <= 90 ? String.fromCharCode(code + 32) : "Enter"));
  }
  const held = [
    ["ctrlKey", "Control+"],
    ["altKey", "Alt+"],
    ["shiftKey", "Shift+"],
  ].filter(([name]) => source.includes(name));
  const prefix = held.map(([, modifier]) => modifier).join("");
  return [...new Set([...keys.flatMap((key) => [prefix + key, key]), "Enter"])].slice(0, 10);
}

/** @param {Handlers} handlers */
function byGesture(handlers) {
  /** @type {Map<Gesture, string>} */
  const sources = new Map();
  for (const [type, texts] of handlers) {
    sources.set(GESTURE_OF[type], (sources.get(GESTURE_OF[type]) ?? "") + texts.join());
  }
  return sources;
}

/** @param {any} field @param {Map<Gesture, string>} own @param {Delegation} above @returns {Use[]} */
function usesOfField(field, own, above) {
  const kind = kindOf(field);
  if (kind === "hidden") return [];
  const source = [...own.values()].join();
  const inForm = Boolean(formOf(field));
  // A field that only its form reads is covered by submitting the form.
  const heard = own.size > 0 || !inForm;
  const faint = !heard;
  if (!heard && !["change", "input"].some((type) => above.types.has(type))) return [];
  if (kind === "checkbox" || kind === "radio" || !is(field, `input, select, textarea, ${EDITOR}`)) {
    return [{ gesture: "click", source, faint }];
  }
  if (kind === "select") {
    const variants = [...field.options]
      .filter((option) => !option.disabled)
      .slice(0, 60)
      .map((option) => option.value);
    return [{ gesture: "select", source, variants: [...variants.slice(1), ...variants.slice(0, 1)], faint }];
  }
  /** @type {Use[]} */
  const uses = [{ gesture: "type", source, faint }];
  if (own.has("key") || (!inForm && ["keydown", "keyup", "keypress"].some((type) => above.types.has(type)))) {
    uses.push({ gesture: "enter", source });
  }
  if (own.has("click") || kind === "combobox") uses.push({ gesture: "click", source });
  return uses;
}

/** @param {Element} element */
function isLeaf(element) {
  return !firstChildOf(element) && (Boolean(element.textContent?.trim()) || is(element, "img, i"));
}

/** @param {Element} element */
function isNamed(element) {
  return attributeNames(element).some((name) => name === "id" || name.startsWith("data-"));
}

/**
 * A click on something with no handler of its own.
 * @param {Element} element @param {Delegation} above @param {boolean} looksClickable @returns {Use | null}
 */
function impliedClick(element, above, looksClickable) {
  const source = above.source;
  if (is(element, `${BUTTON}, ${WIDGET}, a[href^='javascript:' i], a[href^='#/'], a[href^='#!']`)) {
    return { gesture: "click", source };
  }
  if (is(element, "a[href^='#']")) {
    const routed =
      shared.listeners.get(windowOf(element))?.has("hashchange") || windowOf(element).onhashchange;
    return routed || above.types.has("click")
      ? { gesture: "click", source, faint: !routed && attribute(element, "href") !== "#" }
      : null;
  }
  if (!above.types.has("click") && !above.asksTarget) return null;
  if (is(element, "a") || (looksClickable && !is(element, "label"))) return { gesture: "click", source };
  if (!above.asksTarget || closest(element, `a, label, ${BUTTON}`)) return null;
  if (above.asksTarget === "container") {
    return isLeaf(element) || isNamed(element)
      ? { gesture: "click", source, faint: !is(element, "li, td") && !isNamed(element) }
      : null;
  }
  return isLeaf(element) && isNamed(element) ? { gesture: "click", source, faint: true } : null;
}

/** @param {Element} element @param {Handlers} handlers @param {Delegation} above @param {string} cursor @returns {Use[]} */
function usesOf(element, handlers, above, cursor) {
  const own = byGesture(handlers);
  const wholePage = is(element, "html, body");
  if (!wholePage && is(element, FIELD)) return usesOfField(element, own, above);
  /** @type {Use[]} */
  const uses = [];
  for (const [gesture, source] of own) {
    if (gesture === "key") uses.push({ gesture, source, variants: keysIn(source), faint: own.has("click") });
    else if (gesture === "dispatch") {
      uses.push({
        gesture,
        source,
        variants: [...handlers.keys()].filter((type) => GESTURE_OF[type] === gesture),
        faint: own.has("click"),
      });
    } else if (["type", "submit", "leave"].includes(gesture) || (gesture === "scroll" && wholePage)) continue;
    // A click hovers and focuses too.
    else {
      uses.push({
        gesture,
        source,
        faint: wholePage || (["hover", "unhover", "focus"].includes(gesture) && own.has("click")),
      });
    }
  }
  if (
    ["mousedown", "pointerdown"].some((type) =>
      /setTimeout|setInterval/.test(handlers.get(type)?.join() ?? ""),
    )
  ) {
    uses.push({ gesture: "hold", source: own.get("click") ?? "" });
  }
  const implied = own.has("click") ? null : impliedClick(element, above, cursor === "pointer");
  if (implied) uses.push(implied);
  if (!own.has("drag") && (is(element, "[draggable=true]") || /^(grab|move|\w\w-resize)$/.test(cursor))) {
    uses.push({ gesture: "drag", source: "" });
  } else if (
    !own.has("drag") &&
    /mousemove|pointermove|drag|PointerCapture/i.test(own.get("click") ?? "") &&
    !wholePage
  ) {
    uses.push({ gesture: "drag", source: "", faint: true });
  }
  if (tagOf(element) === "form" && ![...elementsOf(element)].some((part) => is(part, SUBMITTER))) {
    uses.push({ gesture: "submit", source: "" });
  }
  return uses;
}

/** @param {Element} element */
function shapeOf(element) {
  const classes = attribute(element, "class")
    .split(/\s+/)
    .filter((name) => !STATE_CLASS.test(name));
  const dialog = closest(element, DIALOG) ? contextOf(element).slice(0, 40) : "";
  return masked(`${lineage(element).slice(0, 4).map(tagOf)} ${[...new Set(classes)].sort()} ${dialog}`);
}

/** What may tell an element from others of its shape. @param {Element} element */
function featuresOf(element) {
  const label = labelOf(element);
  const icons = iconsOf(element).map(
    (icon) => attribute(icon, "class") + attribute(icon, "src") + attribute(icon, "href"),
  );
  const features = new Map([
    ["label", label],
    ["first word", masked(label.split(" ")[0])],
    [
      "icon",
      masked(
        icons
          .join()
          .replace(/\S+/g, (name) => (STATE_CLASS.test(name) ? "" : name))
          .trim(),
      ),
    ],
  ]);
  for (const name of attributeNames(element)) {
    const chosen = name === "value" && is(element, "button, [type=radio], [type=checkbox]");
    if (chosen || !STATE_ATTRIBUTE.test(name)) {
      features.set(name, masked(attribute(element, name).slice(0, 200)));
    }
  }
  return features;
}

/** @param {Element} element @param {Facts | null} parent @returns {Facts} */
function factsOf(element, parent) {
  const known = shared.facts.get(element);
  if (known) return known;
  const above = parent && !isRoot(element) ? parent.below : NO_DELEGATION;
  /** @type {Facts} */
  const facts = {
    below: above,
    cursor: parent?.cursor ?? "",
    uses: [],
    plainLink: false,
    shape: "",
    features: new Map(),
  };
  shared.facts.set(element, facts);
  if (INERT_TAGS.test(tagOf(element))) return facts;
  const { handlers, rules } = handlersOf(element);
  facts.below = delegationBelow(element, above, handlers, rules);
  addDelegatedHandlers(element, above, handlers);
  if (above.types.size || handlers.size) facts.cursor = native.computedStyle(element).cursor;
  // The cursor is inherited, so it marks a control only where it begins.
  facts.uses = usesOf(element, handlers, above, facts.cursor === parent?.cursor ? "" : facts.cursor);
  if (!facts.uses.length) return facts;
  for (const use of facts.uses) use.source = digest(masked(use.source));
  facts.plainLink =
    !handlers.size &&
    is(element, "a[href]:not([href^='#'], [href^='javascript:' i], [href=''])") &&
    !isNamed(element);
  facts.shape = shapeOf(element);
  if (!facts.plainLink) facts.features = featuresOf(element);
  return facts;
}
