// Finds the parts of a login in one frame. Playwright calls this with the patterns of words.toml.
(/** @type {Record<string, string>} */ patterns) => {
  const TEXT_TYPES = ["text", "email", "tel", "number"];
  const CONTROLS =
    "button, a, summary, input[type=submit], input[type=image], input[type=button], [role=button], " +
    "[role=tab], [onclick], [class*=btn], [class*=button]";

  const says = (meaning, text) => new RegExp(patterns[meaning], "i").test(text);
  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const holds = (box, node) => Boolean(node) && (node === box || holds(box, parentOf(node)));
  const below = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => [
      each,
      ...(each.shadowRoot ? below(each.shadowRoot) : []),
    ]);
  const best = (candidates, score) =>
    candidates.reduce((a, b) => (score(b) > (a ? score(a) : 0) ? b : a), undefined);

  function shows(element) {
    const box = element.getBoundingClientRect();
    const onPage = box.right + scrollX > 0 && box.bottom + scrollY > 0; // traps for robots lie beside it
    return box.width > 1 && box.height > 1 && onPage && element.checkVisibility({ visibilityProperty: true });
  }

  function wordsOf(element) {
    const names = ["name", "id", "placeholder", "aria-label", "title", "autocomplete", "formcontrolname"];
    const labels = [...(element.labels ?? [])].map((label) => label.innerText);
    return [...names.map((name) => element.getAttribute(name)), ...labels].join(" ");
  }

  function labelOf(control) {
    const text = control.innerText || control.getRootNode().host?.innerText || control.value || control.alt;
    return String(text || control.getAttribute("aria-label") || control.title || "").trim();
  }

  const everything = below(document);
  const fields = everything.filter((each) => each.localName === "input" && !each.disabled && shows(each));
  const passwords = fields.filter((field) => field.type === "password");
  const texts = fields.filter((field) => TEXT_TYPES.includes(field.type));
  const looksPressable = (each) =>
    !each.childElementCount && each.localName !== "label" && getComputedStyle(each).cursor === "pointer";
  const controls = everything.filter(
    (each) =>
      (each.matches(CONTROLS)
        ? !each.querySelector(CONTROLS) || each.matches("a, button")
        : looksPressable(each)) &&
      !each.matches("input[type=checkbox], input[type=radio]") &&
      labelOf(each).length < 60 &&
      shows(each),
  );

  /** How much a control looks like the one that sends a login. */
  function sends(control) {
    const label = labelOf(control);
    const submits = Boolean(control.form) && ["submit", "image"].includes(control.type);
    if (says("sidetracks", label) || (says("other_purpose", label) && !says("signs_in", label))) return 0;
    const worded = says("signs_in", label) ? 3 : says("advances", label) ? 2 : 0;
    if (control.matches("a[href]:not([href^='#'], [href^=javascript])") || control.role === "tab") return 0;
    return worded + (submits ? 2 : 0) + (control.localName === "button" && label ? 0.5 : 0);
  }

  /** A field's form, or else the nearest element that also holds a button. */
  function boxOf(field) {
    let box = field;
    const acts = (control) =>
      sends(control) || (control.localName === "button" && says("other_purpose", labelOf(control)));
    while (
      parentOf(box) &&
      box.localName !== "form" &&
      !controls.some((each) => acts(each) && holds(box, each))
    ) {
      box = parentOf(box);
    }
    // A button may stand closer to the password than the name's field does.
    const named = (element) => texts.some((each) => holds(element, each));
    if (field.type === "password" && box.localName !== "form" && !named(box) && named(parentOf(box) ?? box)) {
      return parentOf(box);
    }
    return box;
  }

  function formAround(field) {
    const box = boxOf(field);
    const inside = (each) => holds(box, each) || each.form === box;
    const buttons = controls.filter(inside);
    const submit = best(buttons, sends);
    const action = box.localName === "form" ? box.getAttribute("action") : "";
    const names = [box.getAttribute("id"), box.getAttribute("class"), action].join(" ");
    const said = submit && says("signs_in", labelOf(submit));
    const elsewhere = !submit && buttons.some((each) => says("other_purpose", labelOf(each)));
    const named = says("signs_in", names) ? 1 : says("other_purpose", names) ? -3 : 0;
    const merit = 2 + (said ? 4 : 0) + (elsewhere ? -4 : 0) + named;
    return { submit, merit, texts: texts.filter(inside), passwords: passwords.filter(inside) };
  }

  const isCode = (field) =>
    says("one_time_code", wordsOf(field)) &&
    !says("captcha", wordsOf(field)) &&
    !says("other_code", wordsOf(field));

  function codesOf(form) {
    const boxes = form.texts.filter((field) => field.maxLength === 1);
    return boxes.length >= 4 ? boxes : form.texts.filter(isCode).slice(0, 1);
  }

  function nameScore(field) {
    const words = wordsOf(field);
    if (says("captcha", words) || says("other_purpose", words) || field.maxLength === 1) return 0;
    const named = says("username", words) || field.type === "email";
    const sure = /user|mail|login/i.test(words) || field.type === "email";
    return (named ? 2 : isCode(field) ? 0 : 1) + (sure ? 1 : 0) + (field.value ? 0 : 0.5);
  }

  function passwordForm() {
    const forms = passwords.map((password) => ({ ...formAround(password), password }));
    const form = best(forms, ({ merit, password, passwords }) => {
      const makesOne = password.autocomplete === "new-password" || passwords.length > 1;
      return merit - (makesOne ? 3 : 0) - (says("other_purpose", wordsOf(password)) ? 1 : 0);
    });
    if (!form) return null;
    const earlier = form.texts.filter((field) => fields.indexOf(field) < fields.indexOf(form.password));
    const username = best(earlier.reverse(), nameScore);
    return { ...form, username, codes: codesOf(form).filter((field) => field !== username) };
  }

  /** A step that asks for the name alone, or for a one-time code. */
  function passwordlessForm() {
    const forms = texts.slice(0, 40).map(formAround);
    const steps = forms
      .filter((form) => !form.passwords.length)
      .map((form) => ({ ...form, codes: codesOf(form), username: best(form.texts, nameScore) }))
      .filter(({ codes, username, texts }) =>
        codes.length
          ? texts.length <= codes.length + 1
          : username && nameScore(username) >= 2 && texts.length <= 2,
      );
    return best(steps, (form) => form.merit);
  }

  const opens = (control) => {
    const label = labelOf(control);
    if (says("signs_out", label)) return 0;
    if (says("signs_in", label)) return says("sidetracks", label) ? 2 : 3;
    return says("login_address", control.getAttribute("href") ?? "") || says("signs_in", wordsOf(control))
      ? 1
      : 0;
  };

  const form = passwordForm() ?? passwordlessForm();
  const shadows = everything.flatMap((each) => [...(each.shadowRoot?.children ?? [])]).filter(shows);
  return {
    facts: {
      text: [document.body, ...shadows]
        .map((each) => each?.innerText ?? "")
        .join("\n")
        .slice(0, 100_000),
      sure: (form?.merit ?? 0) > 2,
    },
    username: form?.username,
    password: form?.password,
    submit: form?.submit,
    opener: best(
      controls.filter((control) => control !== form?.submit),
      opens,
    ),
    onward: best(controls, (control) => Number(says("agrees", labelOf(control)))),
    ...form?.codes, // under their positions
  };
};
