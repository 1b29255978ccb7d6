// Keeps the tab on its page: navigations are noted and cancelled, dialogs answered, popups taken in.

const MOST_POPUPS = 3;
const MOST_NAVIGATIONS = 100;
let popups = 0;
const intercepted = new WeakSet();

/** @param {NavigateEvent} event */
function onNavigate(event) {
  const { url, sameDocument } = event.destination;
  shared.activity++;
  if (event.defaultPrevented) return;
  if (sameDocument || intercepted.has(event)) {
    shared.changed = true;
    if (event.hashChange) onFirst(window, ["hashchange"], expect(50));
    return;
  }
  const inFrame = window.parent !== window;
  const challenge = event.navigationType === "reload" && shared.epoch === 0;
  // A POST must reach the addon to be recorded; if it is held, the answer is 204 and the page stays.
  if (
    config.passive ||
    url === shared.following ||
    event.formData ||
    challenge ||
    !event.cancelable ||
    (inFrame && !event.sourceElement)
  ) {
    shared.leaving ||= !inFrame;
    return;
  }
  event.preventDefault();
  noteNavigation(url);
}

/** @param {string} url */
function noteNavigation(url) {
  if (shared.navigations.length < MOST_NAVIGATIONS) shared.navigations[shared.navigations.length] = url;
  else if (!shared.navigations.includes(url)) shared.limits.add("navigations");
}

/** Makes a navigation that was cancelled before. @param {string} url */
function follow(url) {
  shared.following = url;
  location.assign(url);
  shared.following = "";
}

/** Our listener goes last, so that a router built on the Navigation API keeps its routes. */
function listenForNavigation() {
  unlisten(window.navigation, "navigate", onNavigate);
  listen(window.navigation, "navigate", onNavigate);
}

/** A frame stands in for a popup, so that what is written into it is explored too. @param {string} address */
function openPopup(address) {
  const url = address ? URL.parse(address, document.baseURI) : null;
  if (url) noteNavigation(url.href);
  if (++popups > MOST_POPUPS) return null;
  const frame = document.createElement("iframe");
  frame.style.cssText = "position:absolute;left:0;top:100%;width:600px;height:400px";
  if (url?.origin === location.origin) frame.src = url.href;
  document.documentElement.append(frame);
  if (frame.contentWindow) frame.contentWindow.opener = window;
  return frame.contentWindow;
}

/** @param {Element} form */
function keepInThisTab(form) {
  const target = attribute(form, "target");
  if (target && !document.getElementsByName(target).length) form.removeAttribute("target");
}

/**
 * Stops a page that the tab is about to leave, so that nothing of it passes for the next page's loading.
 * Returns the bytes that the tab's scripts hold.
 */
function retire() {
  shared.retired = true;
  for (const type of PARTING) /** @type {any} */ (window)[`on${type}`] = null;
  return /** @type {any} */ (performance).memory?.usedJSHeapSize ?? 0;
}

listenForNavigation();
wrap(window.NavigateEvent?.prototype, "intercept", (proceed, self) => (intercepted.add(self), proceed()));
for (const name of ["print", "close"]) wrap(window, name, () => {});
wrap(window, "alert", (_proceed, _self, [text]) => {
  if (shared.alerts.length < 5) shared.alerts.push(tidy(String(text), 300));
});
wrap(window, "prompt", (_proceed, _self, [, suggestion]) => suggestion || shared.action.answer);

// The first answer is no. The explorer then repeats the action, with the question in its cause.
wrap(window, "confirm", (_proceed, _self, [question]) => {
  shared.question = tidy(String(question ?? ""), 200);
  return config.passive || shared.action.agree;
});

if (!config.passive) {
  for (const name of ["back", "forward", "go"]) wrap(History.prototype, name, () => {});
  wrap(window, "open", (_proceed, _self, [address]) => openPopup(String(address ?? "")));
  wrap(HTMLFormElement.prototype, "submit", (proceed, self) => (keepInThisTab(self), proceed()));
  listen(
    window,
    "submit",
    (/** @type {SubmitEvent} */ event) => {
      keepInThisTab(/** @type {Element} */ (event.target));
      event.submitter?.removeAttribute("formtarget");
      if (!shared.blockSubmit) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    },
    true,
  );
  listen(
    window,
    "click",
    (/** @type {MouseEvent} */ event) => {
      const target = /** @type {Element} */ (event.composedPath()[0]);
      const link = target.nodeType === Node.ELEMENT_NODE && closest(target, "a[target], area[target]");
      if (link) link.removeAttribute("target");
    },
    true,
  );
  // Pages then fall back on a file input.
  delete (/** @type {any} */ (window).showOpenFilePicker);
  for (const name of ["click", "showPicker"]) {
    wrap(name === "click" ? HTMLElement.prototype : HTMLInputElement.prototype, name, (proceed, self) => {
      if (self.type !== "file") return proceed();
      shared.pickers.set(self, chosen?.element);
      forgetFacts(self);
    });
  }
}
