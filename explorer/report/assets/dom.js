// The target's text only ever becomes a text node: never markup, an attribute or a link.

const CHUNK = 100;
// Control characters, and those that reorder or hide the text around them.
const INVISIBLE = /(?![\t\n]|\r\n)[\p{Cc}\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;
const TONES = {
  bad: /^(5\d\d|failed|missing|no|dead|unregistered|expiring|dangling|delete|payment|credentials|admin)$/,
  warn: /^(4\d\d|held|partly|None|not set|error|blocked|parked|edit|unexplained|sign-in|sign-out)$/,
  good: /^(2\d\d|present|yes|Strict|Lax|registered)$/,
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {number} number */
const figure = (number) => number.toLocaleString("en");

/** @param {string} text */
const visible = (text) =>
  text.replace(INVISIBLE, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  node.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

/** @param {string} text */
function badge(text) {
  const tone = Object.entries(TONES).find(([, words]) => words.test(text))?.[0] ?? "";
  return element("span", { className: `badge ${tone}` }, text);
}

/** @param {string} method */
function methodLabel(method) {
  const tone = method === "GET" ? "read" : method === "DELETE" ? "delete" : "write";
  return element("span", { className: `method ${tone}` }, method);
}

/** @param {Entry} entry */
const statusOf = (entry) => (entry.outcome === "delivered" ? String(entry.status || "sent") : entry.outcome);

/**
 * Where a key moves the selection in a list, or undefined for other keys.
 * @param {string} key
 * @param {number} index
 * @param {number} length
 * @param {Record<string, number>} steps
 */
function moved(key, index, length, steps) {
  const step = { Home: -length, End: length, ...steps }[key];
  return step === undefined ? undefined : Math.max(0, Math.min(length - 1, index + step));
}
