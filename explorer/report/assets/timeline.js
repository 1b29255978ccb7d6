const TIMELINE_STEPS = 200;

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/**
 * Draws how many requests were known at each moment. A curve that still rises at its end was cut short.
 * @param {number[]} times in order
 * @param {number} seconds how long the run took
 */
function drawTimeline(times, seconds) {
  const span = Math.max(seconds, (times.at(-1) ?? 0) - (times[0] ?? 0), 0.1);
  let line = "M0 100";
  let known = 0;
  for (let step = 1; step <= TIMELINE_STEPS; step++) {
    while (known < times.length && times[known] - times[0] <= span * (step / TIMELINE_STEPS)) known++;
    line += `V${100 - (97 * known) / (times.length || 1)}H${(100 * step) / TIMELINE_STEPS}`;
  }
  const chart = byId("timeline");
  chart.children[0].setAttribute("d", `${line}V100Z`);
  chart.children[1].setAttribute("d", line);
  chart.ariaLabel = byId("span").textContent = `${figure(times.length)} in ${duration(span)}`;
}
