// What the hooks have learnt. A page and its same-origin frames share it, and are explored as one.

function newState() {
  return {
    /** Counts actions; 0 while the page loads. */
    epoch: 0,
    /** Grows with everything that the page does, so that a pause can be told from work. */
    activity: 0,
    changed: true,
    /** @type {Set<{path: string, until: number, since: number}>} */
    pending: new Set(),
    /** @type {Map<string, number>} How often this action has asked for each path. */
    asked: new Map(),
    /** @type {Set<string>} Paths that are not worth waiting for: long polls and streams. */
    endless: new Set(),
    /** @type {string[]} Those added to them since the last look. */
    givenUp: [],
    /** How long a request is waited for, and how long the slowest answer of late took. */
    patience: 10000,
    slowness: 0,
    /** Until when the page may be working under a Web Lock. */
    lockedUntil: 0,
    /** @type {Set<string>} The caps that were hit since the last look. */
    limits: new Set(),
    onIdle: () => {},
    /** @type {Set<Timer>} */
    timers: new Set(),
    /** @type {Map<string, Chain>} */
    chains: new Map(),
    /** @type {{chain: Chain, at: number} | null} */
    lastFired: null,
    /** How far the page's clock is ahead. */
    skew: 0,
    /** @type {WeakMap<object, Map<string, Set<any>>>} */
    listeners: new WeakMap(),
    /** @type {Set<string>} Selectors that handlers have tested clicked elements against. */
    testedSelectors: new Set(),
    /** @type {WeakMap<object, Facts>} */
    facts: new WeakMap(),
    /** @type {WeakMap<Element, ShadowRoot>} */
    shadowRoots: new WeakMap(),
    /** @type {Set<Element>} What an IntersectionObserver waits for. */
    awaitedInView: new Set(),
    /** @type {Map<Element, Element | undefined>} File inputs that script has opened, each with the control that did. */
    pickers: new Map(),
    /** @type {Element[]} Added since the last look; they may be gone again by then. */
    added: [],
    /** @type {string[]} */
    navigations: [],
    leaving: false,
    /** A navigation that the explorer has asked for. */
    following: "",
    /** @type {string | null} What confirm() asked during this action. */
    question: null,
    /** @type {string[]} */
    alerts: [],
    /** @type {{cause: string, agree: boolean, freeze: boolean, answer: string}} */
    action: { cause: "", agree: false, freeze: false, answer: "" },
    blockSubmit: false,
    retired: false,
  };
}

/** @returns {ReturnType<typeof newState> | undefined} */
function parentState() {
  try {
    return window.parent === window ? undefined : /** @type {any} */ (window.parent)[config.name].shared;
  } catch {
    return undefined; // A frame from another origin.
  }
}

const shared = parentState() ?? newState();

/** What lies below it follows, if its delegation turns out to have changed. @param {any} target */
function forgetFacts(target) {
  const page = target.window === target ? target.document : target;
  const facts = shared.facts.get(
    page.documentElement ?? (page.nodeType === Node.DOCUMENT_FRAGMENT_NODE && page.host ? page.host : page),
  );
  if (facts) facts.stale = true;
  shared.changed = true;
}
