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
  [DAY, "Last 24 hours"],
  [7 * DAY, "Last 7 days"],
  [30 * DAY, "Last 30 days"],
  [180 * DAY, "Last 180 days"],
];
const STEPS = [2 * HOUR, 6 * HOUR, DAY, 7 * DAY];
const MOST_BUCKETS = 31;

/** The rows since `since`. Where answers began later than that, they are fetched again in finer steps. */
async function rowsSince(card, since) {
  const stepFrom = (time) => STEPS.find((step) => Date.now() - time <= MOST_BUCKETS * step) ?? STEPS.at(-1);
  const step = stepFrom(since);
  const rows = await get("uncertainty", { model: card.name, from: Math.floor(since / step) * step, step: step / 1000 });
  const began = rows.length ? Date.parse(rows[0].time) : since;
  return stepFrom(began) < step ? rowsSince(card, began) : { rows, step };
}

export function monitorView(session) {
  const { card } = session;
  const overTime = slot(h("div.stack"));
  const attention = panel({ title: "Open cases that need attention", note: "The latest answer for each, most worrying first." });
  const period = select(PERIODS, 30 * DAY, refresh);

  function refresh() {
    overTime.load(async () => trends(await rowsSince(card, Date.now() - period.value), card.quality.promise));
    attention.load(async () => casesTable(session, await openCases(card, 12)));
  }

  refresh();
  return h("div.stack", {},
    h("div.heading", {},
      h("div", {}, h("h1", {}, "Monitor"), h("p.quiet", {}, "From stored predictions. What is tried on this page is not among them.")),
      h("div.row", {}, field("Period", period), button("Refresh", refresh)),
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
