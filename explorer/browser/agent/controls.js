// The page's controls, in groups of those that do the same thing.

// A feature with more values than this is data, such as the names in a table; with fewer it tells tabs apart.
const MOST_VARIETIES = 12;
const MOST_ELEMENTS = 60000;
// Beyond those, only what is plainly a control is looked at.
const MOST_LATE_CONTROLS = 5000;
const SITE_NAV = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo]";
const MARKER = /gillnet[a-z]{4}/i;
const SUGGESTS = "[aria-autocomplete], [type=search], [class*=autocomplete i], [class*=typeahead i]";
// A selector that is put together for each element costs more than matching it.
const NEVER_SENDS = `${FIELD}, summary, [role=tab], [role=option], [aria-haspopup], ${PLAIN_LINK}`;
const LIKE_A_BUTTON = `${BUTTON}, [role=button], [class*=btn], [class*=button], [class*=submit]`;
const NO_PART_OF_FORM = `${BUTTON}, a, tr, [type=file]`;
const OBVIOUS = `${BUTTON}, ${WIDGET}, a, select, tr, form, [class*=btn]`;

/** @type {Map<string, Group>} */
let groups = new Map();
/** @type {Map<string, string>} The state of each group as the explorer last heard of it. */
let reported = new Map();
let shownBefore = new WeakSet();
/** @type {Map<string, {features: Map<string, string>[], groups: Map<string, Group>}>} By family, from the last look. */
let splits = new Map();
let reportedRoute = "";
let pane = "";
let showsMarker = false;
let boxOfFields = fieldBoxes([]);

/** @param {Element} element @param {Use} use */
function sendsFields(element, { gesture, readsFields, previews }) {
  if (gesture === "submit" || gesture === "enter" || previews) return true;
  if (gesture !== "click" || is(element, NEVER_SENDS)) {
    return false;
  }
  return Boolean(readsFields) || is(element, LIKE_A_BUTTON);
}

/** Filling in a whole form covers its fields, and the wrappers that pass a click on to them. @param {Element} element @param {Use} use */
function isPartOfForm(element, { gesture, variants }) {
  if (gesture === "type" && (variants || is(element, SUGGESTS))) return false;
  if (gesture === "select" || is(element, NO_PART_OF_FORM)) return false;
  if (!is(element, FIELD)) {
    return gesture === "click" && (tagOf(element) === "label" || within(element, TEXT_FIELD).length > 0);
  }
  const box = boxOfFields(element);
  if (gesture === "click" && is(element, TEXT_FIELD) && kindOf(element) !== "combobox") return true;
  return box !== null && within(box, TEXT_FIELD).length > 1;
}

/** @param {Element} element @param {Gesture} gesture */
function submitsForm(element, gesture) {
  return gesture === "submit" || (gesture === "click" && is(element, SUBMITTER) && Boolean(formOf(element)));
}

/** A frame with a URL is also crawled as a page. @param {Document} page */
function hasOwnTask(page) {
  return (
    page !== document &&
    Boolean(page.defaultView?.frameElement?.getAttribute("src")) &&
    page.URL.startsWith("http")
  );
}

/** Countries and products are data, and a few of them will do. @param {Element} select @param {string[]} options */
function isLongList(select, options) {
  return options.length > 30 || is(select, "[multiple]");
}

/** What is held in every other row may be sent for a record that the crawl created. @param {Element} element */
function isInOurRow(element) {
  if (!showsMarker) return false;
  const row = closest(element, "tr, li, [role=row]") ?? element.parentElement;
  return row !== null && row.childElementCount < 30 && MARKER.test(row.textContent ?? "");
}

/** Splits elements of one shape by the features that have few values. @param {string} family @param {Use} use @param {Element[]} elements */
function splitFamily(family, use, elements) {
  /** @param {Element} element */
  const features = (element) => shared.facts.get(element)?.features ?? new Map();
  /** @type {Map<string, Set<string>>} */
  const values = new Map();
  for (const element of elements) {
    for (const [name, value] of features(element)) {
      values.set(name, (values.get(name) ?? new Set()).add(value));
    }
  }
  // "Order 41" is the control that was "Order 42" on the last page, unless both are here.
  const numbered =
    new Set([...(values.get("label") ?? [])].map(masked)).size < (values.get("label")?.size ?? 0);
  /** @type {Map<string, Element[]>} */
  const split = new Map();
  for (const element of elements) {
    const telling = [...features(element)].map(([name, value]) =>
      (values.get(name)?.size ?? 0) <= MOST_VARIETIES ? name + (numbered ? value : masked(value)) : name,
    );
    append(split, telling.join() + (elements.length > 1 && isInOurRow(element) ? "ours" : ""), element);
  }
  const familyKey = digest(use.gesture === "click" ? family : use.gesture + use.source);
  /** @type {Map<string, Group>} */
  const found = new Map();
  for (const [variety, members] of split) {
    const labels = new Set(members.map((member) => masked(features(member).get("label") ?? "")));
    const inRows = Boolean(closest(members[0], "tr")) || Boolean(shared.facts.get(members[0])?.plainLink);
    const nameless = labels.has("") && members.length <= MOST_VARIETIES;
    let patience = 2;
    if (use.variants && use.gesture !== "dispatch") {
      patience = isLongList(members[0], use.variants) ? 3 : use.variants.length;
    } else if (!inRows && (nameless || labels.size > 1)) patience = MOST_VARIETIES;
    found.set(digest(family + variety), {
      use,
      elements: members,
      patience,
      familyKey,
      record: inRows && split.size === elements.length && split.size > 2,
    });
  }
  return found;
}

