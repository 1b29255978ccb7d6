/**
 * @param {string} text
 * @param {string} look
 */
function tableCell(text, look = "") {
  if (look === "badge" && text) return element("td", {}, badge(text));
  return element("td", { className: text.length > 24 ? `${look} long` : look }, text);
}

/** @param {Table} table */
function tableCard({ title, note, columns, rows, total }) {
  const looks = columns.map((column) => column.split(":"));
  const head = element("tr", {}, ...looks.map(([name]) => element("th", { scope: "col" }, name)));
  const body = element("tbody");
  const more = element("button", { type: "button" }, "Show more");
  const search = element("input", { type: "search", placeholder: "Filter", ariaLabel: `Filter ${title}` });
  let matching = rows;

  function showMore() {
    for (const row of matching.slice(body.rows.length, body.rows.length * 2 + CHUNK)) {
      body.append(element("tr", {}, ...row.map((text, column) => tableCell(text, looks[column][1]))));
    }
    more.hidden = body.rows.length === matching.length;
  }
  more.onclick = showMore;
  search.hidden = rows.length <= 10;
  search.oninput = () => {
    const wanted = search.value.trim().toLowerCase();
    matching = rows.filter((row) => row.join(" ").toLowerCase().includes(wanted));
    body.replaceChildren();
    showMore();
  };
  showMore();

  const count = total > rows.length ? `${figure(rows.length)} of ${figure(total)}` : figure(total);
  const heading = element("h2", {}, title, element("span", { className: "count" }, count));
  const grid = element("table", { ariaLabel: title }, element("thead", {}, head), body);
  return element(
    "article",
    {},
    element("div", { className: "heading" }, heading, element("p", {}, note), search),
    element("div", { className: "scroll" }, grid),
    more,
  );
}

/** @param {Section} section */
function sectionPanel({ tables, empty }) {
  const cards = tables.length ? tables.map(tableCard) : [element("p", { className: "empty" }, empty)];
  return element("section", { className: "tables" }, ...cards);
}
