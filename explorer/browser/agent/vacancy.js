// Whether the page has drawn anything yet.

const LONGEST_PLACEHOLDER = 120;
const CONTENT =
  "a[href], button, input, select, textarea, canvas, video, audio, object, embed, iframe, frame, table";
const UNSEEN = "script, style, link, meta, noscript, template, iframe";

// Whether a script of this document has thrown, or did not load.
let scriptFailed = false;
for (const type of ["error", "unhandledrejection"]) {
  const note = (/** @type {any} */ { target }) =>
    (scriptFailed ||= target === window || target.localName === "script");
  listen(window, type, note, true);
}

/** @param {Element} element */
function takesRoom(element) {
  const box = boxOf(element);
  return isShown(element) && box.width > 1 && box.height > 1;
}

/** What a page with nothing to use does show, or null. `mount`: it has an element that script could fill. */
function vacancy() {
  const { body } = document;
  if (!body || !document.scripts.length) return null;
  const first = body.querySelector(CONTENT);
  if (first && takesRoom(first)) return null;
  let text = body.innerText.trim();
  if (text.length > LONGEST_PLACEHOLDER) return null;
  for (const element of findDeep(body, "*")) {
    const operable = element !== body && shared.facts.get(element)?.uses.length;
    if ((operable || is(element, CONTENT)) && takesRoom(element)) return null;
    if (is(element, "img, svg") && boxOf(element).width > innerWidth / 4) return null;
    for (const child of shadowOf(element)?.children ?? []) {
      if (!is(child, UNSEEN)) text += ` ${/** @type {HTMLElement} */ (child).innerText ?? ""}`;
    }
  }
  const mount = [...body.children].some((child) => !is(child, UNSEEN));
  return { text: tidy(text, LONGEST_PLACEHOLDER), mount, spins: document.getAnimations().length > 0 };
}
