// The page's timers, which we run early instead of waiting for them.

// Longer timers never fire by themselves, so their requests cannot be put down to another action.
const SHORT_TIMER = 350;
// Enough for a debounce that checks the time; a larger jump would expire the page's tokens.
const LONGEST_JUMP = 2500;
// Clocks round, and a debounce that finds itself a millisecond early may give up.
const LATENESS = 3;
const FRAME = 50;
const MOST_POLLS = 4;
const MOST_SHORT_FIRINGS = 40;
// A canvas that is drawn for ever would take a whole core, so it gets a frame now and then, and some for each action.
const MOST_ANIMATION_FRAMES = 60;
const RESTING_FRAME = 1000;
const FRAMES_AN_ACTION = 2;
/** @type {Timer | null} */
let firing = null;

function pageTime() {
  return native.now() + shared.skew;
}

/** @param {Timer} timer */
function isSpent(timer) {
  return timer.chain.polls || timer.chain.firings >= (timer.delay > SHORT_TIMER ? 12 : MOST_SHORT_FIRINGS);
}

/** @param {Timer} timer */
function isEndlessAnimation(timer) {
  return !config.passive && timer.frames >= MOST_ANIMATION_FRAMES;
}

/** @param {Timer} timer */
function fire(timer) {
  const run = timer.run;
  if (timer.repeats) timer.due = pageTime() + timer.delay;
  else dropTimer(timer);
  timer.chain.firings++;
  shared.lastFired = { chain: timer.chain, at: Infinity };
  firing = timer;
  try {
    run?.();
  } catch (error) {
    reportError(error);
  }
  firing = null;
  shared.lastFired.at = native.now();
}

/** @param {Timer | undefined} timer */
function dropTimer(timer) {
  if (!timer) return;
  shared.timers.delete(timer);
  timer.run = null;
  timer.cancel();
}

/**
 * @param {string} startName @param {string[]} stopNames @param {Map<number, Timer>} byId
 * @param {{repeats?: boolean, delay?: number, argument?: () => unknown}} kind
 */
function hookTimer(startName, stopNames, byId, { repeats = false, delay: fixedDelay, argument }) {
  const stop = /** @type {any} */ (window)[stopNames[0]].bind(window);
  wrap(window, startName, (proceed, _self, args) => {
    const [callback, wanted, ...rest] = args;
    const delay = fixedDelay ?? Math.max(Number(wanted) || 0, 1);
    const key = `${delay} ${typeof callback === "function" ? sourceText(callback).slice(0, 200) : callback}`;
    const chain = shared.chains.get(key) ?? { key, firings: 0, requests: new Map(), polls: false };
    shared.chains.set(key, chain);
    // Other tabs wait for what runs under a lock.
    const urgent = native.now() + delay < shared.lockedUntil;
    args[0] = () => {
      const held = !config.passive && !urgent && (delay > SHORT_TIMER || chain.polls);
      if (held || shared.retired) return;
      if (!isEndlessAnimation(timer)) fire(timer);
      else native.setTimeout(() => timer.run && !shared.retired && fire(timer), RESTING_FRAME);
    };
    const id = proceed();
    /** @type {Timer} */
    const timer = {
      run: () =>
        typeof callback === "function"
          ? native.apply(callback, window, argument ? [argument()] : rest)
          : (0, eval)(String(callback)),
      cancel: () => (byId.delete(id), stop(id)),
      chain,
      delay,
      due: pageTime() + delay,
      repeats,
      epoch: shared.epoch,
      frames: fixedDelay && firing?.chain === chain ? firing.frames + 1 : 0,
    };
    byId.set(id, timer);
    shared.timers.add(timer);
    return id;
  });
  for (const name of stopNames) {
    wrap(window, name, (proceed, _self, [id]) => (dropTimer(byId.get(Number(id))), proceed()));
  }
}

const timeouts = new Map();
hookTimer("setTimeout", ["clearTimeout"], timeouts, {});
hookTimer("setInterval", ["clearInterval"], timeouts, { repeats: true });
hookTimer("requestAnimationFrame", ["cancelAnimationFrame"], new Map(), { delay: FRAME, argument: pageTime });
hookTimer("requestIdleCallback", ["cancelIdleCallback"], new Map(), {
  delay: FRAME,
  argument: () => {
    const end = native.now() + 20;
    return { didTimeout: false, timeRemaining: () => Math.max(end - native.now(), 0) };
  },
});

wrap(Performance.prototype, "now", (proceed) => proceed() + shared.skew);
// Vue ignores an event that seems older than its listener.
const eventTime = unbind(Event.prototype, "timeStamp");
native.define(Event.prototype, "timeStamp", {
  get() {
    return eventTime(this) + shared.skew;
  },
});
wrap(Date, "now", (proceed) => proceed() + Math.round(shared.skew));
wrapConstructor(window, "Date", (date, args) => args.length || date.setTime(Date.now()));
Date.prototype.constructor = Date;

/** A timer that keeps asking for one path is a poll: it has been seen, and is stopped. @param {string} path */
function notePoll(path) {
  const last = shared.lastFired;
  if (!last || native.now() - last.at > 2 || parseInt(last.chain.key) < 20) return;
  const times = (last.chain.requests.get(path) ?? 0) + 1;
  last.chain.requests.set(path, times);
  last.chain.polls = times >= MOST_POLLS;
}

/** The timers that this action may run early. @param {number} until */
function dueTimers(until) {
  const due = [];
  for (const timer of shared.timers) {
    const mine = timer.epoch === shared.epoch || timer.delay <= SHORT_TIMER;
    if (mine && timer.due <= until && !isSpent(timer)) due[due.length] = timer;
  }
  return due;
}

/** Runs the next timer that is due by `until`. Returns how far ahead it was, or null. @param {number} until */
function fireNextTimer(until) {
  let next;
  for (const timer of dueTimers(until)) if (!next || timer.due < next.due) next = timer;
  if (!next) return null;
  const ahead = Math.max(next.due - pageTime(), 0);
  const jump = Math.min(ahead, LONGEST_JUMP);
  shared.skew += jump && jump + LATENESS;
  if (ahead > jump) for (const timer of dueTimers(Infinity)) timer.due -= ahead - jump;
  fire(next);
  return ahead;
}

/** Chains that have come to rest start afresh with the next action. */
function forgetRestingChains() {
  const live = new Map();
  for (const timer of shared.timers) {
    live.set(timer.chain.key, timer.chain);
    if (isEndlessAnimation(timer)) timer.chain.firings = MOST_SHORT_FIRINGS - FRAMES_AN_ACTION;
  }
  shared.chains = live;
}
