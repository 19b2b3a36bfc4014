// ICE and PDP, coloured by uncertainty profile (Mehdiyev et al., 2023, figure 2).

import { ofFeature, seconds, shares } from "../charts/axes.js";
import { apart, blocks, dots, legend, narrow, pointer } from "../charts/marks.js";
import { plot } from "../charts/plot.js";
import { h } from "../dom.js";
import { percent, range } from "../format.js";
import { PROFILES } from "../widgets.js";

const profileKeys = PROFILES.map((profile) => [profile, `${profile} uncertainty`]);

/** For each target, its bands as `[key, name, layer]`, the widest first. */
const BANDS = {
  outcome: [["credible", "Credible", "inner"]],
  remaining_time: [["conformal", "Conformal", "outer"], ["credible", "Credible", "inner"]],
  processing_time: [["conformal", "Conformal", "outer"], ["quantiles", "Forest’s quantiles", "inner"]],
};

/** Axes that hold all these curves, which are of one feature and target. */
export function axesOf(curves) {
  const [{ feature, target }] = curves;
  const points = curves.flatMap((curve) => curve.points);
  const bounds = points.flatMap((point) => BANDS[target].flatMap(([key]) => point[key]));
  return { x: ofFeature(feature, points.map((point) => point.value)), y: target === "outcome" ? shares() : seconds(bounds) };
}

/** No line joins the points: between two of them, a deadline or a threshold may make the curve jump. */
export function curveChart({ feature, target, points: given, current }, { x, y }) {
  const bands = BANDS[target];
  const points = given.map((point) => ({
    ...point,
    x: point.value,
    y: point.prediction,
    kind: point.profile,
    text: [
      `${x.text(point.value)}: ${y.text(point.prediction)}`,
      ...bands.map(([key, name]) => `${name}: ${range(point[key], y.text)}`),
      point.prediction_set && `Prediction set: ${point.prediction_set.join(", ")}`,
      point.profile_shares
        ? PROFILES.map((profile) => `${percent(point.profile_shares[profile])} ${profile}`).join(", ")
        : `Uncertainty: ${point.profile}`,
    ],
  }));
  const edges = x.categorical ? apart : narrow;
  const marks = [
    ...bands.map(([key, , layer]) => blocks(points, (point) => point[key], layer, edges)),
    (current ?? null) !== null && pointer(current, "now"),
    dots(points),
  ];
  return [
    plot({ label: `Prediction by ${feature}`, x, y, marks, stops: points }),
    legend(...profileKeys, ...bands.map(([, name, layer]) => ["neutral", name, layer])),
    points[0].profile_shares ? sharesChart(points, x, edges) : target === "outcome" && setsChart(points, x, edges),
  ];
}

const strip = (label, chart) => [h("p.quiet.strip", {}, label), plot({ label, ...chart, height: 40, bare: true })];

/** An outcome has no conformal interval: its conformal answer is the set of endings that still fit. */
function setsChart(points, x, edges) {
  const rows = { undesired: [0.55, 1], desired: [0, 0.45] };
  const marks = Object.entries(rows).map(([ending, row]) =>
    blocks(points.map((point) => ({ ...point, kind: "neutral" })), (point) => (point.prediction_set.includes(ending) ? row : [0, 0]), "solid", edges),
  );
  const y = { ...shares(), ticks: [[0.22, "good"], [0.78, "bad"]] };
  return strip("Endings in the conformal set", { x, y, marks });
}

function sharesChart(points, x, edges) {
  const upTo = (point, end) => PROFILES.slice(0, end).reduce((sum, profile) => sum + point.profile_shares[profile], 0);
  const marks = PROFILES.map((kind, at) =>
    blocks(points.map((point) => ({ ...point, kind })), (point) => [upTo(point, at), upTo(point, at + 1)], "solid", edges),
  );
  const y = { ...shares(), ticks: [[0, "0%"], [1, "100%"]] };
  return strip("Share of cases in each profile", { x, y, marks });
}
