const SHOWN_INPUTS = 8;
const REQUEST_COLUMNS = ["Method", "Route", "Inputs", "Status", "Seen:number"];
const ENTRIES = new Map(report.entries.map((entry) => [entry.id, entry]));
const LOGGED = report.entries.filter(({ kind }) => kind !== "merged" && kind !== "unconfirmed");

/**
 * @param {number[]} positions
 * @param {string} separator as in requests.py
 */
const unpack = (positions, separator) => positions.map((each) => report.pieces[each]).join(separator);

/** @param {Entry} entry */
const statusClass = (entry) => entry.status.replace(/^(\d)\d\d$/, "$1xx");

/** @param {Entry | undefined} entry */
function entryText(entry) {
  if (!entry) return "";
  const raw = unpack(entry.raw, "\r\n");
  const { method, url, template, status, type, risk, steps } = entry;
  return [method, url, template, status, type, risk, ...steps, raw.slice(raw.indexOf("\r\n\r\n"))].join(" ");
}

/** @param {Entry} entry */
function requestCells(entry) {
  const names = [...new Set(entry.inputs?.map(([, name]) => name))];
  const rest = names.length > SHOWN_INPUTS && ` +${names.length - SHOWN_INPUTS}`;
  const action = /^(Click|Submit|Choose|Type|Press)/.test(entry.steps.at(-1) ?? "") && entry.steps.at(-1);
  return [
    element("td", {}, methodLabel(entry.method)),
    element(
      "td",
      { className: "long route" },
      element("div", { className: "code" }, ...addressLabel(entry.template)),
      element("small", {}, [entry.selects, action].filter(Boolean).join(" · ").slice(0, 300)),
    ),
    element("td", { className: "long code inputs" }, names.slice(0, SHOWN_INPUTS).join(", "), rest),
    element("td", {}, badge(entry.status), entry.risk && element("small", {}, entry.risk)),
    element("td", { className: "number" }, figure((entry.merged ?? 0) + 1)),
  ];
}

/** @param {View} view */
function requestsCard({ q, kind, method, status, sort, route }) {
  const matches = searchFor(q);
  const all = kind ? report.entries.filter((entry) => entry.kind === kind) : LOGGED;
  const entries = all.filter(
    (entry) =>
      (!method || entry.method === method) &&
      (!status || statusClass(entry) === status) &&
      (!route || `${segmentsOf(entry).join("")}/`.startsWith(`${route}/`)) &&
      matches(() => entryText(entry)),
  );
  if (sort) entries.sort((a, b) => Number(a.template > b.template) - Number(a.template < b.template));
  const lines = entries.map((entry) => ({
    draw: () => requestCells(entry),
    opens: { request: String(entry.id) },
  }));
  const left = report.overview.times.length - LOGGED.length;
  const note = left > 0 ? `The log has ${figure(left)} more than the report can hold.` : "";
  const heading = { title: "Requests", note, command: "", columns: REQUEST_COLUMNS };
  return {
    cards: lines.length ? [card(heading, lines, lines.length, CHUNK)] : [],
    found: lines.length,
    of: all.length,
  };
}

function fillRequestFilters() {
  /** @param {string[]} values */
  const options = (values) => [...new Set(values)].sort().map((value) => new Option(value));
  byId("method").append(...options(report.entries.map((entry) => entry.method)));
  byId("status").append(...options(report.entries.map(statusClass)));
}
