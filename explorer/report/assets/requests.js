/** @param {Entry} entry */
const statusClass = (entry) => statusOf(entry).replace(/^(\d)\d\d$/, "$1xx");

/**
 * The Requests tab: the tree and the filters choose what the table shows.
 * @param {Entry[]} entries
 * @param {number} total in the log, which may hold more than the report
 */
function showRequests(entries, total) {
  const [search, method, status, parameters] = ["search", "method", "status", "parameters"].map(
    (id) => /** @type {HTMLInputElement} */ (byId(id)),
  );
  const root = routeTree(entries);
  const fill = requestList(
    entries.some((entry) => segmentsOf(entry)[0] !== root.name),
    showDetail,
  );
  const first = total > entries.length ? "the first " : "";
  let route = root;

  /** @type {Map<Entry, string>} */
  const texts = new Map();
  /** @param {Entry} entry */
  function textOf(entry) {
    if (!texts.has(entry)) {
      const body = entry.raw.slice(entry.raw.indexOf("\r\n\r\n"));
      const { method, url, template, type, risk, steps } = entry;
      texts.set(
        entry,
        [method, url, template, statusOf(entry), type, risk, ...steps, body].join(" ").toLowerCase(),
      );
    }
    return texts.get(entry) ?? "";
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = route.entries.filter(
      (entry) =>
        (!method.value || entry.method === method.value) &&
        (!status.value || statusClass(entry) === status.value) &&
        (!parameters.checked || entry.parameters.length || entry.template.includes("{")) &&
        words.every((word) => textOf(entry).includes(word)),
    );
    byId("matches").textContent = `${figure(matching.length)} of ${first}${figure(entries.length)}`;
    fill(matching);
  }

  /** @param {string[]} values */
  const options = (values) => [...new Set(values)].sort().map((value) => new Option(value));
  method.append(...options(entries.map((entry) => entry.method)));
  status.append(...options(entries.map(statusClass)));
  byId("filters").oninput = filter;
  search.onkeydown = (event) => {
    if (event.key === "ArrowDown" || event.key === "Enter") byId("list").focus();
  };
  showTree(root, (chosen) => {
    route = chosen;
    filter();
  });
}
