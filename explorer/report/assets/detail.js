/** @type {Record<string, string>} */
const CAUSES = {
  link: "Follow a link",
  hint: "Send what a script, an API description or a word list suggests",
  description: "Send what an imported API description lists",
  load: "Let the page load",
  login: "Sign in",
  replay: "Replay a stored request",
  manual: "Browse by hand",
  unknown: "Let a worker, socket or popup send it",
};

/**
 * @param {string} label
 * @param {string} text
 */
function copyButton(label, text) {
  const button = element("button", { type: "button", disabled: !text, ariaLive: "polite" }, label);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1200);
    } catch {
      // Over plain HTTP a page has no clipboard.
      const copy = element("pre", {}, text);
      button.parentElement?.after(copy);
      getSelection()?.selectAllChildren(copy);
    }
  };
  return button;
}

/** @param {string} raw */
function rawView(raw) {
  const end = raw.indexOf("\r\n\r\n");
  const [first, ...headers] = raw.slice(0, end).split("\r\n");
  const lines = headers.flatMap((line) => {
    const colon = line.indexOf(":") + 1;
    return ["\n", element("span", { className: "muted" }, line.slice(0, colon)), line.slice(colon)];
  });
  const body = raw.slice(end + 4);
  return element("pre", {}, element("b", {}, first), ...lines, element("b", {}, body && `\n\n${body}`));
}

/** @param {Entry} entry */
function verdictOf({ outcome, risk, reason }) {
  if (outcome === "failed") return `No answer: ${reason}.`;
  if (outcome === "held") return `Held (${risk}), because ${reason}. The commands below really send it.`;
  return risk && `Sent, but kept from scanners (${risk})${reason && `: ${reason}`}.`;
}

/** @param {Entry | undefined} entry */
function showDetail(entry) {
  const detail = byId("detail");
  if (!entry) return detail.replaceChildren(element("p", { className: "empty" }, "No request matches."));
  const others = entry.merged ? `stands for ${figure(entry.merged)} more` : "";
  const facts = [entry.type, others].filter(Boolean).join(" · ");
  const verdict = verdictOf(entry);
  const steps = entry.steps.length ? entry.steps : [CAUSES[entry.cause] ?? entry.cause];
  detail.replaceChildren(
    element("h2", { className: "code" }, methodLabel(entry.method), " ", entry.url),
    element("p", { className: "muted" }, badge(statusOf(entry)), " ", facts),
    element("p", { className: "verdict", hidden: !verdict }, verdict),
    element("h3", {}, "How to trigger it"),
    element(
      "ol",
      {},
      element("li", { hidden: !entry.page }, "Open ", element("span", { className: "code" }, entry.page)),
      ...steps.map((step) => element("li", {}, step)),
    ),
    element("h3", {}, "Request"),
    element(
      "div",
      { className: "buttons" },
      copyButton("Copy as curl", entry.curl),
      copyButton("Copy as sqlmap", entry.sqlmap),
      copyButton("Copy raw", entry.raw),
    ),
    rawView(entry.raw),
  );
}
