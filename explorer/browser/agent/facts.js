// What is known about each element: its uses, and what tells it from the others.

const STATE_CLASS =
  /active|select|current|open|show|focus|hover|expand|collaps|disabled|hidden|visible|checked|press|odd|even|first|last|loading|valid|touched|dirty|pristine|ripple|enter|leave|theme|dark|light|ltr|rtl|error|--text|sort|asc$|desc$|^(in|on|off|alternate)$/i;
const TAB = `:is(a, [role=tab]):not(${PLAIN_LINK})`;
const DECORATION = "span[class*=ripple i]:empty";
const STATE_ATTRIBUTE =
  /^(class|style|disabled|hidden|checked|selected|tabindex|target|open|value|aria-(?!label$|controls$).*|data-(state|focus|hover|active|highlighted|selected|headlessui|original|bs-original).*)$/;

/** @param {Element} element */
function shapeOf(element) {
  const classes = attribute(element, "class")
    .split(/\s+/)
    .filter((name) => !STATE_CLASS.test(name));
  const dialog = closest(element, DIALOG) ? contextOf(element).slice(0, 40) : "";
  return masked(`${lineage(element).slice(0, 4).map(tagOf)} ${[...new Set(classes)].sort()} ${dialog}`);
}

/** A drawn icon has no name, but its outline tells it from the others. @param {Element} element */
function outlineOf(element) {
  const path = firstChildOf(element) && within(element, "svg path")[0];
  return path ? digest(attribute(path, "d")) : "";
}

/** What may tell an element from others of its shape. @param {Element} element @param {string} label */
function featuresOf(element, label) {
  const icons = iconsOf(element).flatMap((icon) =>
    ["class", "src", "href"].flatMap((name) => attribute(icon, name).split(" ")),
  );
  const features = new Map([
    ["label", label],
    ["first word", masked(label.split(" ")[0])],
    ["icon", masked(icons.filter((name) => name && !STATE_CLASS.test(name)).join())],
  ]);
  const outline = label ? "" : outlineOf(element);
  if (outline) features.set("outline", outline);
  for (const name of attributeNames(element)) {
    const chosen = name === "value" && is(element, "button, [type=radio], [type=checkbox]");
    if (chosen || !STATE_ATTRIBUTE.test(name)) {
      features.set(name, masked(attribute(element, name).slice(0, 200)));
    }
  }
  return features;
}

/** @param {Element} element @param {Facts | null} parent @returns {Facts} */
function factsOf(element, parent) {
  const known = shared.facts.get(element);
  const above = parent && !isRoot(element) ? parent.below : NO_DELEGATION;
  if (known && !known.stale && known.above === above) return known;
  /** @type {Facts} */
  const facts = {
    stale: false,
    above,
    below: above,
    cursor: parent?.cursor ?? "",
    uses: [],
    plainLink: false,
    handled: false,
    shape: "",
    features: new Map(),
  };
  shared.facts.set(element, facts);
  if (INERT_TAGS.test(tagOf(element)) || (!firstChildOf(element) && is(element, DECORATION))) return facts;
  const { handlers, rules } = handlersOf(element);
  const below = delegationBelow(element, above, handlers, rules);
  facts.below = known && isSameDelegation(known.below, below) ? known.below : below;
  addDelegatedHandlers(element, above, handlers);
  facts.handled = handlers.size > 0 || (Boolean(above.asksTarget) && isNamed(element));
  if (above.types.size || handlers.size) facts.cursor = native.computedStyle(element).cursor;
  // The cursor is inherited, so it marks a control only where it begins.
  facts.uses = usesOf(element, handlers, above, facts.cursor === parent?.cursor ? "" : facts.cursor);
  if (!facts.uses.length) return facts;
  facts.plainLink =
    !handlers.size &&
    is(element, PLAIN_LINK) &&
    !attributeNames(element).some((name) => name.startsWith("data-"));
  const identity = identityOf(element, facts.plainLink);
  for (const use of facts.uses) {
    use.readsFields = /submit|FormData|serialize|\.value\b/i.test(use.source);
    use.previews = use.gesture === "click" && isPreviewTab(element, identity.features);
    if (!identity.sources.has(use.gesture)) identity.sources.set(use.gesture, digest(masked(use.source)));
    use.source = identity.sources.get(use.gesture) ?? "";
  }
  return Object.assign(facts, { shape: identity.shape, features: identity.features });
}

/** @param {Element} element @param {Map<string, string>} features */
function isPreviewTab(element, features) {
  return is(element, TAB) && [...features].some((pair) => /preview/i.test(`${pair}`));
}

/** @type {WeakMap<Element, {says: string, shape: string, features: Map<string, string>, sources: Map<Gesture, string>}>} */
const identities = new WeakMap();

/**
 * Using a control changes its classes, attributes and handlers. It is the same control while it says the same,
 * and its `onclick` has not been replaced.
 * @param {any} element @param {boolean} plainLink
 */
function identityOf(element, plainLink) {
  const label = plainLink ? "" : labelOf(element);
  // A field's wrapper says what was typed, and a column's heading how it is sorted.
  const says =
    (is(element, "th, :has(> input)") ? "" : label) + attribute(element, "href") + (element.onclick ?? "");
  let identity = identities.get(element);
  if (identity?.says !== says) {
    const features = plainLink ? new Map() : featuresOf(element, label);
    identity = { says, shape: shapeOf(element), features, sources: new Map() };
    identities.set(element, identity);
  }
  return identity;
}
