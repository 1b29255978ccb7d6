// Which fields a control sends, and what they ask for. explorer/forms chooses the values.

const COMBOBOX = "[role=combobox], [aria-haspopup=listbox]";
const PRESSABLE = "button, [role=button], input[type=button]";
const FIELD = `input:not([type=submit], [type=button], [type=reset], [type=image]), select, textarea, ${EDITOR}, ${COMBOBOX}`;
const TEXT_FIELD =
  "textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=button], [readonly])";
const COMPLAINT =
  "[role=alert], [aria-live=assertive], [class*=error i], [id*=error i], [class*=invalid i], .alert-danger, .text-danger, .err, #err";
const SAYS_FILES = /upload|attach|drop-?zone|\bfiles?\b/i;
const MOST_FIELDS = 300;

/** @type {(form: Element) => Iterable<Element>} */
const elementsOf = unbind(HTMLFormElement.prototype, "elements");
/** @type {WeakMap<Element, {value: string, checked: boolean}>} What a field held before we touched it. */
const untouched = new WeakMap();
/** @type {WeakMap<Element, string>} And what we left in it. */
const ours = new WeakMap();

/** @type {Element[]} Those of the last look. */
let dropZones = [];

/** A page that reuses its "new" form for "edit" has replaced our values with a record's. @param {any} field */
function asItCame(field) {
  const now = { value: contentOf(field), checked: Boolean(field.checked) };
  return (ours.get(field) === `${field.checked} ${now.value}` && untouched.get(field)) || now;
}

/** @param {Element} element @returns {Element | null} */
function formOf(element) {
  return tagOf(element) === "form"
    ? element
    : (/** @type {any} */ (element).form ?? closest(element, "form"));
}

/**
 * Finds the box of fields that an element belongs to: its form, or else the nearest small box that has some.
 * @param {Element[]} fields Every field of the page.
 */
function fieldBoxes(fields) {
  const boxes = new Set();
  for (const field of fields) {
    if (formOf(field) || is(field, "[type=hidden]")) continue;
    for (const box of lineage(field).slice(0, 9)) boxes.add(box);
  }
  /** @param {Element} element @returns {Element | null} */
  return (element) => {
    const form = formOf(element);
    if (form || !boxes.size) return form;
    const line = lineage(element).slice(0, 6);
    if (is(element, FIELD)) {
      return line.find((box) => within(box, PRESSABLE).length) ?? element;
    }
    const box = line.find((candidate) => boxes.has(candidate));
    // A toolbar's buttons have nothing to do with the search field beside them.
    const toolbar =
      box && !closest(box, DIALOG) && within(box, PRESSABLE).length > 2 + within(box, TEXT_FIELD).length * 2;
    return box && !toolbar ? box : null;
  };
}

/** @param {Element} box */
function fieldsIn(box) {
  const isForm = tagOf(box) === "form";
  const inside = findDeep(box, FIELD).filter((field) => isForm || field === box || !formOf(field));
  const listed = isForm ? [...elementsOf(box)].filter((field) => is(field, FIELD)) : [];
  const uploads = inside.some((field) => is(field, "[type=file]")) ? [] : uploadersIn(box);
  return [...new Set([...inside, ...listed, ...uploads])]
    .filter((field) => !is(field, ":disabled") && !closest(parentOf(field) ?? field, COMBOBOX))
    .slice(0, MOST_FIELDS);
}

/** What stands in for a file field: the inputs that the box's buttons have opened, or else a drop zone. @param {Element} box */
function uploadersIn(box) {
  const opened = [...shared.pickers].filter(([, opener]) => opener && box.contains(opener));
  // A button may make a new input each time.
  const latest = new Map(opened.map(([picker, opener]) => [opener, picker]));
  return latest.size ? [...latest.values()] : dropZones.filter((zone) => box.contains(zone)).slice(-1);
}

/** A list that is sorted by dragging takes drops too. @param {Element} element @param {Use[]} uses */
function isDropZone(element, uses) {
  return (
    uses.some(({ gesture }) => gesture === "drop") &&
    !is(element, "html, body, form") &&
    !within(element, FIELD).length &&
    SAYS_FILES.test(`${marksOf(element)} ${labelOf(element)}`)
  );
}

/** A blank field that neither the mouse nor the keyboard can reach: only a robot would fill it. @param {any} field */
function isDecoy(field) {
  if (!is(field, ":is(input, textarea)[tabindex='-1']:not([type=file], [type=radio], :checked)")) {
    return false;
  }
  const form = formOf(field);
  const gone = native.computedStyle(field).display === "none" || (form && isShown(form) && !isShown(field));
  return Boolean(gone) && (field.type === "checkbox" || !field.value);
}

/** @param {any} field @returns {string} */
function kindOf(field) {
  const tag = tagOf(field);
  if (drawnEditorOf(field)) return "editor";
  if (dropZones.includes(field)) return "file";
  if (tag === "select" || tag === "textarea") return tag;
  if (is(field, COMBOBOX) && !is(field, EDITOR)) return "combobox";
  return tag === "input" ? field.type : "editor";
}

/** @param {any} field @returns {string} */
function contentOf(field) {
  return String(kindOf(field) === "editor" ? editorText(field) : (field.value ?? ""))
    .slice(0, 2000)
    .toWellFormed();
}

