import { get } from "../api.js";
import { h } from "../dom.js";
import { decimal, duration, moment, percent, range } from "../format.js";
import { empty, heading, panel, slot } from "../panel.js";
import { place, remember } from "../place.js";
import { badge, button, field, select, table } from "../widgets.js";
import { impactTiles } from "./impact.js";
import { liveQuality } from "./quality.js";
import { trends } from "./trends.js";

const HOUR = 3600e3;
const DAY = 24 * HOUR;
const PERIODS = [
  ["1", "Last 24 hours"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["180", "Last 180 days"],
];
const STEPS = [2 * HOUR, 6 * HOUR, DAY, 7 * DAY];
const MOST_BUCKETS = 31;
const ONE_BUCKET = "1400w"; // Buckets are aligned to 1970, so this one holds the years 2024 to 2049.

const stepFrom = (time) => STEPS.find((step) => Date.now() - time <= MOST_BUCKETS * step) ?? STEPS.at(-1);

/** The rows since `from`. Where answers began later than that, they are fetched again in finer steps. */
async function rowsSince(card, from, signal, step = stepFrom(from)) {
  const rows = await get("uncertainty", { model: card.name, from, step: step / 1000 }, signal);
  const finer = rows.length ? stepFrom(Date.parse(rows[0].time)) : step;
  return finer < step ? rowsSince(card, from, signal, finer) : { rows, step };
}

export function monitorView({ card, may }) {
  const overTime = slot(h("div.stack"));
  const impact = card.recommends ? panel({ title: "Impact of advice", note: "Against the control group, since it began." }) : null;
  const quality = panel({ title: "Live quality", note: `Of the cases that have ended. Short ones end first, so these figures may still move. On held-out cases, the serving version’s AUC was ${decimal(card.quality.outcome.auc)}.` });
  // Other keys have the Worklist.
  const attention = may("work") ? null : panel({ title: "Open cases that need attention", note: "The latest answer for each, the most urgent first." });
  const period = select(PERIODS, place().days ?? "30", (days) => {
    remember({ days });
    refresh();
  });

  function refresh() {
    const [model, from] = [card.name, Date.now() - period.value * DAY];
    impact?.load(async (signal) => impactTiles(card, await get("impact", { model }, signal)));
    quality.load(async (signal) => liveQuality(card, await get("uncertainty", { model, from, step: ONE_BUCKET, by_version: true }, signal)));
    overTime.load(async (signal) => trends(await rowsSince(card, from, signal), card.quality.promise));
    attention?.load(async (signal) => casesTable(await get("uncertainty/cases", { model, limit: 12 }, signal)));
  }

  refresh();
  return h("div.stack", {},
    heading("Monitor", "From stored predictions. What is tried on this page is not among them.", field("Period", period), button("Refresh", refresh)),
    impact?.element,
    quality.element,
    overTime.element,
    attention?.element,
  );
}

function casesTable(rows) {
  if (!rows.length) return empty("No case is open. Predictions that carry a case_id appear here until its outcome is posted.");
  return table("Open cases", ["Case", "Decision", "Risk", "Credibly", "Uncertainty", "Remaining", "Events", "Last asked"], rows.map((row) => [
    row.case_id,
    badge(row.decision),
    h("strong", {}, percent(row.probability)),
    range([row.probability_low, row.probability_high], percent),
    row.profile,
    duration(row.remaining_seconds),
    row.events_used,
    moment(row.time),
  ]));
}
