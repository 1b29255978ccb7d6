// The target's text only ever becomes a text node: never markup, an attribute or a link.

const CHUNK = 100;
// Control characters, and those that reorder or hide the text around them.
const INVISIBLE = /(?![\t\n]|\r\n)[\p{Cc}\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;
const TONES = {
  bad: /^(5\d\d|high|failed|missing|no|dead|unregistered|expiring|dangling|delete|payment|credentials|admin)$/,
  warn: /^(4\d\d|medium|by hand|held|partly|None|not set|error|blocked|parked|edit|unexplained|sign-in|sign-out)$/,
  good: /^(2\d\d|present|cleanup|removed|yes|Strict|Lax|registered)$/,
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {CrawlReport} */
const report = JSON.parse(byId("data").textContent);

/** @param {number} number */
const figure = (number) => number.toLocaleString("en");

/** @param {string} text */
const visible = (text) =>
  text.replace(INVISIBLE, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** @typedef {Node | string | false | undefined} Child */

/** @param {Child[]} children */
const nodes = (children) =>
  children.flatMap((child) => (child ? [typeof child === "string" ? visible(child) : child] : []));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 */
function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  node.append(...nodes(children));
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

// With one site, its address before every path would only push the rest aside.
const SITES = new Set(report.entries.map((entry) => entry.url.split("/", 3).join("/")));
const ONLY_SITE = SITES.size === 1 ? [...SITES][0] : "";

/** @param {string} text */
const withoutSite = (text) =>
  ONLY_SITE ? text.replace(`${ONLY_SITE}…`, "/…").replace(`${ONLY_SITE}/`, "/") : text;

/**
 * An address with its variables picked out, which wraps after its separators.
 * @param {string} text
 */
function addressLabel(text) {
  return withoutSite(text)
    .slice(0, 2000)
    .split(/(\{\w+\})|(?<=[/?&])/)
    .flatMap((part) => {
      if (!part) return [];
      const isVariable = /^\{\w+\}$/.test(part);
      return [isVariable ? element("span", { className: "variable" }, part) : part, element("wbr")];
    });
}

/**
 * @param {string} label
 * @param {string} text
 */
function copyButton(label, text) {
  const button = element("button", { type: "button", disabled: !text, ariaLive: "polite" }, label);
  button.onclick = async (event) => {
    event.stopPropagation();
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1200);
    } catch {
      // Over plain HTTP a page has no clipboard.
      const copy = element("pre", {}, text);
      button.parentElement?.after(copy);
      getSelection()?.selectAllChildren(copy);
    }
  };
  return button;
}

/** @param {string} text */
const command = (text) =>
  text && element("div", { className: "command" }, element("code", {}, text), copyButton("Copy", text));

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

/**
 * Adds a long list to `parent` a chunk at a time. Returns the button that asks for more.
 * @template Thing
 * @param {HTMLElement} parent
 * @param {Thing[]} things
 * @param {(thing: Thing) => HTMLElement} draw
 * @param {number} first how many to begin with
 */
function inChunks(parent, things, draw, first = CHUNK) {
  const more = element("button", { type: "button", className: "more" });
  /** @param {number} count */
  function add(count) {
    const shown = parent.children.length;
    parent.append(...things.slice(shown, shown + count).map(draw));
    const left = things.length - parent.children.length;
    more.hidden = !left;
    more.textContent = `Show more (${figure(left)} left)`;
  }
  more.onclick = () => add(Math.max(CHUNK, Math.min(parent.children.length, 10 * CHUNK)));
  add(first);
  return more;
}
