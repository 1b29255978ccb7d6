const MASK = "REDACTED";

/** @param {string} message its first line, then headers, then a blank line and the body */
function messageView(message) {
  const end = `${message}\r\n\r\n`.indexOf("\r\n\r\n");
  const [first, ...headers] = message.slice(0, end).split("\r\n");
  const lines = headers.flatMap((line) => {
    const colon = line.indexOf(":") + 1;
    return ["\n", element("span", { className: "muted" }, line.slice(0, colon)), line.slice(colon)];
  });
  const body = message.slice(end + 4);
  return element("pre", {}, element("b", {}, first), ...lines, element("b", {}, body && `\n\n${body}`));
}

/** @param {Entry} entry */
function verdictOf({ kind, status, risk, reason }) {
  if (status === "held") return `Held as ${risk}, because ${reason}. A copied command really sends it.`;
  if (status === "failed") return `No answer: ${reason}.`;
  if (kind === "unconfirmed") return `Not in the log: ${reason}.`;
  if (risk) return `Sent, but kept from scanners (${risk})${reason ? `: ${reason}` : ""}.`;
  return kind === "merged" && "The log has merged it into another request of its kind.";
}

/** @param {Entry} entry */
function releaseOf({ id, status }) {
  const tables = status === "held" ? (report.sections.find((each) => each.id === "held")?.tables ?? []) : [];
  for (const table of tables) {
    const row = table.rows.find(
      (each) => each.request === id || each.items?.some((item) => item.request === id),
    );
    const flag = row?.cells.at(-1);
    if (flag) return [element("h3", {}, "To release it"), command(`${table.command} ${flag}`)];
  }
  return [];
}

/** @param {Entry} entry */
function saveButton({ id, bytes = "" }) {
  const button = element("button", { type: "button" }, "Save raw");
  button.onclick = () => {
    const content = Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    element("a", { href, download: `request-${id}.http` }).click();
  };
  return button;
}

/**
 * @param {Entry} entry
 * @param {string} raw
 */
function copyView(entry, raw) {
  const buttons = [
    copyButton("Copy as curl", unpack(entry.curl, " -H ")),
    copyButton("Copy as sqlmap", unpack(entry.sqlmap, "--header=")),
    entry.bytes ? saveButton(entry) : copyButton("Copy raw", entry.whole ? raw : ""),
  ];
  const lacks = [
    `These lack the secrets that read ${MASK}. To get them: `,
    element("code", {}, report.reveal),
  ];
  return [
    element("div", { className: "buttons" }, ...buttons),
    report.reveal && raw.includes(MASK) && element("small", {}, ...lacks),
  ];
}

/** @param {Entry} entry */
function inputsView({ inputs }) {
  if (!inputs) return [];
  const body = element("tbody");
  /** @param {string[]} input */
  const draw = ([place, name, value]) =>
    element(
      "tr",
      {},
      element("td", { className: "muted" }, place),
      element("td", { className: "code" }, name),
      element("td", { className: "code muted" }, value),
    );
  const more = inChunks(body, inputs, draw, 12);
  return [element("h3", {}, "Inputs"), element("table", { ariaLabel: "Inputs" }, body), more];
}

/** @param {Entry} entry */
function responseView(entry) {
  const head = unpack(entry.response, "\r\n");
  if (!head) return [];
  return [
    element("h3", {}, "Response"),
    messageView(head),
    element("p", { className: "muted" }, unpack(entry.caption, "\n")),
    entry.excerpt && element("pre", { className: "excerpt" }, entry.excerpt),
  ];
}

/** @param {Entry} entry */
function requestView(entry) {
  const others = entry.merged && `stands for ${figure(entry.merged)} more`;
  const verdict = verdictOf(entry);
  const raw = unpack(entry.raw, "\r\n");
  return [
    element("h2", { className: "code" }, methodLabel(entry.method), " ", entry.url),
    element(
      "p",
      { className: "muted" },
      badge(entry.status),
      " ",
      [entry.type, others].filter(Boolean).join(" · "),
    ),
    ...copyView(entry, raw),
    verdict && element("p", { className: "verdict" }, verdict),
    ...releaseOf(entry),
    element("h3", {}, "How to trigger it"),
    element("ol", {}, ...entry.steps.map((step) => element("li", {}, step))),
    entry.markup && element("small", {}, `That control's markup has: ${entry.markup}`),
    ...inputsView(entry),
    ...responseView(entry),
    element("h3", {}, "Request"),
    messageView(raw),
  ];
}

/**
 * @param {Table} table
 * @param {Row} row
 * @param {View} view
 */
function rowView(table, { cells, request, evidence, items = [] }, view) {
  const matches = searchFor(view.q);
  const wanted = items.filter((item) => matches(() => itemText(item)));
  const list = element("ul", { className: "items" });
  /** @param {Item} item */
  function draw({ text, note, request }) {
    const label = element("span", { className: "code" }, ...addressLabel(text));
    const opens = ENTRIES.has(request ?? 0) && link({ ...view, request: String(request) }, label);
    return element("li", {}, opens || label, element("small", {}, note));
  }
  const more = inChunks(list, wanted.length ? wanted : items, draw, request ? 5 : CHUNK);
  const entry = ENTRIES.get(request ?? 0);
  const subject = cells.find((_, at) => lookOf(table.columns[at]) !== "badge") ?? "";
  return [
    (!entry || evidence) && element("h2", {}, `${table.title}: ${withoutSite(subject)}`),
    evidence && element("pre", { className: "evidence" }, evidence),
    items.length > 0 && list,
    more,
    ...(entry ? requestView(entry) : []),
  ];
}

/**
 * @param {Section | undefined} section
 * @param {View} view
 */
function showDetail(section, view) {
  const index = Number(view.row.split("-").at(-1)) - 1;
  const table = section?.tables.find((each) => rowName(each, index) === view.row);
  const row = table?.rows[index];
  const entry = ENTRIES.get(Number(view.request));
  /** @type {Child[]} */
  let content = [element("p", { className: "empty" }, "This report does not hold what the address names.")];
  if (entry) content = [row && link({ ...view, request: "" }, "‹ Back to the list"), ...requestView(entry)];
  else if (table && row) content = rowView(table, row, view);
  byId("pane").hidden = !(view.row || view.request);
  byId("detail").replaceChildren(...nodes(content));
  byId("detail").scrollTop = 0;
}
