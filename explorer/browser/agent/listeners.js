// Which handlers an element has, however they were bound.

/** @type {Record<string, Gesture>} */
const GESTURE_OF = Object.fromEntries(
  Object.entries({
    click: "click mousedown mouseup pointerdown pointerup",
    dblclick: "dblclick",
    contextmenu: "contextmenu",
    hover: "mouseover mouseenter mousemove pointerover pointerenter pointermove",
    unhover: "mouseout mouseleave pointerout pointerleave",
    key: "keydown keyup keypress",
    focus: "focus blur focusin focusout",
    type: "input change beforeinput",
    scroll: "scroll scrollend wheel",
    drag: "dragstart drag dragend",
    drop: "drop",
    submit: "submit",
    dispatch: "touchstart touchend touchmove auxclick copy cut paste select reset search play pause ended",
    leave: "beforeunload unload pagehide visibilitychange resize online offline beforeprint afterprint",
  }).flatMap(([gesture, types]) => types.split(" ").map((type) => [type, /** @type {Gesture} */ (gesture)])),
);

// Their handlers run in the "leave" action only: on a real unload, a beacon would pass for the next page's.
const PARTING = new Set(["beforeunload", "unload", "pagehide", "visibilitychange"]);
// A framework's root listens for everything, and keeps the real handlers on the elements.
const MOST_OWN_TYPES = 24;
const LONGEST_SOURCE = 4000;

/** @param {any} target @param {string} type @param {any} handler */
function noteListener(target, type, handler) {
  let byType = shared.listeners.get(target);
  if (!byType) shared.listeners.set(target, (byType = new Map()));
  byType.set(type, (byType.get(type) ?? new Set()).add(handler));
  if (GESTURE_OF[type]) forgetFacts(target);
}

wrap(EventTarget.prototype, "addEventListener", (proceed, self, [type, handler]) => {
  if (handler) noteListener(self ?? window, type, handler);
  if (config.passive || !PARTING.has(type)) proceed();
  if (type === "navigate") listenForNavigation();
});

wrap(EventTarget.prototype, "removeEventListener", (proceed, self, [type, handler]) => {
  shared.listeners
    .get(self ?? window)
    ?.get(type)
    ?.delete(handler);
  proceed();
});

for (const owner of [HTMLElement.prototype, SVGElement.prototype, Document.prototype, window]) {
  for (const type of Object.keys(GESTURE_OF)) {
    wrapSetter(owner, `on${type}`, (proceed, self, handler) => {
      if (handler) noteListener(self, type, handler);
      if (config.passive || !handler || !PARTING.has(type)) proceed();
    });
  }
}

for (const name of ["closest", "matches"]) {
  wrap(Element.prototype, name, (proceed, self, [selector]) => {
    const result = proceed();
    const event = window.event;
    const delegated = event?.type === "click" && event.target === self && event.currentTarget !== self;
    if (delegated && shared.testedSelectors.size < 60 && !shared.testedSelectors.has(selector)) {
      shared.testedSelectors.add(String(selector));
      forgetFacts(event.currentTarget ?? document);
    }
    return result;
  });
}

/** @param {any} handler */
function sourceOf(handler) {
  // Vue's invokers and listener objects hold the function that matters.
  const inner = [handler.value, handler.handleEvent, handler].find(
    (candidate) => typeof candidate === "function",
  );
  return inner ? sourceText(inner).slice(0, LONGEST_SOURCE) : "";
}

/** An inline handler with the global functions that it calls, which are what it does. @param {Element} element @param {string} code */
function inlineSource(element, code) {
  const called = [...code.matchAll(/(?<![.\w])(\w+)\s*\(/g)].map(
    ([, name]) => native.describe(windowOf(element), name)?.value,
  );
  // On a row's button, the strings are the row's data; they count among the element's features.
  const own = closest(element, "tr, li") ? code.replace(/(['"]).*?\1/g, "") : code;
  return own + called.filter(Boolean).map(sourceOf).join();
}

/** Handlers that frameworks keep on the element itself. @param {any} element @param {Handlers} handlers */
function addExpandoHandlers(element, handlers) {
  /** @param {string} name @param {unknown} value */
  const add = (name, value) => {
    const type = name
      .replace(/^(on|__|\$\$)|Capture$/g, "")
      .toLowerCase()
      .replace("doubleclick", "dblclick");
    const handler = Array.isArray(value) ? value[0] : value;
    if (GESTURE_OF[type] && typeof handler === "function") append(handlers, type, sourceOf(handler));
  };
  for (const key of Reflect.ownKeys(element)) {
    const holdsMany =
      typeof key === "symbol" ? key.description === "events" : /^__react(Props|EventHandlers)/.test(key);
    if (holdsMany) for (const [name, value] of Object.entries(element[key] ?? {})) add(name, value);
    else if (typeof key === "string" && /^(__|\$\$)[a-z]+$/.test(key)) add(key, element[key]);
  }
}

/** jQuery binds one dispatcher, and keeps the handlers and their selectors in its own table. @param {any} target */
function jQueryEvents(target) {
  const key = Object.keys(target).find((name) => /^jQuery\d+$/.test(name) && target[name]?.events);
  if (key) return target[key].events;
  const library = /** @type {any} */ (window).jQuery;
  return typeof library?._data === "function" && library.hasData?.(target)
    ? library._data(target, "events")
    : undefined;
}

/** @param {any} target @param {Handlers} handlers @param {Rule[]} rules */
function addListeners(target, handlers, rules) {
  const byType = shared.listeners.get(target);
  if (!byType || [...byType.keys()].filter((type) => GESTURE_OF[type]).length > MOST_OWN_TYPES) return;
  const table = jQueryEvents(target);
  for (const [type, listeners] of byType) {
    if (!GESTURE_OF[type]) continue;
    const entries = table?.[type] ?? [];
    for (const { selector, handler } of entries) {
      if (selector) rules.push({ selector, type, source: sourceOf(handler) });
      else append(handlers, type, sourceOf(handler));
    }
    for (const source of [...listeners].map(sourceOf)) {
      if (!entries.length || !source.includes(".event.triggered")) append(handlers, type, source);
    }
  }
}

/**
 * An element's handlers, and the rules by which they serve its descendants.
 * The root element stands for its document and window too, and a host for its shadow root.
 * @param {Element} element
 */
function handlersOf(element) {
  /** @type {Handlers} */
  const handlers = new Map();
  /** @type {Rule[]} */
  const rules = [];
  for (const name of attributeNames(element)) {
    if (name.startsWith("on") && GESTURE_OF[name.slice(2)]) {
      append(handlers, name.slice(2), inlineSource(element, attribute(element, name)));
    }
  }
  if (tagOf(element) !== "form") addExpandoHandlers(element, handlers);
  const targets = isRoot(element)
    ? [element, element.ownerDocument, windowOf(element)]
    : [element, shadowOf(element)];
  for (const target of targets) if (target) addListeners(target, handlers, rules);
  return { handlers, rules };
}
