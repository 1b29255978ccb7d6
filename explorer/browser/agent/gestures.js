// Bringing a control under the mouse for trusted input, and stand-in events where that cannot be done.

const MOST_COVERS = 5;
const CLICK_EVENTS = [
  "pointerover",
  "mouseover",
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
];
/** @type {Partial<Record<Gesture, string[]>>} */
const STAND_IN_EVENTS = {
  click: CLICK_EVENTS,
  hold: ["pointerdown", "mousedown"],
  dblclick: [...CLICK_EVENTS, "dblclick"],
  contextmenu: ["mousedown", "contextmenu"],
  hover: ["pointerover", "pointerenter", "mouseover", "mouseenter", "pointermove", "mousemove"],
  unhover: ["mouseover", "mouseenter", "pointerout", "pointerleave", "mouseout", "mouseleave"],
  drag: ["dragstart", "drag", "dragend"],
  drop: ["dragenter", "dragover", "drop"],
};

/** @type {(() => unknown)[]} What to do once the real input has come. */
let cleanUps = [];

/** @param {() => unknown} cleanUp */
function afterInput(cleanUp) {
  cleanUps.unshift(cleanUp);
}

/** @param {any} element @param {string} name @param {string} value */
function force(element, name, value) {
  const { style } = element;
  const [before, priority] = [style.getPropertyValue(name), style.getPropertyPriority(name)];
  style.setProperty(name, value, "important");
  afterInput(() => {
    // Unless a handler has set it since.
    if (style.getPropertyValue(name) === value && style.getPropertyPriority(name)) {
      style.setProperty(name, before, priority);
    }
    if (!style.length) element.removeAttribute("style");
  });
}

/** The mouse's own move can shift the layout, as when it leaves something that hovering had opened. @param {HTMLElement} element */
function clickIfMissed(element) {
  if (element.getRootNode() !== element.ownerDocument) return; // a closed shadow tree is not in the path
  const view = windowOf(element);
  let missed = false;
  const note = (/** @type {Event} */ event) => (missed = !event.composedPath().includes(element));
  listen(view, "pointerdown", note, { capture: true, once: true });
  afterInput(() => {
    unlisten(view, "pointerdown", note, true);
    if (missed && element.isConnected) simulate(element, "click");
  });
}

function finishInput() {
  for (const cleanUp of cleanUps) cleanUp();
  cleanUps = [];
}

/** @param {Element} element @param {string} type @param {DataTransfer} [dataTransfer] */
function sendEvent(element, type, dataTransfer = new DataTransfer()) {
  const options = {
    bubbles: !/(mouse|pointer)(enter|leave)/.test(type),
    cancelable: true,
    composed: true,
    view: windowOf(element),
  };
  if (/^dr(ag|op)/.test(type)) dispatch(element, new DragEvent(type, { ...options, dataTransfer }));
  else if (/click|mouse|pointer|menu/.test(type)) {
    dispatch(
      element,
      new PointerEvent(type, {
        ...options,
        pointerType: "mouse",
        isPrimary: true,
        button: type === "auxclick" ? 1 : 0,
      }),
    );
  } else if (type.startsWith("touch")) {
    const touches = [new Touch({ identifier: 1, target: element })];
    dispatch(element, new TouchEvent(type, { ...options, touches, changedTouches: touches }));
  } else if (/copy|cut|paste/.test(type)) {
    dataTransfer.setData("text/plain", shared.action.answer);
    dispatch(element, new ClipboardEvent(type, { ...options, clipboardData: dataTransfer }));
  } else dispatch(element, new Event(type, options));
}

/** @param {Element} element @param {Gesture} gesture @param {DataTransfer} [transfer] */
function simulate(element, gesture, transfer = new DataTransfer()) {
  for (const type of STAND_IN_EVENTS[gesture] ?? []) sendEvent(element, type, transfer);
}

/** @param {Element} element @param {Point} point */
function elementAt(element, { x, y }) {
  return /** @type {Document} */ (element.getRootNode()).elementFromPoint(x, y);
}

/**
 * Where to put the mouse to hit `element`: scrolled into view, out of its closed menu, with overlays let through.
 * @param {Element} element @returns {Point | null}
 */
