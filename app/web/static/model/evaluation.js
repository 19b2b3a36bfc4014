// What `counterflow evaluate` adds to a model's quality.

import { h } from "../dom.js";
import { count, decimal, duration, number, percent, signed } from "../format.js";
import { section } from "../panel.js";
import { table } from "../widgets.js";

const TONES = { better: "on_track", worse: "at_risk" };
const FORMATS = { auc: decimal, brier: decimal, mae: duration };
const ORDERS = { model: "By this model’s risk", against: "By the other model’s risk", time_left: "Least time left first", oldest_first: "Oldest first", random: "At random", perfect: "With hindsight" };

export function comparisonPanel({ model, against, cases, result, verdict, measures }) {
  const rows = measures.map(({ key, name, difference, interval, ...figures }) => {
    const format = FORMATS[key] ?? percent;
    const change = (value) => (value === null ? format(null) : signed(value, format));
    return [name, format(figures.model), format(figures.against), change(difference), interval?.map(change).join(" to ")];
  });
  return [
    h(`p.verdict.${TONES[result] ?? "abstain"}`, {}, verdict),
    section({ title: "Against the other model", note: `On the same ${count(cases, "case")}.` },
      table("Comparison", ["Measure", ...[model, against].map(({ name, version }) => `${name} ${version}`), "Difference", "95% interval"], rows),
    ),
  ];
}

export const morningsPanel = ({ top, days, mean, summary }) =>
  section({ title: "As a morning’s worklist", note: summary },
    days.length > 0 && table("Mornings", ["Order", `Bad endings among the first ${top}`],
      Object.entries(ORDERS).filter(([order]) => order in mean).map(([order, name]) => [name, number(Math.round(10 * mean[order]) / 10)]),
    ),
  );