/** What an observer waits for, and only scrolling can show. */
function awaitedBelow() {
  for (const element of shared.awaitedInView) if (!element.isConnected) shared.awaitedInView.delete(element);
  return [...shared.awaitedInView].filter(
    (element) => boxOf(element).top >= innerHeight || isInScrollingBox(element),
  );
}

/** @param {Element} element */
function isInScrollingBox(element) {
  const top = boxOf(element).top;
  return lineage(element).some(
    (box) => !isRoot(box) && box.scrollHeight > box.clientHeight + 1 && top >= boxOf(box).bottom,
  );
}

/** Scrolling and leaving belong to the page as a whole. @param {Element} root */
function addPageGroups(root) {
  const own = byGesture(handlersOf(root).handlers);
  for (const [gesture, source] of document.body ? byGesture(handlersOf(document.body).handlers) : []) {
    own.set(gesture, (own.get(gesture) ?? "") + source);
  }
  const slowTimers = [...shared.timers].filter((timer) => timer.delay > SHORT_TIMER && !timer.chain.firings);
  /** @type {[Gesture, string][]} */
  const sources = [
    ["scroll", (own.get("scroll") ?? "") + [...new Set(awaitedBelow().map(shapeOf))]],
    ["leave", (own.get("leave") ?? "") + [...new Set(slowTimers.map((timer) => timer.chain.key))]],
  ];
  for (const [gesture, source] of sources) {
    if (source) {
      groups.set(digest(gesture + masked(source)), {
        use: { gesture, source },
        elements: [root],
        patience: 2,
        familyKey: gesture,
        record: false,
      });
    }
  }
}

/** Tabs with no panels of their own change what all the page's controls act on. */
function selectedPane() {
  if (document.querySelector("[role=tabpanel]")) return "";
  const tabs = document.querySelectorAll("[role=tab][aria-selected=true]:not([aria-controls], [href])");
  return [...tabs]
    .filter((tab) => !closest(tab, DIALOG))
    .map(labelOf)
    .map(masked)
    .join();
}

/** Looks at every element. Returns those that may hold a URL. */
function regroup() {
  /** @type {Element[]} */
  const usable = [];
  /** @type {Element[]} */
  const fields = [];
  /** @type {Element[]} */
  const linking = [];
  let budget = MOST_ELEMENTS;
  let lateControls = MOST_LATE_CONTROLS;
  dropZones = [];
  /** @param {Element} element @param {Facts | null} parent */
  const visit = (element, parent) => {
    if (--budget < 0) {
      shared.limits.add("elements");
      const isControl = shared.listeners.has(element) || is(element, `${BUTTON}, ${FIELD}, form, [onclick]`);
      if (!isControl || --lateControls < 0) return parent;
    }
    const facts = factsOf(element, parent);
    const tag = tagOf(element);
    if (facts.uses.length) usable.push(element);
    if (facts.uses.length && isDropZone(element, facts.uses)) dropZones.push(element);
    if (LINK_ROLE[tag]) linking.push(element);
    else if (
      tag === "input" ||
      tag === "select" ||
      tag === "textarea" ||
      (facts.uses.length && is(element, FIELD))
    ) {
      fields.push(element);
    }
    return facts;
  };
  const root = document.documentElement;
  for (const start of [root, ...[...shared.pickers.keys()].filter((picker) => !picker.isConnected)]) {
    if (start) walk(start, null, visit);
  }

  boxOfFields = fieldBoxes([...fields, ...dropZones]);
  const signatures = new Map();
  pane = selectedPane();
  showsMarker = [...new Set(usable.map((element) => rootNodeOf(element)))].some((tree) =>
    MARKER.test((tree.documentElement ?? tree).textContent ?? ""),
  );
  /** @type {Map<string, {use: Use, elements: Element[]}>} */
  const families = new Map();
  // The layers in which an editor draws its text all listen to the mouse, only to place the caret.
  const drawn = fields.flatMap((field) => drawnEditorOf(field) ?? []);
  for (const element of usable) {
    if (drawn.some((box) => box.contains(element)) && !is(element, `${FIELD}, ${BUTTON}, ${WIDGET}, a`)) {
      continue;
    }
    const facts = /** @type {Facts} */ (shared.facts.get(element));
    const place = pane && !closest(element, `${SITE_NAV}, [role=tablist]`) ? pane : "";
    for (const use of facts.uses) {
      const box = sendsFields(element, use) ? boxOfFields(element) : null;
      if (box && !signatures.has(box)) signatures.set(box, digest(signatureOf(box)));
      const family = `${use.gesture} ${use.source} ${facts.shape}${place} ${signatures.get(box) ?? ""} ${use.variants?.length ?? ""}`;
      const members = families.get(family) ?? { use, elements: [] };
      families.set(family, members);
      members.elements.push(element);
    }
  }
  groups = new Map();
  const earlier = splits;
  splits = new Map();
  for (const [family, { use, elements }] of families) {
    const features = elements.map((element) => shared.facts.get(element)?.features ?? new Map());
    let split = earlier.get(family);
    if (
      split?.features.length !== features.length ||
      split.features.some((own, index) => own !== features[index]) ||
      use.variants
    ) {
      split = { features, groups: splitFamily(family, use, elements) };
    }
    splits.set(family, split);
    for (const [key, group] of split.groups) groups.set(key, group);
  }
  if (root) addPageGroups(root);
  return linking;
}

