import { ask } from "../api.js";
import { categories, linear, shares } from "../charts/axes.js";
import { area, dots, legend, level, line } from "../charts/marks.js";
import { plot } from "../charts/plot.js";
import { h } from "../dom.js";
import { duration, percent, range } from "../format.js";
import { DECISIONS, notices, tile, tiles } from "../widgets.js";

const MOST_NAMES = 16;

const REASONS = {
  ambiguous: "Like cases of either ending",
  unknown_activities: "Most of its steps are unknown",
  missing_inputs: "Too few of its inputs are given",
  outcome_observed: "The outcome has already occurred",
};
const ENDINGS = { undesired: "Unlike cases that end well", desired: "Unlike cases that end badly" };
const PROFILE_NOTES = { low: "A narrow interval", medium: "An interval of usual width", high: "A wide interval" };

const credible = (answer) => [answer.probability_low, answer.probability_high];

function remainingNote({ remaining_seconds_low: low, remaining_seconds_high: high }) {
  if (low === null) return "Not known for this trace";
  return high === 0 ? "The case has ended" : `90%: ${range([low, high], duration)}`;
}

function change(answer, original) {
  const points = Math.round(100 * answer.probability) - Math.round(100 * original.probability);
  const [kind, sign] = points > 0 ? ["at_risk", "▲"] : ["on_track", "▼"];
  return points !== 0 && h(`small.change.${kind}`, {}, ` ${sign} from ${percent(original.probability)}`);
}

/** `original` is the answer from before any edit, if there has been one. */
export function summary(answer, original) {
  return [
    tiles(
      tile("Decision", DECISIONS[answer.decision], REASONS[answer.reason] ?? ENDINGS[answer.predicted], answer.decision),
      tile("Risk", [percent(answer.probability), original && change(answer, original)], `Credibly ${range(credible(answer), percent)}`),
      tile("Remaining time", duration(answer.remaining_seconds), remainingNote(answer)),
      tile("Uncertainty", h("span.capital", {}, answer.profile), PROFILE_NOTES[answer.profile]),
    ),
    notices(answer.warnings.map((warning) => warning.message)),
  ];
}

export async function riskAlong(card, trace) {
  const { results: answers } = await ask("predict/prefixes", card, trace);
  const lengths = answers.map((answer) => answer.events_used);
  const name = (length) => trace.events[length - 1].activity;
  const points = answers.map((answer, at) => ({
    x: lengths[at],
    y: answer.probability,
    kind: answer.decision,
    answer,
    text: [
      `${lengths[at]}. ${name(lengths[at])}`,
      `Risk ${percent(answer.probability)} (${range(credible(answer), percent)})`,
      DECISIONS[answer.decision],
    ],
  }));
  const x = trace.events.length <= MOST_NAMES ? categories(lengths, null, name) : linear(lengths, { title: "Events so far", whole: true });
  const marks = [area(points, ({ answer }) => credible(answer), "neutral"), level(card.threshold), line(points, "neutral"), dots(points)];
  return [
    plot({ label: "Risk after each event", x, y: shares(), marks, stops: points, height: 140 }),
    legend(...Object.entries(DECISIONS), ["neutral", "Credible interval", "area"], ["guide", "Threshold"]),
  ];
}