function aimAt(element) {
  if (!element.isConnected) return null;
  const line = lineage(element);
  if (!isShown(element)) {
    for (const box of line) {
      if (native.computedStyle(box).display === "none") force(box, "display", "block");
    }
    force(element, "visibility", "visible");
  }
  const view = windowOf(element);
  const centre = () => {
    const box = element.getClientRects()[0];
    if (!box?.width || !box.height) return null;
    const middle = (/** @type {number} */ start, /** @type {number} */ end, /** @type {number} */ limit) =>
      end < 0 || start > limit ? -1 : (Math.max(start, 0) + Math.min(end, limit)) / 2;
    return {
      x: middle(box.left, box.right, view.innerWidth),
      y: middle(box.top, box.bottom, view.innerHeight),
    };
  };
  let point = centre();
  if (point && elementAt(element, point) !== element) {
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    point = centre();
  }
  for (let covers = 0; point && covers < MOST_COVERS; covers++) {
    const hit = elementAt(element, point);
    if (!hit) return null;
    const between = lineage(hit);
    if (between.includes(element)) {
      // Hitting a control inside this one would press it under the wrong name.
      const inner = between
        .slice(0, between.indexOf(element))
        .some(
          (part) =>
            is(part, `a[href], ${BUTTON}, ${FIELD}`) || shared.listeners.has(part) || is(part, "[onclick]"),
        );
      return inner ? null : inTopFrame(view, point);
    }
    if (line.includes(hit)) return null;
    force(hit, "pointer-events", "none");
  }
  return null;
}

/** @param {Window} view @param {Point} point @returns {Point | null} */
function inTopFrame(view, point) {
  const frame = view.frameElement;
  if (!frame) return point;
  frame.scrollIntoView({ block: "nearest", behavior: "instant" });
  const box = boxOf(frame);
  const outer = { x: point.x + box.left + frame.clientLeft, y: point.y + box.top + frame.clientTop };
  return elementAt(frame, outer) === frame ? inTopFrame(windowOf(frame), outer) : null;
}

/** @param {Element} source @returns {Element | undefined} */
function dropTargetFor(source) {
  const zones = [...groups.values()]
    .filter(({ use }) => use.gesture === "drop")
    .flatMap(({ elements }) => elements);
  const others = zones.filter((zone) => zone !== source && isShown(zone));
  const neighbour = lineage(source)
    .slice(0, 3)
    .map((box) => box.nextElementSibling ?? box.previousElementSibling)
    .find(Boolean);
  return others.find((zone) => !zone.contains(source)) ?? others[0] ?? neighbour ?? undefined;
}

/** @param {Element} element */
async function scrollThrough(element) {
  const box = isRoot(element) ? (element.ownerDocument.scrollingElement ?? element) : element;
  const awaited = isRoot(element) ? awaitedBelow() : [];
  for (const target of new Map(awaited.map((target) => [shapeOf(target), target])).values()) {
    target.scrollIntoView({ behavior: "instant" });
    await nextFrame();
  }
  const before = box.scrollTop + box.scrollLeft;
  box.scrollTo({ top: box.scrollHeight, left: isRoot(element) ? 0 : box.scrollWidth, behavior: "instant" });
  if (box.scrollTop + box.scrollLeft === before) {
    dispatch(
      isRoot(element) ? element.ownerDocument : element,
      new Event("scroll", { bubbles: isRoot(element) }),
    );
  }
  await nextFrame();
}

/** Does what the page would do in the long run, and on being closed. */
function leavePage() {
  for (const timer of [...shared.timers]) if (timer.delay > SHORT_TIMER && !timer.chain.firings) fire(timer);
  native.define(document, "visibilityState", { value: "hidden", configurable: true });
  native.define(document, "hidden", { value: true, configurable: true });
  for (const type of Object.keys(GESTURE_OF).filter((name) => GESTURE_OF[name] === "leave")) {
    for (const target of [document, window]) {
      const withheld = PARTING.has(type) ? [...(shared.listeners.get(target)?.get(type) ?? [])] : [];
      for (const handler of withheld) listen(target, type, handler, { once: true });
      dispatch(target, new Event(type));
    }
  }
}
