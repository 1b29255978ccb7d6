// Small DOM helpers that see through shadow roots and same-origin frames.

const getAttribute = unbind(Element.prototype, "getAttribute");
/** @type {(element: Element) => string[]} */
const attributeNames = unbind(Element.prototype, "getAttributeNames");
/** @type {(element: Element) => string} */
const tagOf = unbind(Element.prototype, "localName");
/** @type {(element: Element, selector: string) => boolean} */
const is = unbind(Element.prototype, "matches");
/** @type {(element: Element, selector: string) => Element | null} */
const closest = unbind(Element.prototype, "closest");
/** @type {(element: Element, selector: string) => NodeListOf<Element>} */
const within = unbind(Element.prototype, "querySelectorAll");
/** @type {(element: Element) => DOMRect} */
const boxOf = unbind(Element.prototype, "getBoundingClientRect");
const checkVisibility = unbind(Element.prototype, "checkVisibility");
const parentNodeOf = unbind(Node.prototype, "parentNode");
const rootNodeOf = unbind(Node.prototype, "getRootNode");
const firstChildOf = unbind(Element.prototype, "firstElementChild");
const nextSiblingOf = unbind(Element.prototype, "nextElementSibling");
const previousSiblingOf = unbind(Element.prototype, "previousElementSibling");
const openShadowRoot = unbind(Element.prototype, "shadowRoot");

const DIALOG = config.controls.dialog;

/** @param {Element} element @param {string} name @returns {string} */
function attribute(element, name) {
  return getAttribute(element, name) ?? "";
}

/** @param {Element} element @returns {Element | null} */
function parentOf(element) {
  const parent = parentNodeOf(element);
  if (!parent || parent.nodeType === Node.ELEMENT_NODE) return parent;
  return parent.nodeType === Node.DOCUMENT_FRAGMENT_NODE ? (parent.host ?? null) : null;
}

/** The element and its ancestors, up to the root of its document. @param {Element} element */
function lineage(element) {
  const line = [];
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) line.push(at);
  return line;
}

/** @param {Element} element @returns {ShadowRoot | null} */
function shadowOf(element) {
  return shared.shadowRoots.get(element) ?? openShadowRoot(element);
}

/**
 * Visits `element` and all below it. What `visit` returns is handed to the element's children.
 * @template T @param {Element} element @param {T} inherited @param {(element: Element, inherited: T) => T} visit
 */
function walk(element, inherited, visit) {
  const handed = visit(element, inherited);
  const tag = tagOf(element);
  const inner =
    tag === "iframe" || tag === "frame" ? /** @type {any} */ (element).contentDocument : shadowOf(element);
  for (let child = inner?.firstElementChild; child; child = nextSiblingOf(child)) walk(child, handed, visit);
  for (let child = firstChildOf(element); child; child = nextSiblingOf(child)) walk(child, handed, visit);
}

/** @param {Element | null} root @param {string} selector */
function findDeep(root, selector) {
  /** @type {Element[]} */
  const found = [];
  if (root) walk(root, null, (element) => (is(element, selector) && found.push(element), null));
  return found;
}

/** @param {Element} element @returns {boolean} */
function isShown(element) {
  return checkVisibility(element, { visibilityProperty: true });
}

/** @param {Element} element */
function isDisabled(element) {
  return is(element, ":disabled, [aria-disabled=true]");
}

/** @param {Element} element */
function isRoot(element) {
  return tagOf(element) === "html";
}

/** @param {Element} element @returns {Window & typeof globalThis} */
function windowOf(element) {
  return element.ownerDocument.defaultView ?? window;
}

/** @param {string | null | undefined} text @param {number} limit */
function tidy(text, limit) {
  return (text ?? "")
    .slice(0, limit * 20)
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, limit)
    .toWellFormed();
}

/** Hides what differs from one record to the next. @param {string} text */
function masked(text) {
  return text.replace(/[\w-]{16,}|[\da-f]{6,}|\d+/gi, (run) => (/\d/.test(run) ? "#" : run));
}

/** @param {string} text */
function digest(text) {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code, 0x5bd1e995) ^ (high >>> 15);
  }
  return (low >>> 0).toString(36) + (high >>> 0).toString(36);
}

/** @template K, V @param {Map<K, V[]>} map @param {K} key @param {V} value */
function append(map, key, value) {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}
