// URLs in the live DOM. Those in the response's own HTML are also read by the addon.

/** @type {Record<string, string>} */
const LINK_ROLE = {
  a: "page",
  area: "page",
  iframe: "page",
  frame: "page",
  img: "resource",
  script: "resource",
  link: "resource",
};
const seenLinks = new Set();

/** @param {Element} element @returns {Link | null} */
function linkOf(element) {
  const source = tagOf(element);
  const written = attribute(element, "href") || attribute(element, "src") || attribute(element, "xlink:href");
  if (!written || /^(#(?![/!])|javascript:|data:|blob:)/i.test(written)) return null;
  // A router takes its routes whatever <base> says.
  const url = URL.parse(written, written[0] === "#" ? element.ownerDocument.URL : element.baseURI)?.href;
  if (!url || seenLinks.has(url) || !url.startsWith("http")) return null;
  seenLinks.add(url);
  const role = LINK_ROLE[source];
  if (source !== "a" && source !== "area") return { url, source, role };
  const method = (
    attribute(element, "data-method") ||
    attribute(element, "data-turbo-method") ||
    "GET"
  ).toUpperCase();
  // A handler may ask first, or send something else: the click will tell.
  const guessed = Boolean(shared.facts.get(element)?.handled) || is(element, "[onclick]");
  return { url, source, role, method, guessed, control: evidenceOf(element) };
}

/** The links not reported before, with those that came and went since the last look. @param {Element[]} present */
function newLinks(present) {
  const passing = shared.added
    .filter((element) => !element.isConnected)
    .flatMap((element) => findDeep(element, "a, area"));
  shared.added = [];
  return [...present, ...passing].flatMap((element) => linkOf(element) ?? []);
}
