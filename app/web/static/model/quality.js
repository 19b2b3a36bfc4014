import { categories, linear, shares } from "../charts/axes.js";
import { level, line } from "../charts/marks.js";
import { seriesChart } from "../charts/series.js";
import { count, decimal, duration, percent, range } from "../format.js";
import { table, tile, tiles } from "../widgets.js";

const covered = (outcome, whose = "") => ["undesired", "desired"].map((ending) => percent(outcome[`${whose}coverage_${ending}`])).join(" / ");

export const headline = ({ outcome, promise }) =>
  tiles(
    tile("AUC on running cases", decimal(outcome.auc), `Baseline ${decimal(outcome.baseline_auc)}`),
    tile("Bad / good endings covered", covered(outcome), `Baseline ${covered(outcome, "baseline_")} · ${percent(promise)} promised`),
    tile("Abstains on", percent(outcome.abstain), `Baseline ${percent(outcome.baseline_abstain)}`),
    tile("“On track”, yet ended badly", percent(outcome.on_track_ended_badly), `Baseline ${percent(outcome.baseline_on_track_ended_badly)}`),
  );

export function qualityTable({ outcome, remaining_time: remaining, processing_time: step }) {
  const beside = (figures) => (name, key, format) => [name, format(figures[key]), format(figures[`baseline_${key}`] ?? figures.baseline?.[key])];
  const rows = (figures, ...measures) => (figures ? measures.map((measure) => beside(figures)(...measure)) : []);
  return table("Quality", ["Measure", "Model", "Baseline"], [
    ...rows(outcome,
      ["AUC", "auc", decimal],
      ["AUC: 95% interval", "auc_interval", (interval) => (interval ? range(interval, decimal) : decimal(null))],
      ["Brier score (lower is better)", "brier", decimal],
      ["Coverage of undesired endings", "coverage_undesired", percent],
      ["Coverage of desired endings", "coverage_desired", percent],
      ["Abstentions", "abstain", percent],
      ["“On track”, yet ended badly", "on_track_ended_badly", percent],
    ),
    ...rows(remaining,
      ["Remaining time: mean error", "mae", duration],
      ["Remaining time: coverage", "coverage", percent],
      ["Remaining time: width", "width", duration],
    ),
    ...rows(step,
      ["Processing time: mean error", "mae_seconds", duration],
      ["Processing time: coverage", "coverage", percent],
      ["Processing time: width", "width_seconds", duration],
    ),
  ]);
}

const byLength = (bands) => categories(bands.map(({ band }) => band), "Events so far");
const ofBands = (bands, key) => bands.map((row) => ({ x: row.band, y: row[key], note: count(row.n, "prediction") }));

export const accuracyChart = ({ outcome: { by_prefix_length: bands } }) =>
  seriesChart({
    label: "AUC by case length",
    x: byLength(bands),
    y: (values) => linear([...values, 0.5, 1]),
    guide: [level(0.5), "Chance"],
    series: [
      ["first", "Model", ofBands(bands, "auc")],
      ["baseline", "Baseline", ofBands(bands, "baseline_auc")],
    ],
  });

export const coverageChart = ({ outcome: { by_prefix_length: bands }, promise }) =>
  seriesChart({
    label: "Coverage by case length",
    x: byLength(bands),
    y: (values) => linear([...values, 0.6, 1], { text: percent }),
    guide: [level(promise), "Promise"],
    series: [
      ["third", "Undesired", ofBands(bands, "coverage_undesired")],
      ["first", "Desired", ofBands(bands, "coverage_desired")],
      ["baseline", "Baseline, undesired", ofBands(bands, "baseline_coverage_undesired")],
      ["second", "Baseline, desired", ofBands(bands, "baseline_coverage_desired")],
    ],
  });

const reliability = (bins) => (bins ?? []).map(({ predicted, observed, n }) => ({ x: predicted, y: observed, note: count(n, "prediction") }));

export const calibrationChart = ({ outcome }) =>
  seriesChart({
    label: "Observed against predicted risk",
    x: shares([1], "Predicted risk"),
    y: () => shares(),
    guide: [line([{ x: 0, y: 0 }, { x: 1, y: 1 }], "guide"), "Ideal"],
    series: [
      ["first", "Model", reliability(outcome.calibration)],
      ["baseline", "Baseline", reliability(outcome.baseline_calibration)],
    ],
  });
