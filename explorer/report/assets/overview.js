/** @param {Overview["statements"][number]} statement */
function statementCard({ tone, title, text, command: offered }) {
  const className = `statement ${tone}`;
  return element(
    "article",
    { className },
    element("h2", {}, title),
    element("p", {}, text),
    command(offered),
  );
}

/** @param {Overview["parts"]} parts */
function showParts(parts) {
  const total = parts.reduce((sum, { count }) => sum + count, 0);
  byId("total").textContent = `${figure(total)} ${total === 1 ? "request" : "requests"} in all`;
  for (const { kind, name, count, meaning } of parts.filter((each) => each.count || each.kind === "scan")) {
    const share = element("span", { className: kind });
    share.style.flexGrow = String(count);
    byId("bar").append(share);
    const label = kind === "merged" ? name : link({ tab: "requests", kind }, name);
    byId("parts").append(
      element(
        "tr",
        {},
        element("td", { className: "number" }, figure(count)),
        element("th", { scope: "row" }, element("i", { className: kind }), label),
        element("td", { className: "muted long" }, meaning),
      ),
    );
  }
}

/**
 * @param {Partial<View>} view
 * @param {Pick<Section, "count" | "unit" | "question" | "answer">} section
 */
function answerCard(view, { count, unit, question, answer }) {
  const size = element("div", {}, element("b", {}, figure(count ?? 0)), ` ${unit}${count === 1 ? "" : "s"}`);
  return link(view, element("h2", {}, question), size, element("p", {}, answer));
}

/** @param {Overview} overview */
function showOverview({ statements, parts, times, seconds, trend, skipped }) {
  byId("statements").append(...statements.map(statementCard));
  const toScan = parts[0].count;
  const withInputs = LOGGED.filter((entry) => entry.kind === "scan" && entry.inputs).length;
  const answer = toScan ? `With inputs: ${figure(withInputs)}\nThe best come first.` : "Nothing was found.";
  const scan = { count: toScan, unit: "request", question: "What should I scan?", answer };
  byId("answers").append(
    answerCard({ tab: "requests", kind: "scan" }, scan),
    ...report.sections.filter((each) => each.question).map((each) => answerCard({ tab: each.id }, each)),
  );
  showParts(parts);
  drawTimeline(times, seconds);
  byId("trend").textContent = trend;
  const reasons = Object.entries(skipped).sort((a, b) => b[1] - a[1]);
  byId("left-alone").hidden = !reasons.length;
  byId("skipped").append(
    ...reasons.map(([reason, count]) =>
      element(
        "tr",
        {},
        element("td", { className: "number" }, figure(count)),
        element("td", { className: "muted long" }, reason),
      ),
    ),
  );
}
