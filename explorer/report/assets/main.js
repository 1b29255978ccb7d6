/** @param {CrawlReport} report */
function showHeader({ sites, ending, redacted, figures, times, entries }) {
  const names = sites.slice(0, 3).join(", ") + (sites.length > 3 ? ` and ${sites.length - 3} more` : "");
  byId("sites").textContent = names || "No requests yet";
  document.title = `${names} · Gillnet report`;
  const began = times.length
    ? `${new Date(times[0] * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC. `
    : "";
  byId("ending").textContent =
    began + (ending ? `Ended${ending.ending ? ` ${ending.ending},` : ""} because ${ending.reason}.` : "");
  byId("secrets").append(redacted ? "Secrets are left out" : element("b", {}, "Holds cookies and passwords"));

  const Parameters = new Set(entries.flatMap((entry) => entry.parameters)).size;
  for (const [name, number] of Object.entries({ ...figures, Parameters })) {
    byId("figures").append(element("div", {}, element("dt", {}, name), element("dd", {}, figure(number))));
  }
  drawTimeline(times, ending?.seconds ?? 0);
}

/**
 * @param {{ name: string, count: number | null, panel: HTMLElement }[]} pages
 * @returns {(index: number) => void} which opens one
 */
function showTabs(pages) {
  const tabs = pages.map(({ name, count, panel }, index) => {
    Object.assign(panel, { role: "tabpanel", ariaLabel: name });
    byId("panels").append(panel);
    const counter = element("span", { className: "count", hidden: count === null }, figure(count ?? 0));
    const tab = element("button", { type: "button", role: "tab" }, name, counter);
    tab.onclick = () => open(index);
    tab.onkeydown = (event) => {
      const next = moved(event.key, index, pages.length, { ArrowLeft: -1, ArrowRight: 1 });
      if (next === undefined) return;
      open(next);
      tabs[next].focus();
    };
    return tab;
  });

  /** @param {number} chosen */
  function open(chosen) {
    tabs.forEach((tab, index) => {
      tab.ariaSelected = String(index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
      pages[index].panel.hidden = index !== chosen;
    });
  }
  byId("tabs").append(...tabs);
  return open;
}

function main() {
  /** @type {CrawlReport} */
  const report = JSON.parse(byId("data").textContent);
  showHeader(report);
  const pages = [
    { name: "Requests", count: report.times.length, panel: byId("requests") },
    ...report.sections.map((section) => ({ ...section, panel: sectionPanel(section) })),
  ];
  const open = showTabs(pages);
  showRequests(report.entries, report.times.length);
  // A link audit or a search was run for its own result.
  open(["Links", "Phrases"].includes(pages[1].name) ? 1 : 0);

  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    open(0);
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

main();
