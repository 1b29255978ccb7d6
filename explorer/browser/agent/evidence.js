// What a person would know about a control before using it. The guard decides by these facts.
// addon/hints/controls.py reads the same facts from a response's HTML, and both follow controls.toml.

const RULES = config.controls;
const ICON = [...RULES.icon_tags, ...RULES.icon_attributes.map((name) => `[${name}]`)].join();
const BUTTON_INPUT = "input:is([type=submit], [type=button], [type=reset], [type=image])";
const ANY_BUTTON = `a, button, [role=button], [role=menuitem], ${BUTTON_INPUT}`;
const SUBMITTER = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";
const CONFIRM_CALL = new RegExp(RULES.confirm_call, "s");
const CONFIRM_OPTION = new RegExp(RULES.confirm_option);

/** @param {Element} element @param {string} name */
function referencedText(element, name) {
  const root = /** @type {Document} */ (element.getRootNode());
  const ids = attribute(element, name).split(" ").filter(Boolean);
  return ids.map((id) => root.getElementById?.(id)?.textContent ?? "").join(" ");
}

/** The first few descendants, among which an icon would be. @param {Element} element */
function iconsOf(element) {
  // In a large form they belong to its headings and rows, and must not vouch for what it sends.
  if (
    !firstChildOf(element) ||
    (tagOf(element) === "form" && within(element, RULES.shown_field).length > 2)
  ) {
    return [];
  }
  return [...within(element, ICON)].slice(0, 4);
}

/** `labels` searches the whole document, which only a field with an id needs. @param {HTMLInputElement} field */
function labelsOf(field) {
  if (attribute(field, "id")) return [...(field.labels ?? [])];
  const around = /** @type {HTMLLabelElement | null} */ (closest(field, "label"));
  return around?.control === field ? [around] : [];
}

/** Each text that names the element, once. @param {Element} element */
function labelLines(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  const lines = [];
  if (is(element, BUTTON_INPUT)) lines.push(field.value);
  else if (is(element, FIELD)) {
    lines.push(...labelsOf(field).map((label) => spokenText(label, "select, textarea")));
  } else if (!is(element, "html, body, form")) {
    lines.push(
      within(element, "script, style").length ? spokenText(element, "script, style") : element.textContent,
    );
  }
  lines.push(referencedText(element, "aria-labelledby"));
  for (const part of [element, ...iconsOf(element)]) {
    for (const name of RULES.label_attributes) lines.push(attribute(part, name));
  }
  return [...new Set(lines.map((line) => tidy(line, 120)))].filter(Boolean);
}

/** @param {Element} element */
function labelOf(element) {
  return tidy(labelLines(element).join(" "), 120);
}

/** @param {string} reference */
function fileName(reference) {
  return reference.startsWith("data:") ? "" : reference.split(/[/#]/).at(-1);
}

/** The form that this button submits. @param {Element} element */
function submittedBy(element) {
  return is(element, SUBMITTER) ? formOf(element) : null;
}

/** @param {Element} element */
function marksOf(element) {
  const marks = [fileName(attribute(element, "src"))];
  for (const name of attributeNames(element)) {
    const value = attribute(element, name);
    if (RULES.mark_attributes.includes(name)) marks.push(value);
    else if (name.startsWith("data-") && value.length < 40) marks.push(`${name.slice(5)} ${value}`);
  }
  for (const icon of iconsOf(element)) {
    marks.push(fileName(attribute(icon, "src") || attribute(icon, "href") || attribute(icon, "xlink:href")));
    for (const name of ["class", ...RULES.icon_attributes]) marks.push(attribute(icon, name));
  }
  const form = submittedBy(element);
  if (form) marks.push(...RULES.mark_attributes.map((name) => attribute(form, name)));
  return tidy(marks.join(" "), 240);
}

/** Among the few elements before the box, or before the two around it, unless another form comes between. @param {Element} box */
function headingBefore(box) {
  for (const start of lineage(box).slice(0, 3)) {
    let sibling = previousSiblingOf(start);
    for (let left = 4; sibling && left; left--, sibling = previousSiblingOf(sibling)) {
      if (tagOf(sibling) === "form") return null;
      if (is(sibling, "h1, h2, h3, h4")) return sibling;
    }
  }
  return null;
}

/** What the dialog around a control asks, or else the heading of its form. @param {Element} element */
function contextOf(element) {
  const dialog = closest(element, DIALOG);
  // Its buttons are left out, so that "Cancel" is not judged by "Delete". With a form, only its heading counts.
  if (dialog && !within(dialog, RULES.shown_field).length) {
    return tidy(spokenText(dialog, "button, a, script, style"), 240);
  }
  const box = dialog ?? (elementKind(element) === "link" ? null : formOf(element));
  return box ? tidy((within(box, RULES.heading)[0] ?? headingBefore(box))?.textContent, 120) : "";
}

/** The first words of a box, without those in `silent` elements. @param {Element} box @param {string} silent */
function spokenText(box, silent) {
  const words = [];
  const texts = box.ownerDocument.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  while (words.length < 40 && texts.nextNode()) {
    const parent = texts.currentNode.parentElement;
    if (parent && !closest(parent, silent)) words.push(texts.currentNode.nodeValue);
  }
  return words.join(" ");
}

/** What its attributes say that it asks first. @param {Element | null} element @returns {string | null} */
function questionOf(element) {
  for (const name of element ? attributeNames(element) : []) {
    const value = attribute(/** @type {Element} */ (element), name);
    if (name.includes("confirm")) {
      const isOption =
        tagOf(/** @type {Element} */ (element)) === "form" && CONFIRM_OPTION.test(`${name}=${value}`);
      if (!isOption) return tidy(value, 200);
    }
    const isCode = name.startsWith("on") || (name === "href" && value.startsWith("javascript:"));
    const call = isCode && CONFIRM_CALL.exec(value);
    if (call) return tidy(call[2], 200);
  }
  return null;
}

/** @param {Element} element */
function elementKind(element) {
  const leads = is(element, "a, area") && !/^($|#(?![/!])|\s*javascript:)/i.test(attribute(element, "href"));
  if (leads || is(element, "[role=link]")) return "link";
  if (is(element, ANY_BUTTON)) return "button";
  return is(element, "input, select, textarea") ? "field" : "";
}

/** @param {Element} element */
function roleOf(element) {
  const role = RULES.roles.find(([, selector]) => closest(element, selector))?.[0] ?? "";
  return ["", "navigation"].includes(role) && is(element, RULES.opener) ? "opener" : role;
}

/** @param {Element} element @returns {Evidence} */
function evidenceOf(element) {
  const declaring = closest(element, "[lang]");
  return {
    label: labelLines(element).join("\n"),
    marks: marksOf(element),
    context: contextOf(element),
    confirm: questionOf(element) ?? questionOf(submittedBy(element)),
    toggle: is(element, RULES.toggle),
    element: elementKind(element),
    role: roleOf(element),
    language: declaring ? tidy(attribute(declaring, "lang"), 20) : "",
  };
}
