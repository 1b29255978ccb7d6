const TABS = [
  { id: "overview", name: "Overview", count: null },
  { id: "requests", name: "Requests", count: report.overview.times.length },
  ...report.sections,
];
// A link audit or a search was run for its own result.
const FIRST_TAB = TABS.find(({ id }) => id === "links" || id === "phrases") ?? TABS[0];
/** @type {Map<string, number>} How far each list that has been shown was scrolled. */
const scrolls = new Map();
let shownList = "";

/** @param {Overview} overview */
function showHeader({ sites, statements, times }) {
  const names = sites.slice(0, 3).join(", ") + (sites.length > 3 ? ` and ${sites.length - 3} more` : "");
  byId("sites").textContent = visible(names) || "No requests yet";
  document.title = `${names} · Gillnet report`;
  const began =
    times.length > 0 && `${new Date(times[0] * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  byId("facts").append(
    ...nodes([
      began && element("span", {}, began),
      ...statements.map(({ tone, title }) => element("span", { className: `badge ${tone}` }, title)),
      report.reveal
        ? element("span", {}, "Secrets are left out")
        : element("span", { className: "badge bad" }, "Holds cookies and passwords"),
    ]),
  );
}

function showTabs() {
  const tabs = TABS.map(({ id, name, count }, index) => {
    const tab = link(
      { tab: id },
      name,
      count !== null && element("span", { className: "count" }, figure(count)),
    );
    tab.role = "tab";
    tab.onkeydown = (event) => {
      const next = moved(event.key, index, TABS.length, { ArrowLeft: -1, ArrowRight: 1 });
      if (next === undefined || event.altKey) return;
      event.preventDefault();
      tabs[next].focus();
      tabs[next].click();
    };
    return tab;
  });
  byId("tabs").append(...tabs);
}

/**
 * @param {Section | undefined} section none for the requests
 * @param {View} view
 */
function showList(section, view) {
  const { cards, found, of } = section ? sectionCards(section, view) : requestsCard(view);
  const nothing = section && !of ? section.answer : "Nothing matches.";
  byId("list").replaceChildren(...(cards.length ? cards : [element("p", { className: "empty" }, nothing)]));
  byId("matches").textContent = found < of ? `${figure(found)} of ${figure(of)}` : "";
  for (const name of FILTERS) {
    const field = /** @type {HTMLInputElement | null} */ (byId("filters").querySelector(`[name=${name}]`));
    if (field && field.value !== view[name]) field.value = view[name];
  }
  byId("clear").hidden = !FILTERS.some((name) => view[name]);
  if (!section) markRoute(view.route);
}

/** Makes the page show what the address says. */
function render() {
  const view = currentView();
  const chosen = TABS.find(({ id }) => id === view.tab) ?? (view.request ? TABS[1] : FIRST_TAB);
  const section = report.sections.find((each) => each === chosen);
  const isOverview = chosen === TABS[0];
  [...byId("tabs").children].forEach((tab, index) => {
    Object.assign(tab, {
      ariaSelected: String(TABS[index] === chosen),
      tabIndex: TABS[index] === chosen ? 0 : -1,
    });
  });
  const list = [chosen.id, ...FILTERS.map((name) => view[name])].join("\n");
  const isNewList = list !== shownList;
  scrolls.set(shownList, byId("list").scrollTop);
  shownList = list;
  document.body.dataset.tab = chosen.id;
  byId("panel").ariaLabel = chosen.name;
  byId("overview").hidden = !isOverview;
  byId("lists").hidden = isOverview;
  showDetail(section, isOverview ? { ...view, ...CLOSED } : view);
  if (isNewList && !isOverview) {
    showList(section, view);
    byId("list").scrollTop = scrolls.get(list) ?? 0;
  }
  for (const row of byId("list").querySelectorAll(".opens")) row.ariaSelected = String(isOpen(row, view));
  byId("list").querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
}

function closeDetail() {
  /** @type {HTMLElement | null} */
  const row = byId("list").querySelector("[aria-selected=true]");
  go(CLOSED);
  row?.focus();
}

function listen() {
  window.onhashchange = render;
  byId("close").onclick = closeDetail;
  byId("clear").onclick = () => go(Object.fromEntries(FILTERS.map((name) => [name, ""])));
  byId("filters").oninput = ({ target }) => {
    const { name, value } = /** @type {HTMLInputElement} */ (target);
    go({ ...CLOSED, [name]: value }, name === "q" && Boolean(currentView().q && value));
  };
  byId("search").onkeydown = (event) => {
    /** @type {HTMLElement | null} */
    const first = byId("list").querySelector(".opens");
    if (!first || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    first.focus();
    go({ ...CLOSED, ...opensOn.get(first) });
  };
  document.onkeydown = (event) => {
    if (event.target instanceof HTMLInputElement) return;
    if (event.key === "Escape") closeDetail();
    if (event.key !== "/") return;
    event.preventDefault();
    if (byId("lists").hidden) go({ tab: "requests" });
    byId("search").focus();
  };
  byId("theme").onclick = () => {
    const { style } = document.documentElement;
    const dark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = dark ? "light" : "dark";
  };
}

showHeader(report.overview);
showOverview(report.overview);
showTabs();
fillRequestFilters();
listen();
render();
