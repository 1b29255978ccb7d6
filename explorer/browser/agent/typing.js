// Putting values into fields, in the way that frameworks and input masks notice.

const TYPED_KINDS = new Set([
  "text",
  "search",
  "email",
  "url",
  "tel",
  "password",
  "textarea",
  "editor",
  "combobox",
]);

// Stands for a word that the page shows: a search for the run's marker finds nothing to open.
const SHOWN_WORD = "shown word";

/** @type {WeakMap<Element, string>} The name of the file that each drop zone was given. */
const dropped = new WeakMap();

/** The start of a word from the page's records. */
function shownWord() {
  const parts = [...document.querySelectorAll("td, li, article, h1, h2, h3")].slice(0, 500);
  const texts = parts.filter((part) => !closest(part, SITE_NAV) && isShown(part));
  return /[a-z]{3}/i.exec(texts.map((part) => tidy(part.textContent, 40)).join(" "))?.[0] ?? "est";
}

/** @param {any} field */
function rememberUntouched(field) {
  untouched.set(field, asItCame(field));
}

/** @param {any} field */
function rememberOurs(field) {
  ours.set(field, `${field.checked} ${contentOf(field)}`);
}

/** @param {Element} field @param {string[]} types */
function announce(field, ...types) {
  for (const type of types) {
    const options = { bubbles: true, composed: true };
    dispatch(
      field,
      type.startsWith("key")
        ? new KeyboardEvent(type, { ...options, key: "a", keyCode: 65 })
        : new Event(type, options),
    );
  }
}

/** React watches the element's own `value`, and misses a change made through it. @param {any} field @param {string} value */
function assignValue(field, value) {
  const { HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement } = windowOf(field);
  const type = { select: HTMLSelectElement, textarea: HTMLTextAreaElement }[tagOf(field)] ?? HTMLInputElement;
  native.describe(type.prototype, "value")?.set?.call(field, value);
  announce(field, "input", "change");
}

/** @param {any} field @param {string} text */
function typeText(field, text) {
  const page = field.ownerDocument;
  field.focus({ preventScroll: true });
  const typeable = TYPED_KINDS.has(kindOf(field)) && field.getRootNode().activeElement === field;
  if (typeable) {
    announce(field, "keydown");
    field.select?.();
  }
  // Unlike an assignment, this gives trusted input events.
  if (typeable && page.execCommand("insertText", false, text)) announce(field, "keyup");
  else if (kindOf(field) === "editor") (field.replaceChildren(text), announce(field, "input"));
  else if (is(field, "input, select, textarea")) assignValue(field, text);
}

/** @param {any} field @param {string} text */
async function pickFromCombobox(field, text) {
  const firstOption = () =>
    findDeep(document.documentElement, "[role=option]:not([aria-disabled=true])").find(isShown);
  const typed = is(field, "input") ? field : within(field, "input:not([type=hidden], [readonly])")[0];
  const attempts = [
    () => simulate(field, "click"),
    ...(typed ? ["a", "e", text] : []).map((query) => () => typeText(typed, query)),
  ];
  for (const attempt of attempts) {
    attempt();
    await settle(1000);
    const option = firstOption();
    if (option) return simulate(option, "click");
  }
}

/** @param {any} field @param {FieldValue} value */
function holds(field, value) {
  if (typeof value === "boolean") return field.checked === value;
  if (typeof value === "object") {
    return value === null || (field.files?.[0]?.name ?? dropped.get(field)) === value.name;
  }
  if (kindOf(field) === "editor") return contentOf(field).replace(/\s/g, " ").includes(value);
  return kindOf(field) === "combobox"
    ? untouched.has(field) || Boolean(contentOf(field))
    : contentOf(field) === value;
}

/** Returns whether the field had to be changed. @param {any} field @param {FieldValue} value */
async function setField(field, value) {
  if (value === null || holds(field, value) || !(field.isConnected || shared.pickers.has(field))) {
    return false;
  }
  rememberUntouched(field);
  if (typeof value === "boolean") {
    field.click();
  } else if (typeof value === "object") {
    dropped.set(field, value.name);
    if (tagOf(field) !== "input") simulate(field, "drop", transferOf(value));
    else ((field.files = transferOf(value).files), announce(field, "input", "change"));
  } else if (kindOf(field) === "combobox") {
    await pickFromCombobox(field, value);
  } else {
    typeText(field, value);
    field.blur();
  }
  // Frameworks render between two fields, and may read their state from what they rendered.
  await nextTurn();
  rememberOurs(field);
  return true;
}

/** @param {{name: string, content_type: string, content: string}} upload */
function transferOf({ name, content_type: type, content }) {
  const transfer = new DataTransfer();
  transfer.items.add(
    new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))], name, { type }),
  );
  return transfer;
}
