import { get } from "../api.js";
import { openCases, reopen } from "../case/source.js";
import { h, put } from "../dom.js";
import { duration, moment, percent, range } from "../format.js";
import { empty, failure, panel, slot } from "../panel.js";
import { badge, button, field, select, table } from "../widgets.js";
import { trends } from "./trends.js";

const HOUR = 3600e3;
const DAY = 24 * HOUR;
const PERIODS = [
  { name: "Last 24 hours", length: DAY, step: HOUR },
  { name: "Last 7 days", length: 7 * DAY, step: 6 * HOUR },
  { name: "Last 30 days", length: 30 * DAY, step: DAY },
  { name: "Last 180 days", length: 180 * DAY, step: 7 * DAY },
];
const USUAL_PERIOD = 2;

export function monitorView(session) {
  const { card } = session;
  const overTime = slot(h("div.stack"));
  const attention = panel({ title: "Open cases that need attention", note: "The latest answer for each, most worrying first." });

  function choosePeriod(at) {
    const { length, step } = PERIODS[at];
    overTime.load(async () => {
      const to = Date.now();
      const from = Math.floor((to - length) / step) * step;
      const rows = await get("uncertainty", { model: card.name, from, step: step / 1000 });
      return trends(rows, { from, to, step }, card.quality.promise);
    });
  }

  choosePeriod(USUAL_PERIOD);
  attention.load(async () => casesTable(session, await openCases(card, 12)));
  return h("div.stack", {},
    h("div.heading", {},
      h("div", {}, h("h1", {}, "Monitor"), h("p.quiet", {}, "From stored predictions. What is tried on this page is not among them.")),
      field("Period", select(PERIODS.map(({ name }, at) => [at, name]), USUAL_PERIOD, choosePeriod)),
    ),
    overTime.element,
    attention.element,
  );
}

function casesTable(session, rows) {
  if (!rows.length) return empty("No case is open. Predictions that carry a case_id appear here until its outcome is posted.");
  const problem = h("div");
  async function open(row) {
    try {
      Object.assign(session, await reopen(session.card, row));
      location.hash = "#case";
    } catch (error) {
      put(problem, failure(error)).scrollIntoView({ block: "nearest" });
    }
  }
  return [
    problem,
    table("Open cases", ["Case", "Decision", "Risk", "Credibly", "Uncertainty", "Remaining", "Events", "Last asked"], rows.map((row) => [
      button(row.case_id, () => open(row), { class: "link" }),
      badge(row.decision),
      h("strong", {}, percent(row.probability)),
      range([row.probability_low, row.probability_high], percent),
      row.profile,
      duration(row.remaining_seconds),
      row.events_used,
      moment(row.time),
    ])),
  ];
}
