// Which descendants a handler on an ancestor is meant for.

/** @type {Delegation} */
const NO_DELEGATION = { rules: [], anyRule: "", types: new Set(), asksTarget: "", source: "" };
const ASKS_TARGET = /\.(target|srcElement)\b|composedPath|\{\s*target\b/;
// A handler that names these is telling controls from plain text, not choosing one.
const TOO_COMMON = /^(\*|a|div|span|p|body|html|input|select|textarea|form|label|a\[href\]|\[href\])$/i;
const usableSelectors = new Map();

/** @param {string} selector */
function isUsableSelector(selector) {
  if (!usableSelectors.has(selector)) {
    usableSelectors.set(
      selector,
      !TOO_COMMON.test(selector.trim()) && CSS.supports(`selector(:not(${selector}))`),
    );
  }
  return usableSelectors.get(selector);
}

/** @param {Delegation} one @param {Delegation} other */
function isSameDelegation(one, other) {
  return (
    one.anyRule === other.anyRule &&
    one.asksTarget === other.asksTarget &&
    [...other.types].every((type) => one.types.has(type))
  );
}

/** The selectors that a handler's own text suggests: its strings, and the data attributes it reads. @param {string} source */
function selectorsIn(source) {
  const selectors = [];
  for (const [, , text] of source.matchAll(/(['"`])((?:(?!\1)[^\\\n]){1,80})\1/g)) {
    if (!/^[a-z_][\w-]*$/i.test(text)) selectors.push(text);
    else selectors.push(`#${text}`, `.${text}`, text.includes("-") ? `[${text}]` : text.toLowerCase());
  }
  for (const [, name] of source.matchAll(/dataset\.(\w+)/g)) {
    selectors.push(`[data-${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}]`);
  }
  return selectors.slice(0, 40);
}

/**
 * What an element's children inherit: its own delegation added to that from above.
 * @param {Element} element @param {Delegation} above @param {Handlers} handlers @param {Rule[]} declared
 * @returns {Delegation}
 */
function delegationBelow(element, above, handlers, declared) {
  if (!handlers.size && !declared.length) return above;
  const wholePage = is(element, "html, body");
  const rules = [...declared];
  let { asksTarget, source: clickSource } = above;
  for (const [type, sources] of handlers) {
    for (const source of sources.filter((text) => ASKS_TARGET.test(text))) {
      rules.push(...selectorsIn(source).map((selector) => ({ selector, type, source })));
      if (GESTURE_OF[type] !== "click") continue;
      asksTarget = wholePage ? asksTarget || "page" : "container";
      clickSource = digest(clickSource + masked(source));
    }
  }
  if (handlers.has("click") && (wholePage || asksTarget === "container")) {
    rules.push(...[...shared.testedSelectors].map((selector) => ({ selector, type: "click", source: "" })));
  }
  const usable = [...above.rules, ...rules.filter((rule) => isUsableSelector(rule.selector))];
  return {
    rules: usable,
    anyRule:
      usable.length === above.rules.length ? above.anyRule : usable.map((rule) => rule.selector).join(","),
    types: new Set([
      ...above.types,
      ...handlers.keys(),
      ...declared.filter(servesFields).map((rule) => rule.type),
    ]),
    asksTarget,
    source: clickSource,
  };
}

/** Whether a rule is for any field or link, which is too common to match one by one. @param {Rule} rule */
function servesFields(rule) {
  return TOO_COMMON.test(rule.selector.trim());
}

/** @param {Element} element @param {Delegation} above @param {Handlers} handlers */
function addDelegatedHandlers(element, above, handlers) {
  if (!above.anyRule || !is(element, above.anyRule)) return;
  for (const { selector, type, source } of above.rules) {
    if (is(element, selector)) append(handlers, type, source);
  }
}
