// What the explorer calls. explorer/tasks/agent_reports.py has the same messages as Python types.

// How far ahead timers are run. A debounce is shorter than the life of a toast, whose buttons may be wanted.
const HORIZONS = { short: SHORT_TIMER, debounces: 1500, all: 60000 };
const MODAL = "dialog[open], [role$=dialog], [aria-modal=true]";
const loadedUrl = location.href;
const documentId = digest(`${Math.random()}`);
/** @type {{key: string, use: Use, element: Element, variant: string, fields: Element[], peers: Set<Element>} | null} */
let chosen = null;

/** @param {boolean} complete */
function look(complete) {
  const changes = shared.changed
    ? {
        links: newLinks(regroup()),
        ...controlChanges(),
        text: digest(document.body?.textContent?.slice(-20000) ?? ""),
        vacancy: vacancy(),
      }
    : {};
  const view = {
    document: documentId,
    url: location.href,
    routed: location.href !== loadedUrl,
    complete,
    waiting: isWaiting(),
    failed: scriptFailed,
    limits: [...shared.limits],
    changed: shared.changed,
    leaving: shared.leaving,
    question: shared.question,
    alerts: shared.alerts,
    navigations: shared.navigations,
    timers: dueTimers(pageTime() + HORIZONS.all).length > 0,
    endless: shared.givenUp.splice(0),
    ...changes,
  };
  Object.assign(shared, { changed: false, leaving: false, question: null, alerts: [], navigations: [] });
  shared.limits.clear();
  return view;
}

/** The chosen element, or the one that the page has rendered in its place. */
function chosenElement() {
  if (!chosen) throw new Error("no control is chosen");
  if (!chosen.element.isConnected) chosen.element = groups.get(chosen.key)?.elements[0] ?? chosen.element;
  return /** @type {HTMLElement} */ (chosen.element);
}

function describeChosen() {
  if (!chosen) return null;
  const { use, variant } = chosen;
  const element = chosenElement();
  const box = sendsFields(element, use) ? boxOfFields(element) : null;
  chosen.fields = box ? fieldsIn(box) : use.gesture === "type" || use.gesture === "select" ? [element] : [];
  const words = evidenceOf(element);
  if (use.gesture === "select") {
    const option = [.../** @type {HTMLSelectElement} */ (element).options].find(
      ({ value }) => value === variant,
    );
    words.label = `${tidy(option?.text, 120)}\n${words.label}`.trim();
  }
  return {
    words,
    fields: describeFields(chosen.fields),
    governed: governedBy(element, chosen.fields),
    invalid: Boolean(box && is(box, "form:invalid:not([novalidate])")),
  };
}

/** @param {typeof shared.action} action */
function begin(action) {
  shared.action = action;
  shared.epoch++;
  routeBefore = currentRoute();
  shared.asked.clear();
  shared.blockSubmit = false;
  forgetRestingChains();
}

const agent = {
  shared,
  retire,
  follow,

  /** Waits for the page and reports what has changed. @param {{timers: keyof typeof HORIZONS, endless: string[], patience: number, slowness: number, action: typeof shared.action}} options */
  async observe({ timers, endless, patience, slowness, action }) {
    for (const wait of shared.pending) {
      if (wait.path && wait.until - wait.since >= shared.patience) wait.until += patience - shared.patience;
    }
    Object.assign(shared, { action, patience, slowness });
    shared.endless = new Set([...endless, ...shared.givenUp]);
    for (const wait of shared.pending) if (shared.endless.has(wait.path)) shared.pending.delete(wait);
    finishInput();
    const answered = await leaveField();
    const complete = (await settle(HORIZONS[timers])) && answered;
    return pristine(() => look(complete));
  },

  /** Picks a member of a group, and touches nothing. @param {string} key @param {number} index */
  choose: (key, index) =>
    pristine(() => {
      const group = groups.get(key);
      const present =
        group?.elements.filter((element) => element.isConnected || shared.pickers.has(element)) ?? [];
      if (!group || !present.length) return null;
      const { use } = group;
      const ready = present.filter((element) => isReady(element, use));
      const members = ready.length ? ready : present;
      const variant = use.variants?.[index % use.variants.length] ?? "";
      const element = members[use.variants ? 0 : index % members.length];
      chosen = { key, use, element, variant, fields: [], peers: new Set(ready) };
      return describeChosen();
    }),

  /** The chosen control again, now that its fields may have changed. */
  review: () => pristine(describeChosen),

  /**
   * Fills the fields from `start` on. It stops at an editor, which takes only real input.
   * @param {typeof shared.action} action @param {FieldValue[]} values @param {number} start
   */
  async fill(action, values, start) {
    if (!start) begin(action);
    else await leaveField();
    shared.blockSubmit = true;
    let changed = false;
    for (const [index, field] of [...(chosen?.fields ?? []).entries()].slice(start)) {
      const value = values[index] ?? null;
      if (value && kindOf(field) === "editor" && !holds(field, value)) {
        await enterEditor(field);
        if (is(field, ":focus")) {
          return ((lingering = /** @type {any} */ (field)), { changed, editor: index });
        }
      }
      if (await setField(field, value)) changed = true;
    }
    return { changed, editor: null };
  },

  /** Goes back to an earlier view of a single-page application. @param {typeof shared.action} action @param {string} url */
  async returnTo(action, url) {
    const entry = navigation.entries().findLast((known) => known.sameDocument && known.url === url);
    if (!entry) return false;
    begin(action);
    const refused = new Promise((resume) => native.setTimeout(resume, 1000));
    return Boolean(await Promise.race([navigation.traverseTo(entry.key).committed, refused]));
  },

  /** Asks the page's own router for another view, as the Back button would. @param {typeof shared.action} action @param {string} url */
  routeTo(action, url) {
    const heard = shared.listeners.get(window);
    const hasRouter = heard?.has("popstate") || heard?.has("hashchange") || onpopstate || onhashchange;
    const covered = [...document.querySelectorAll(MODAL)].some(isShown);
    if (!hasRouter || covered || URL.parse(url)?.origin !== location.origin) return false;
    begin(action);
    const oldURL = location.href;
    history.pushState(null, "", url);
    dispatch(window, new PopStateEvent("popstate"));
    if (location.hash) dispatch(window, new HashChangeEvent("hashchange", { oldURL, newURL: url }));
    return true;
  },

  /** @param {typeof shared.action} action @param {FieldValue} value @param {boolean} insist Skip the browser's validation. */
  start(action, value, insist) {
    begin(action);
    const element = chosenElement();
    const { use, variant } = /** @type {NonNullable<typeof chosen>} */ (chosen);
    const form = formOf(element);
    // Enter would press the form's first button, whatever that says.
    shared.blockSubmit = use.gesture === "enter" && Boolean(form && within(form, SUBMITTER).length);
    if (insist) form?.setAttribute("novalidate", "");
    if (insist || !sendsFields(element, use) || !boxOfFields(element)) {
      element.removeAttribute("disabled");
    }
    return perform(element, use.gesture, variant, value);
  },

  /** @param {"dom" | "text"} what */
  read: (what) =>
    (
      (what === "dom"
        ? document.documentElement?.outerHTML
        : (document.body?.innerText ?? document.documentElement?.textContent)) ?? ""
    ).toWellFormed(),
};

native.define(window, config.name, { value: agent });
