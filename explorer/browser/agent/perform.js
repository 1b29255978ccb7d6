// Starts each gesture, and says what real input must follow: the explorer sends that through CDP.

/** @type {HTMLElement | null} The field that keeps the focus until the page has answered what was typed. */
let lingering = null;

/**
 * Suggestions come only to a field that has the focus, and many an edit is saved when it is lost.
 * Returns false when a request outlasted our patience.
 */
async function leaveField() {
  const field = lingering;
  lingering = null;
  if (!field) return true;
  rememberOurs(field);
  const complete = await settle(HORIZONS.debounces);
  rememberOurs(field);
  field.blur();
  return complete;
}

/** Enter saves an edit in place only if the text has changed. @param {any} field @returns {Promise<Input>} */
async function pressEnter(field) {
  if (!takeFocus(field)) return {};
  const kind = kindOf(field);
  const text = contentOf(field);
  const unchanged = /\p{L}/u.test(text) && text === asItCame(field).value && !formOf(field);
  if (!unchanged || !["text", "editor"].includes(kind)) return { keys: ["Enter"] };
  const { keys = [] } = await startTyping(field, null, "");
  return { keys: [...keys, "Enter"] };
}

/** @param {HTMLElement} element Returns whether it has the focus. */
function takeFocus(element) {
  // A field that is edited in place would close.
  if (is(element, ":focus")) return true;
  // A key must not go to whatever had the focus before.
  /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
  if (element.tabIndex < 0 && !isRoot(element)) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  return is(element, ":focus");
}

/** Stops one short of the option, for an arrow key to choose it. @param {any} select @param {string} value @returns {Promise<Input>} */
async function approachOption(select, value) {
  const index = [...select.options].findIndex((option) => option.value === value);
  if (select.multiple || select.options.length < 2 || !takeFocus(select)) {
    if (!(await setField(select, value))) announce(select, "input", "change");
    return {};
  }
  rememberUntouched(select);
  select.selectedIndex = index > 0 ? index - 1 : 1;
  afterInput(() => {
    if (select.selectedIndex === (index > 0 ? index - 1 : 1)) assignValue(select, value);
    rememberOurs(select);
  });
  return { keys: [index > 0 ? "ArrowDown" : "ArrowUp"] };
}

/**
 * Types all but the last letter, which comes from a real key, as does the `trigger` of a list of suggestions.
 * @param {any} field @param {FieldValue} value @param {string} trigger @returns {Promise<Input>}
 */
async function startTyping(field, value, trigger) {
  const kind = kindOf(field);
  if (kind === "editor") {
    await enterEditor(field);
    if (!is(field, ":focus")) return {};
    lingering = field;
    const text = typeof value === "string" && !holds(field, value) ? value : "";
    return { text, keys: [...(trigger || "1")] };
  }
  const typed = TYPED_KINDS.has(kind);
  const text = value ?? (typed ? `${contentOf(field)}1` : null);
  if (typed && typeof text === "string" && /.[a-z0-9]$/i.test(text) && !field.readOnly && takeFocus(field)) {
    rememberUntouched(field);
    typeText(field, text.slice(0, -1));
    lingering = field;
    return { keys: [...(text.slice(-1) + trigger)] };
  }
  if (!(await setField(field, text))) announce(field, "input", "change");
  return {};
}

/** @param {HTMLElement} element @param {Gesture} gesture @returns {Input} */
function aimMouse(element, gesture) {
  const target = gesture === "drag" ? dropTargetFor(element) : undefined;
  // Aiming at one may scroll the other, so the source is aimed at last, and the target asked again.
  const start = (target && aimAt(target), aimAt(element));
  if (start && gesture === "click") clickIfMissed(element);
  if (start && gesture !== "drag") return { points: [start] };
  if (start) return { points: [start, (target && aimAt(target)) || { x: start.x + 80, y: start.y + 40 }] };
  const transfer = new DataTransfer();
  simulate(element, gesture, transfer);
  if (target) simulate(target, "drop", transfer);
  return {};
}

/**
 * @param {HTMLElement} element @param {Gesture} gesture @param {string} variant @param {FieldValue} value
 * @returns {Promise<Input>}
 */
async function perform(element, gesture, variant, value) {
  switch (gesture) {
    case "select":
      return approachOption(element, variant);
    case "type":
      return variant === SHOWN_WORD
        ? startTyping(element, shownWord(), "")
        : startTyping(element, value, variant);
    case "enter":
      return pressEnter(element);
    case "key":
      return takeFocus(element) || is(element, "html, body") ? { keys: [variant] } : {};
    case "focus":
      takeFocus(element);
      element.blur();
      return {};
    case "submit":
      HTMLFormElement.prototype.requestSubmit.call(element);
      return {};
    case "scroll": {
      await scrollThrough(element);
      const point = isRoot(element) ? { x: innerWidth / 2, y: innerHeight / 2 } : aimAt(element);
      return point && handlersOf(element).handlers.has("wheel") ? { points: [point] } : {};
    }
    case "leave":
      leavePage();
      return {};
    case "dispatch":
      sendEvent(element, variant);
      return {};
    // Our own events: a real button would stay down while the timers run, and into the next action.
    case "hold":
    case "drop":
      simulate(element, gesture, value && typeof value === "object" ? transferOf(value) : undefined);
      return {};
    default:
      return pristine(() => aimMouse(element, gesture));
  }
}
