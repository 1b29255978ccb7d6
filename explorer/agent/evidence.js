// What a person would know about a control before using it. The guard decides by these words.

const HEADING = "legend, h1, h2, h3, h4, h5, h6, [role=heading]";
const SHOWN_FIELD = "input:not([type=hidden]), select, textarea";

/** @param {Element} element @param {string} name */
function referencedText(element, name) {
  const root = /** @type {Document} */ (element.getRootNode());
  const ids = attribute(element, name).split(" ").filter(Boolean);
  return ids.map((id) => root.getElementById?.(id)?.textContent ?? "").join(" ");
}

/** The first few descendants, among which an icon would be. @param {Element} element */
function iconsOf(element) {
  // In a large form they belong to its headings and rows, and must not vouch for what it sends.
  if (!firstChildOf(element) || (tagOf(element) === "form" && within(element, SHOWN_FIELD).length > 2)) {
    return [];
  }
  return [...within(element, "i, span, svg, use, img, [icon], [data-icon]")].slice(0, 4);
}

/** `labels` searches the whole document, which only a field with an id needs. @param {HTMLInputElement} field */
function labelsOf(field) {
  if (attribute(field, "id")) return [...(field.labels ?? [])];
  const around = /** @type {HTMLLabelElement | null} */ (closest(field, "label"));
  return around?.control === field ? [around] : [];
}

/** @param {Element} element */
function labelOf(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  const words = [];
  if (is(element, "input:is([type=submit], [type=button], [type=reset], [type=image])")) {
    words.push(field.value);
  } else if (is(element, FIELD)) words.push(...labelsOf(field).map(ownText));
  else if (!is(element, "html, body, form")) {
    words.push(
      within(element, "script, style").length ? spokenText(element, "script, style") : element.textContent,
    );
  }
  words.push(referencedText(element, "aria-labelledby"));
  for (const part of [element, ...iconsOf(element)]) {
    words.push(attribute(part, "aria-label"), attribute(part, "title"), attribute(part, "alt"));
  }
  return tidy([...new Set(words.map((word) => tidy(word, 80)))].join(" "), 120);
}

/** A label's words without those of the select inside it. @param {Element} label */
function ownText(label) {
  return [...label.childNodes]
    .map((node) => (/^(SELECT|TEXTAREA)$/.test(node.nodeName) ? "" : node.textContent))
    .join(" ");
}

/** @param {Element} element */
function marksOf(element) {
  const marks = [];
  for (const name of attributeNames(element)) {
    const value = attribute(element, name);
    if (name === "id" || name === "name" || name === "class") marks.push(value);
    else if (name.startsWith("data-") && value.length < 40) marks.push(`${name.slice(5)} ${value}`);
  }
  for (const icon of iconsOf(element)) {
    const picture = attribute(icon, "src") || attribute(icon, "href") || attribute(icon, "xlink:href");
    if (!picture.startsWith("data:")) marks.push(picture.split(/[/#]/).at(-1));
    marks.push(
      attribute(icon, "class"),
      attribute(icon, "icon"),
      attribute(icon, "data-icon"),
      attribute(icon, "data-testid"),
    );
  }
  return tidy(marks.join(" "), 240);
}

/** What the dialog around a control asks, or else the heading of its form. @param {Element} element */
function contextOf(element) {
  const dialog = closest(element, DIALOG);
  const form = closest(element, "form");
  // Its buttons are left out, so that "Cancel" is not judged by "Delete". With a form, only its heading counts.
  if (dialog && !within(dialog, FIELD).length) {
    return tidy(spokenText(dialog, "button, a, script, style"), 240);
  }
  const box = dialog ?? form;
  if (!box) return "";
  const before = box.previousElementSibling;
  const heading = within(box, HEADING)[0] ?? (before && is(before, HEADING) ? before : null);
  return tidy(heading?.textContent, 120);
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

/** @param {Element} element @returns {Evidence} */
function evidenceOf(element) {
  const asks = attributeNames(element).find((name) => name.includes("confirm"));
  return {
    label: labelOf(element),
    marks: marksOf(element),
    context: contextOf(element),
    confirm: asks ? tidy(attribute(element, asks), 200) : null,
    toggle: is(
      element,
      "[type=checkbox], [type=radio], [role=switch], [role=checkbox], [aria-pressed], [aria-checked]",
    ),
  };
}