/** @param {Element} element @param {Use} use */
function isReady(element, use) {
  if (isRoot(element) || shared.pickers.has(element)) return true;
  // Its label, or a styled stand-in, is what people press.
  if (is(element, "input[type=file]") && labelsOf(/** @type {any} */ (element)).some(isShown)) return true;
  // Filling in the form is what enables its button.
  return (
    isShown(element) && (!isDisabled(element) || (sendsFields(element, use) && Boolean(boxOfFields(element))))
  );
}

/** @param {Element} element @param {Use} use @param {boolean} siteNav */
function isLowSignal(element, use, siteNav) {
  if (use.lowSignal || shared.facts.get(element)?.plainLink || hasOwnTask(element.ownerDocument)) return true;
  if (use.gesture === "submit") return !fieldsIn(element).some(isShown);
  // The links of a menu are followed anyway, whether or not it is opened.
  if (siteNav && (use.gesture === "click" ? is(element, PLAIN_LINK) : within(element, PLAIN_LINK).length)) {
    return true;
  }
  return isPartOfForm(element, use) || (use.gesture === "focus" && firstChildOf(element) !== null);
}

/** Whether the control last used has revealed another like it. A page that is drawn afresh has not. @param {string} key @param {Element[]} ready */
function hasGrown(key, ready) {
  if (chosen?.key !== key || chosen.use.gesture !== "click" || !chosen.element.isConnected) return false;
  const { peers } = chosen;
  chosen.peers = new Set(ready);
  return ready.some((element) => !peers.has(element));
}

/** What makes a request likelier or less likely than from others of its type. @param {Element} element */
function standingOf(element) {
  if (elementKind(element) === "link") return "link";
  if (is(element, "[aria-expanded=true]")) return "expanded";
  return formOf(element) ? "in form" : "";
}

/** The groups that are new to the explorer or have changed, and those that are gone. */
function controlChanges() {
  // In another view of a single-page application, the same button may do something else.
  const route = masked(location.pathname + location.hash.split("?")[0]) + pane;
  const moved = route !== reportedRoute;
  const states = new Map();
  const controls = [];
  const shownNow = new WeakSet();
  for (const [key, { use, elements, patience, familyKey, record }] of groups) {
    const ready = elements.filter((element) => isReady(element, use));
    const first = ready[0] ?? elements[0];
    const state = ready.length ? "ready" : "hidden";
    states.set(key, state);
    if (ready.length) shownNow.add(first);
    const siteNav = Boolean(closest(first, SITE_NAV));
    const grew = hasGrown(key, ready);
    if (reported.get(key) === state && (siteNav || !moved) && !grew) continue;
    controls.push({
      key,
      // Stored tasks fix the names of these three fields.
      kin: familyKey,
      faint: isLowSignal(first, use, siteNav),
      chrome: siteNav,
      record,
      grew,
      outline: shared.facts.get(first)?.features.get("outline") ?? "",
      gesture: use.gesture,
      count: use.variants?.length ?? (ready.length || 1),
      patience,
      hidden: !ready.length,
      again: shownBefore.has(first) && sendsFields(first, use) && !moved,
      plain: !is(first, OBVIOUS) || is(first, "[role=option]"),
      standing: standingOf(first),
      submits: submitsForm(first, use.gesture),
      words: { label: labelLines(first).join("\n"), marks: marksOf(first), role: roleOf(first) },
    });
  }
  shownBefore = shownNow;
  const gone = [...reported.keys()].filter((key) => !states.has(key));
  [reported, reportedRoute] = [states, route];
  return { controls, gone };
}