/** @param {Element} field */
function isOutOfSight(field) {
  if (drawnEditorOf(field)) return false;
  if (!checkVisibility(field, { visibilityProperty: true, opacityProperty: true })) return true;
  const box = boxOf(field);
  const view = windowOf(field);
  return (
    box.right + view.scrollX < 0 || box.bottom + view.scrollY < -500 || (box.width <= 1 && box.height <= 1)
  );
}

/** The label, or the words just before a field that has none. @param {Element} field */
function captionOf(field) {
  const label = labelOf(field);
  if (label) return label;
  for (const part of lineage(field).slice(0, 3)) {
    let before = part.previousSibling;
    while (before && !before.textContent?.trim()) before = before.previousSibling;
    if (before) return before.nodeName === "SELECT" ? "" : tidy(before.textContent, 60);
  }
  return "";
}

/** @param {Element} message */
function isComplaint(message) {
  return (
    isShown(message) &&
    !is(message, FIELD) &&
    !within(message, FIELD).length &&
    Boolean(message.textContent?.trim())
  );
}

/** It stops at the second, since a large form asks this for each of its fields. @param {Element} box */
function hasSeveralFields(box) {
  const elements = box.ownerDocument.createTreeWalker(box, NodeFilter.SHOW_ELEMENT);
  let count = 0;
  while (count < 2 && elements.nextNode()) {
    count += Number(is(/** @type {Element} */ (elements.currentNode), FIELD));
  }
  return count > 1;
}

/** @param {any} field */
function complaintAbout(field) {
  if (untouched.has(field) && field.value && field.validationMessage) {
    return tidy(`${field.validationMessage} ${field.title}`, 300);
  }
  if (is(field, "[aria-invalid=true]")) {
    const described = referencedText(field, "aria-errormessage") + referencedText(field, "aria-describedby");
    if (described.trim()) return tidy(described, 300);
  }
  for (const box of lineage(field).slice(1, 4)) {
    if (hasSeveralFields(box)) break;
    const message = [...within(box, COMPLAINT)].find(isComplaint);
    if (message) return tidy(message.textContent, 300);
  }
  return "";
}

/** Fields as addon.protocol.page_model.Field has them. @param {any[]} fields */
function describeFields(fields) {
  const someShown = fields.some((field) => !isOutOfSight(field));
  return fields.map((field) => {
    const kind = kindOf(field);
    const { value, checked } = asItCame(field);
    /** @param {string} name */
    const text = (name) => attribute(field, name).toWellFormed();
    if (kind === "hidden") return { kind, name: text("name"), value };
    if (isDecoy(field)) return { kind, name: text("name"), value, readonly: true, invisible: true };
    // These are often hidden behind a styled stand-in.
    const styled =
      ["checkbox", "radio", "file", "select"].includes(kind) && isShown(parentOf(field) ?? field);
    return {
      kind,
      value,
      checked,
      ...Object.fromEntries(config.fieldAttributes.map((name) => [name, text(name)])),
      label: captionOf(field),
      options:
        kind !== "select"
          ? []
          : [...field.options]
              .filter((option) => !option.disabled)
              .slice(0, 100)
              .map((option) => ({
                value: option.value,
                label: tidy(option.text, 60),
                selected: option.defaultSelected,
              })),
      required: is(field, "[required], [aria-required=true]"),
      readonly: Boolean(field.readOnly) && kind !== "combobox",
      invisible: someShown && !styled && isOutOfSight(field),
      multiple: Boolean(field.multiple),
      minlength: Math.max(field.minLength ?? 0, 0),
      maxlength: Math.max(field.maxLength ?? 0, 0),
      complaint: complaintAbout(field),
    };
  });
}

/**
 * The positions of the selects and radio buttons that come just before this submit button, and so are its own.
 * @param {Element} button @param {Element[]} fields
 */
function governedBy(button, fields) {
  const form = formOf(button);
  const parts = form ? [...elementsOf(form)] : [];
  const isButton = (/** @type {Element} */ part) => is(part, SUBMITTER) && (part === button || isShown(part));
  const end = parts.includes(button) ? parts.indexOf(button) : parts.length;
  const start = parts.findLastIndex((part, position) => position < end && isButton(part));
  const own = new Set(parts.slice(start + 1, parts.slice(end + 1).some(isButton) ? end : undefined));
  return fields.flatMap((field, position) =>
    own.has(field) && is(field, "select, [type=radio]") ? position : [],
  );
}

/** What tells this form from the others, and one step of a wizard from the next. @param {Element} box */
function signatureOf(box) {
  const names = fieldsIn(box).map((field) => {
    const name = masked(
      attribute(field, "name") || attribute(field, "placeholder") || attribute(field, "id"),
    );
    if (shared.pickers.has(field) && !box.contains(field)) return "chosen file";
    if (!is(field, "[type=hidden]")) return isShown(field) ? name : "";
    return isSelector(contentOf(field)) ? `${name}=${contentOf(field)}` : "";
  });
  const posts = tagOf(box) === "form" && is(box, "[action], [method]");
  const action = posts ? URL.parse(attribute(box, "action"), box.baseURI) : null;
  const choices = [...(action?.searchParams ?? [])].filter(([, value]) => isSelector(value));
  return masked(action?.pathname ?? "") + [...choices, ...new Set(names.filter(Boolean))].join();
}

/** Whether a value may choose a function, as ids, filters and tokens do not. @param {string} value */
function isSelector(value) {
  return /^\/?[a-z][a-z_./-]{1,40}$/i.test(value) && !/^(true|false|asc|desc|on|off|all)$/i.test(value);
}
