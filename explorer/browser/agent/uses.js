// The ways in which one element can be used.

const BUTTON = "button, input:is([type=button], [type=submit], [type=image]), summary";
const WIDGET =
  "[role]:is([role=button], [role=tab], [role^=menuitem], [role=link], [role=option], [role=switch], [role=checkbox], [role=radio], [role=treeitem]), [aria-haspopup], [aria-expanded]";
const PLAIN_LINK = "a[href]:not([href^='#'], [href^='javascript:' i], [href=''])";
const ALWAYS_CLICKABLE = `${BUTTON}, ${WIDGET}, a[href^='javascript:' i], a[href^='#/'], a[href^='#!']`;
const TAKES_ITS_CLICKS = `a, label, ${BUTTON}`;
const OPERABLE = `a, ${BUTTON}, ${FIELD}`;
const INERT_TAGS = /^(script|style|head|meta|link|title|option|optgroup|br|template|noscript)$/;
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
  if (kind === "hidden" || isDecoy(field)) return [];
  const source = [...own.values()].join();
  const inForm = Boolean(formOf(field));
  // A field that only its form reads is covered by submitting the form.
  const heard = own.size > 0 || !inForm || kind === "editor";
  const lowSignal = !heard;
  if (!heard && !["change", "input"].some((type) => above.types.has(type))) return [];
  if (kind === "checkbox" || kind === "radio" || !is(field, `input, select, textarea, ${EDITOR}`)) {
    return [{ gesture: "click", source, lowSignal }];
  }
  if (kind === "select") {
    const variants = [...field.options]
      .filter((option) => !option.disabled)
      .slice(0, 60)
      .map((option) => option.value);
    /** @type {Use[]} */
    const uses = [
      { gesture: "select", source, variants: [...variants.slice(1), ...variants.slice(0, 1)], lowSignal },
    ];
    // It may load its options when it is opened.
    if (variants.length < 2 && (own.has("focus") || own.has("click"))) {
      uses.push({ gesture: "dispatch", source, variants: ["focus", "mousedown", "click"] });
    }
    return uses;
  }
  /** @type {Use[]} */
  const uses = [{ gesture: "type", source, lowSignal }];
  if (kind === "editor" || (kind === "textarea" && (own.has("type") || own.has("key")))) {
    uses.push({ gesture: "type", source, variants: SUGGESTION_TRIGGERS });
  } else if (heard && isSearchBox(field)) uses.push({ gesture: "type", source, variants: [SHOWN_WORD] });
  if (own.has("key") || (!inForm && ["keydown", "keyup", "keypress"].some((type) => above.types.has(type)))) {
    uses.push({ gesture: "enter", source });
  }
  if (own.has("click") || kind === "combobox") uses.push({ gesture: "click", source });
  return uses;
}

/** @param {Element} field */
function isSearchBox(field) {
  return (
    is(field, "input:is([type=search], [type=text], :not([type]))") &&
    (roleOf(field) === "search" ||
      /search|filter/i.test(`${marksOf(field)} ${attribute(field, "placeholder")}`))
  );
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
  if (is(element, ALWAYS_CLICKABLE)) {
    return { gesture: "click", source };
  }
  if (is(element, "a[href^='#']")) {
    const routed =
      shared.listeners.get(windowOf(element))?.has("hashchange") || windowOf(element).onhashchange;
    return routed || above.types.has("click")
      ? { gesture: "click", source, lowSignal: !routed && attribute(element, "href") !== "#" }
      : null;
  }
  if (!above.types.has("click") && !above.asksTarget) return null;
  if (is(element, "a") || (looksClickable && !is(element, "label"))) return { gesture: "click", source };
  if (!above.asksTarget || closest(element, TAKES_ITS_CLICKS)) return null;
  if (above.asksTarget === "container") {
    // A row that listens is a control itself, and its cells are only parts of it.
    const row = closest(element, "tr");
    if (row && row !== element && shared.facts.get(row)?.uses.length && !isNamed(element)) return null;
    return isLeaf(element) || isNamed(element)
      ? { gesture: "click", source, lowSignal: !is(element, "li, td") && !isNamed(element) }
      : null;
  }
  return isLeaf(element) && isNamed(element) ? { gesture: "click", source, lowSignal: true } : null;
}

/** @param {Element} element @param {Handlers} handlers @param {Delegation} above @param {string} cursor @returns {Use[]} */
function usesOf(element, handlers, above, cursor) {
  const own = byGesture(handlers);
  const wholePage = is(element, "html, body");
  if (!wholePage && is(element, FIELD)) return usesOfField(element, own, above);
  const implied = own.has("click") ? null : impliedClick(element, above, cursor === "pointer");
  const clickable = own.has("click") || Boolean(implied);
  const pressing = own.get("click") ?? "";
  /** @type {Use[]} */
  const uses = implied ? [implied] : [];
  for (const [gesture, source] of own) {
    if (["type", "submit", "leave"].includes(gesture) || (gesture === "scroll" && wholePage)) continue;
    // Beside a click, other handlers mostly draw ripples and tooltips.
    const aside =
      clickable &&
      !["click", "drop"].includes(gesture) &&
      (!/dblclick|contextmenu/.test(gesture) || source === pressing);
    const lowSignal = wholePage || aside || (!/scroll|drop|drag/.test(gesture) && isWrapper(element));
    /** @type {Use} */
    const use = {
      gesture,
      source,
      lowSignal: lowSignal && !(gesture === "drag" && is(element, "[draggable=true]")),
    };
    if (gesture === "key") use.variants = keysIn(source);
    if (gesture === "dispatch") {
      use.variants = [...handlers.keys()].filter((type) => GESTURE_OF[type] === gesture);
    }
    uses.push(use);
  }
  const held = ["mousedown", "pointerdown"].flatMap((type) => handlers.get(type) ?? []).join();
  if (/setTimeout|setInterval/.test(held)) {
    uses.push({ gesture: "hold", source: held, lowSignal: true });
  }
  // A diagram's node can be dragged, so its editor counts the presses by itself.
  const isNode = Boolean(held || handlers.has("mouseup")) && is(element, "svg *");
  if (
    !own.has("dblclick") &&
    !wholePage &&
    (isNode || /d(ou)?ble?_?click|\.detail\s*[=>]=*\s*[12]/i.test(pressing))
  ) {
    uses.push({ gesture: "dblclick", source: pressing, lowSignal: !isNode && isWrapper(element) });
  }
  if (!own.has("drag") && !wholePage) {
    const looksDraggable = is(element, "[draggable=true]") || /^(grab|move|\w\w-resize)$/.test(cursor);
    if (looksDraggable || /mousemove|pointermove|drag|PointerCapture/i.test(pressing)) {
      uses.push({ gesture: "drag", source: held, lowSignal: !looksDraggable });
    }
  }
  if (tagOf(element) === "form" && ![...elementsOf(element)].some((part) => is(part, SUBMITTER))) {
    uses.push({ gesture: "submit", source: "" });
  }
  return uses;
}

/** A menu or panel that listens for clicks only to close itself, or to pass them on. @param {Element} element */
function isWrapper(element) {
  if (!firstChildOf(element) || tagOf(element) === "tr") return false;
  return is(element, DIALOG) || within(element, WIDGET).length > 1 || within(element, OPERABLE).length > 5;
}
