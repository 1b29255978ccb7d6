const FIRST_ROWS = 15; // of a table that has others below it

/** @type {WeakMap<Element, Partial<View>>} */
const opensOn = new WeakMap();

/**
 * @param {string} text
 * @param {string} look
 */
function cellContent(text, look) {
  if (look === "badge") return [text && badge(text)];
  if (look === "copy") return [command(text)];
  if (look === "number") return [figure(Number(text))];
  return look === "code" ? addressLabel(text) : [withoutSite(text)];
}

/** @param {string} column */
const lookOf = (column) => column.split(":")[1] ?? "";

/** @param {string} look */
const cellClass = (look) => (look === "badge" ? "tight" : look);

/** @param {Line} line */
function tableRow({ draw, opens }) {
  const row = element("tr", {}, ...draw());
  if (!opens) return row;
  opensOn.set(row, opens);
  Object.assign(row, { className: "opens", tabIndex: -1, ariaSelected: String(isOpen(row, currentView())) });
  // A drag that selects text is no click.
  row.onclick = () => getSelection()?.isCollapsed !== false && go({ ...CLOSED, ...opens });
  return row;
}

/**
 * @param {Element} row
 * @param {View} view
 */
function isOpen(row, view) {
  const opens = opensOn.get(row);
  return opens?.row ? opens.row === view.row : opens?.request === view.request;
}

/**
 * @param {Pick<Table, "title" | "note" | "command" | "columns">} table
 * @param {Line[]} lines
 * @param {number} count
 * @param {number} first how many rows show at first
 */
function card({ title, note, command: offered, columns }, lines, count, first) {
  const names = columns.map((column) =>
    element(
      "th",
      { scope: "col", className: lookOf(column) === "number" ? "number" : "" },
      column.split(":")[0],
    ),
  );
  const body = element("tbody");
  const view = currentView();
  // A link to a row far down shows it, within reason.
  const linked = lines.findIndex(({ opens }) =>
    opens?.row ? opens.row === view.row : opens?.request === view.request,
  );
  const more = inChunks(
    body,
    lines,
    tableRow,
    linked >= first && linked < 10 * CHUNK ? linked + first : first,
  );
  body.querySelector(".opens")?.setAttribute("tabindex", "0");
  body.onkeydown = (event) => {
    const rows = [...body.rows];
    const index = rows.indexOf(/** @type {HTMLTableRowElement} */ (event.target));
    const steps = { ArrowUp: -1, k: -1, ArrowDown: 1, j: 1, Enter: 0, " ": 0 };
    const next = moved(event.key, index, rows.length, steps);
    if (index < 0 || next === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (next === rows.length - 1) more.click();
    rows[next].focus();
    go({ ...CLOSED, ...opensOn.get(rows[next]) }, next !== index);
  };
  const heading = element("h2", {}, title, element("span", { className: "count" }, figure(count)));
  const grid = element(
    "table",
    { ariaLabel: title },
    element("thead", {}, element("tr", {}, ...names)),
    body,
  );
  return element(
    "article",
    {},
    element("div", { className: "heading" }, heading, element("p", {}, note), command(offered)),
    element("div", { className: "scroll" }, grid),
    more,
  );
}

/** @param {Item} item */
const itemText = ({ text, note }) => `${text} ${note ?? ""}`;

/** @param {Row} row */
const rowText = ({ cells, request, evidence, items = [] }) =>
  [...cells, evidence, ...items.map(itemText), entryText(ENTRIES.get(request ?? 0))].join(" ");

/**
 * How the address names a row.
 * @param {Table} table
 * @param {number} index
 */
const rowName = (table, index) => `${table.title.toLowerCase().replace(/\W+/g, "-")}-${index + 1}`;

/**
 * @param {Section} section
 * @param {View} view
 */
function sectionCards({ tables }, view) {
  const matches = searchFor(view.q);
  let found = 0;
  const cards = tables.flatMap((table, position) => {
    const looks = table.columns.map(lookOf);
    const lines = table.rows.flatMap((row, index) => {
      if (!matches(() => rowText(row))) return [];
      const draw = () =>
        row.cells.map((text, at) =>
          element(
            "td",
            { className: cellClass(looks[at]) + (text.length > 24 ? " long" : "") },
            ...cellContent(text, looks[at]),
          ),
        );
      const hasMore = row.request || row.evidence || row.items?.length;
      return [{ draw, opens: hasMore ? { row: rowName(table, index) } : undefined }];
    });
    found += lines.length;
    const cut = table.total > table.rows.length ? ` The first ${figure(table.rows.length)} are here.` : "";
    const first = position === tables.length - 1 ? CHUNK : FIRST_ROWS;
    const count = view.q ? lines.length : table.count;
    return lines.length ? [card({ ...table, note: table.note + cut }, lines, count, first)] : [];
  });
  return { cards, found, of: tables.reduce((sum, table) => sum + table.rows.length, 0) };
}
