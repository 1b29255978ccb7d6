const ROW_HEIGHT = 30; // as in style.css

/**
 * A route, with its variables picked out.
 * @param {string} template
 */
function routeLabel(template) {
  const parts = template.slice(0, 500).split(/(\{\w+\})/);
  return parts.map((part, index) => (index % 2 ? element("span", { className: "variable" }, part) : part));
}

/**
 * The table of requests. Only the rows in view exist, so its length costs nothing.
 * @param {boolean} withHosts
 * @param {(entry: Entry | undefined) => void} show
 * @returns {(entries: Entry[]) => void} which fills it
 */
function requestList(withHosts, show) {
  const list = byId("list");
  const rows = byId("rows");
  /** @type {Entry[]} */
  let entries = [];
  let selected = 0;

  /** @param {number} index */
  function row(index) {
    const entry = entries[index];
    // The route alone cannot tell such neighbours apart.
    const hasTwin = [entries[index - 1], entries[index + 1]].some(
      (other) =>
        other?.template === entry.template && other.url !== entry.url && other.method === entry.method,
    );
    const route = (hasTwin ? entry.url : entry.template).replace(
      withHosts ? /^\w+:\/\// : /^\w+:\/\/[^/]*/,
      "",
    );
    const cells = [
      [methodLabel(entry.method)],
      routeLabel(route),
      [entry.parameters.join(", ")],
      [badge(statusOf(entry))],
      [figure(entry.merged + 1)],
    ];
    const node = element(
      "div",
      {
        id: `row-${index}`,
        className: "row",
        role: "row",
        ariaRowIndex: String(index + 2),
        ariaSelected: String(index === selected),
      },
      ...cells.map((content) => element("span", { role: "gridcell" }, ...content)),
    );
    node.style.top = `${index * ROW_HEIGHT}px`;
    node.onclick = () => select(index);
    return node;
  }

  function draw() {
    const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - 10);
    const length = Math.min(entries.length - first, Math.ceil(list.clientHeight / ROW_HEIGHT) + 20);
    rows.replaceChildren(...Array.from({ length }, (_, offset) => row(first + offset)));
  }

  /** @param {number} index */
  function select(index) {
    selected = index;
    const top = index * ROW_HEIGHT;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + 2 * ROW_HEIGHT - list.clientHeight));
    draw();
    list.setAttribute("aria-activedescendant", `row-${index}`);
    show(entries[index]);
  }

  list.onscroll = draw;
  new ResizeObserver(draw).observe(list);
  list.onkeydown = (event) => {
    const page = Math.floor(list.clientHeight / ROW_HEIGHT) - 1;
    const steps = { ArrowUp: -1, k: -1, ArrowDown: 1, j: 1, PageUp: -page, PageDown: page };
    const next = moved(event.key, selected, entries.length, steps);
    if (next === undefined || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    select(next);
  };

  return (matching) => {
    entries = matching;
    list.ariaRowCount = String(entries.length + 1);
    rows.style.height = `${entries.length * ROW_HEIGHT}px`;
    select(0);
  };
}
