// Waiting until the page has nothing left to do.

const LONGEST_SETTLING = 5000;
const SLOW = 1000;
const QUIET_TURNS = 3;
// A page that never rests is taken as it is.
const MOST_TURNS = 600;

const turns = new MessageChannel();
/** @type {((value?: unknown) => void)[]} */
let waitingForTurn = [];
turns.port1.onmessage = () => {
  const waiting = waitingForTurn;
  waitingForTurn = [];
  for (const resume of waiting) resume();
};

/** Lets the page run the tasks that it has queued. */
function nextTurn() {
  return new Promise((resume) => {
    waitingForTurn[waitingForTurn.length] = resume;
    postToPort(turns.port2, null);
  });
}

/** Scroll, observer and transition events come with a frame. */
async function nextFrame() {
  await new Promise((resume) => {
    native.requestAnimationFrame(resume);
    native.setTimeout(resume, 100);
  });
  await nextTurn();
}

/**
 * Waits for what is pending, until the first wait runs out. Returns whether a request was given up.
 * @param {number} deadline
 */
async function awaitPending(deadline) {
  let first = deadline;
  for (const { until } of shared.pending) if (until < first) first = until;
  let alarm = 0;
  await new Promise((resume) => {
    shared.onIdle = () => resume(null);
    alarm = native.setTimeout(resume, first - native.now() + 1);
  });
  native.clearTimeout(alarm);
  let gaveUp = false;
  for (const wait of shared.pending) {
    if (wait.until > native.now()) continue;
    shared.pending.delete(wait);
    if (wait.path) (shared.endless.add(wait.path), shared.givenUp.push(wait.path));
    gaveUp ||= Boolean(wait.path) && !wait.path.startsWith(SILENT);
  }
  return gaveUp;
}

/** Whether something slow is pending, as against a page that is only busy. */
function isWaiting() {
  for (const { since } of shared.pending) if (native.now() - since > SLOW) return true;
  return false;
}

/** Ends the CSS animations under way. Returns whether the page wants to hear of it. */
function finishAnimations() {
  let awaited = false;
  for (const animation of document.getAnimations()) {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
    if (animation.playState !== "running" || effect?.getComputedTiming().endTime === Infinity) continue;
    if (animation.playbackRate) animation.finish();
    const listeners = effect?.target && shared.listeners.get(effect.target);
    awaited ||= Boolean(
      animation.onfinish || listeners?.has("transitionend") || listeners?.has("animationend"),
    );
  }
  return awaited;
}

/**
 * Runs the page until it is quiet, with the timers of the next `horizon` milliseconds.
 * Returns false when a request outlasted our patience.
 * @param {number} horizon
 */
async function settle(horizon) {
  const deadline = native.now() + LONGEST_SETTLING;
  if (document.readyState !== "complete") {
    const done = expect(3000);
    listen(document, "readystatechange", () => document.readyState === "complete" && done());
  }
  let complete = true;
  let frames = 3;
  for (let quiet = 0, turn = 0; quiet < QUIET_TURNS && turn < MOST_TURNS && native.now() < deadline; turn++) {
    const before = shared.activity;
    if (!shared.pending.size) await nextTurn();
    else if (await awaitPending(deadline)) complete = false;
    quiet = shared.activity === before && !shared.pending.size ? quiet + 1 : 0;
    if (quiet === 1) {
      const ahead = fireNextTimer(pageTime() + horizon);
      if (ahead !== null) [quiet, horizon] = [0, horizon - ahead];
    } else if (quiet === 2 && shared.changed && finishAnimations() && frames-- > 0) {
      await nextFrame();
      quiet = 0;
    }
  }
  return complete;
}
