// Starts each gesture, and says what real input must follow: the explorer sends that through CDP.

/** @param {HTMLElement} element Returns whether it has the focus. */
function takeFocus(element) {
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
  return { key: index > 0 ? "ArrowDown" : "ArrowUp" };
}

/** Types all but the last letter, which comes from a real key. @param {any} field @param {FieldValue} value @returns {Promise<Input>} */
async function startTyping(field, value) {
  const typed = TYPED_KINDS.has(kindOf(field));
  const text = value ?? (typed ? `${contentOf(field)}1` : null);
  if (typed && typeof text === "string" && /.[a-z0-9]$/i.test(text) && !field.readOnly && takeFocus(field)) {
    rememberUntouched(field);
    typeText(field, text.slice(0, -1));
    afterInput(() => (rememberOurs(field), field.blur()));
    return { key: text.slice(-1) };
  }
  if (!(await setField(field, text))) announce(field, "input", "change");
  return {};
}

/** @param {HTMLElement} element @param {Gesture} gesture @returns {Input} */
function aimMouse(element, gesture) {
  const target = gesture === "drag" ? dropTargetFor(element) : undefined;
  // Aiming at one may scroll the other, so the source is aimed at last, and the target asked again.
  const start = (target && aimAt(target), aimAt(element));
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
      return startTyping(element, value);
    case "enter":
    case "key":
      return takeFocus(element) || is(element, "html, body") ? { key: variant || "Enter" } : {};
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
