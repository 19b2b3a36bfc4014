import { linear, seconds, shares, times } from "../charts/axes.js";
import { blocks, legend, level } from "../charts/marks.js";
import { plot } from "../charts/plot.js";
import { seriesChart } from "../charts/series.js";
import { h } from "../dom.js";
import { count, moment, number, percent } from "../format.js";
import { empty, section } from "../panel.js";
import { tile, tiles } from "../widgets.js";

const HEIGHT = 130;
const FEWEST_STEPS = 6;

export function trends({ rows: given, step }, promise) {
  if (!given.length) return section({ title: "Over time" }, empty("The model gave no answers in this period."));
  const rows = given.map((row) => ({ ...row, x: Date.parse(row.time) }));
  const x = times(Math.min(rows[0].x, Date.now() - FEWEST_STEPS * step) - step / 2, Math.max(Date.now(), rows.at(-1).x + step / 2));
  const total = (of) => rows.reduce((sum, row) => sum + of(row), 0);
  const answers = total((row) => row.n);
  const ofAnswers = (of) => percent(answers ? total(of) / answers : null);
  const share = (key) => ofAnswers((row) => row.n * row[key]);
  const points = (key, note) => rows.map((row) => ({ x: row.x, y: row[key], note: note?.(row) }));
  const chart = (title, note, settings) => section({ title, note }, seriesChart({ label: title, x, height: HEIGHT, ...settings }));
  const judged = (row) => `Of ${count(row.n_judged, "prediction")}${row.mature ? "" : ", whose cases ended early"}`;
  const coverage = (group) => points(`coverage_${group}`, (row) => `Of ${count(row[`n_${group}`], "answer")}`);
  return [
    tiles(
      tile("Answers", number(answers), "In this period"),
      tile("Abstentions", share("share_abstain"), "Left to a person to decide"),
      tile("High uncertainty", share("share_high"), "25% is usual"),
      tile("Outcome known", ofAnswers((row) => row.n_labelled), "The case has ended"),
    ),
    h("div.columns.three", {},
      chart("Predicted and actual rate", "Of bad endings. Good advice opens a gap, and so does a model that is out of date.", {
        y: (values) => shares([...values, 0.1]),
        missing: "No outcome is known for these answers yet.",
        series: [
          ["third", "Actual", points("rate_actual", judged)],
          ["first", "Predicted", points("rate_predicted", judged)],
        ],
      }),
      chart("Live coverage", "By the time of the answer. The latest rests on the few cases that ended quickly.", {
        y: (values) => linear([...values, 0.7, 1], { text: percent }),
        guide: [level(promise), "Promise"],
        missing: "No outcome is known for these answers yet.",
        series: [
          ["third", "Undesired endings", coverage("undesired")],
          ["first", "Desired endings", coverage("desired")],
          ["second", "Remaining time", coverage("time")],
        ],
      }),
      chart("Abstentions", "A lasting rise suggests that the process has changed.", {
        y: (values) => shares([...values, 0.1]),
        series: [
          ["second", "Abstained", points("share_abstain")],
          ["third", "High uncertainty", points("share_high")],
        ],
      }),
    ),
    h("div.columns.three", {},
      section({ title: "Volume" }, volumeChart(rows, x, step)),
      chart("Width of the risk interval", null, { y: (values) => shares([...values, 0.05]), series: [["first", "Median", points("probability_width_p50")]] }),
      chart("Width of the time interval", null, {
        y: seconds,
        missing: "These answers have no remaining time.",
        series: [["first", "Median", points("remaining_width_seconds_p50")]],
      }),
    ),
  ];
}

function volumeChart(rows, x, step) {
  const points = rows.map((row) => ({ x: row.x, y: row.n, kind: "first", text: [count(row.n, "answer"), moment(row.x)] }));
  const columns = (toX, toY) => {
    const half = 0.38 * (toX(step) - toX(0));
    const edges = (centres) => centres.map((centre) => [centre - half, centre + half]);
    return blocks(points, (point) => [0, point.y], "solid", edges)(toX, toY);
  };
  const y = linear(rows.map((row) => row.n), { zero: true, whole: true });
  return [plot({ label: "Answers over time", x, y, marks: [columns], stops: points, height: HEIGHT }), legend(["first", "Answers", "solid"])];
}
