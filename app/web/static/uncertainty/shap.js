// SHAP of the processing-time interval (Mehdiyev et al., 2023, figure 3).

import { ofFeature, seconds } from "../charts/axes.js";
import { bars } from "../charts/bars.js";
import { dots, legend, level } from "../charts/marks.js";
import { plot } from "../charts/plot.js";
import { h } from "../dom.js";
import { count, duration, inOneUnit, range, signed } from "../format.js";
import { empty } from "../panel.js";
import { notices, PROFILES } from "../widgets.js";

const MOST_BARS = 9;
const MOST_CATEGORIES = 18;
const OTHER = "(other)"; // As the service names the values that its model does not know.

export function localChart({ point, conformal, profile, attribution, warnings }) {
  const { value, base, contributions } = attribution.width;
  const ranked = Object.entries(contributions).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  if (ranked.length > MOST_BARS) {
    const rest = ranked.splice(MOST_BARS - 1);
    ranked.push([count(rest.length, "other"), rest.reduce((sum, [, part]) => sum + part, 0)]);
  }
  const format = inOneUnit(ranked.map(([, part]) => part));
  return [
    h("p.lead", {},
      "About ", h("strong", {}, duration(point)), ` (${range(conformal, duration)}), with ${profile} uncertainty. `,
      "The forest’s interval is ", h("strong", {}, duration(value)), ` wide, against a usual ${duration(base)}.`,
    ),
    bars("Contributions to the width", ranked.map(([name, part]) => ({ name, value: part, text: signed(part, format), kind: part > 0 ? "widens" : "narrows" }))),
    legend(["widens", "Widens", "solid"], ["narrows", "Narrows", "solid"]),
    notices(warnings.map((warning) => warning.message)),
  ];
}

export function importanceChart({ features }) {
  const format = inOneUnit(features.map(({ width }) => width));
  return bars("Mean effect on the width", features.slice(0, MOST_BARS + 4).map(({ feature, width }) => ({ name: feature, value: width, text: format(width), kind: "neutral" })));
}

/** Of many categories, only the most frequent have room on an axis. The rest go under one name. */
function withRareAsOther(points) {
  if (typeof points[0]?.value !== "string") return points;
  const groups = [...Map.groupBy(points, ({ value }) => value).values()].sort((a, b) => b.length - a.length);
  return groups.flatMap((group, rank) => (rank < MOST_CATEGORIES ? group : group.map((point) => ({ ...point, value: OTHER }))));
}

/** One plot for each profile, on the same axes. */
export function dependenceCharts({ feature, dependence: all }) {
  const dependence = withRareAsOther(all);
  if (!dependence.length) return empty(`No explained step has a value for ${feature}.`);
  const x = ofFeature(feature, dependence.map(({ value }) => value));
  const y = seconds(dependence.map(({ contribution }) => contribution));
  return h("div.columns.three", {}, PROFILES.map((kind) => {
    const points = dependence
      .filter(({ profile }) => profile === kind)
      .map(({ value, contribution }) => ({ x: value, y: contribution, kind, text: [x.text(value), `${signed(contribution)} of width`] }));
    const label = `Effect of ${feature} on the width, under ${kind} uncertainty`;
    return h("div", {}, legend([kind, `${kind} uncertainty: ${count(points.length, "step")}`]), plot({ label, x, y, marks: [level(0), dots(points)], stops: points, height: 160 }));
  }));
}
