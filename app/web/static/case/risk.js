import { categories, linear, shares } from "../charts/axes.js";
import { area, dots, legend, level, line } from "../charts/marks.js";
import { plot } from "../charts/plot.js";
import { h } from "../dom.js";
import { duration, moment, number, percent, range, relative } from "../format.js";
import { hasDeadline } from "../outcome.js";
import { DECISIONS, notices, tile, tiles } from "../widgets.js";
import { silence } from "./trace.js";

const MOST_NAMES = 16;
const USUAL_COVERAGE = 0.9;

const REASONS = {
  ambiguous: "Like cases of either ending",
  unknown_activities: "Most of its steps are unknown",
  missing_inputs: "Too few of its inputs are given",
  outcome_observed: "The outcome is settled",
};
const ENDINGS = { undesired: "Unlike cases that end well", desired: "Unlike cases that end badly" };
const PROFILE_NOTES = { low: "A narrow interval", medium: "An interval of usual width", high: "A wide interval" };

const credible = (answer) => [answer.probability_low, answer.probability_high];

function remainingNote({ remaining_seconds_low: low, remaining_seconds_high: high }, coverage = USUAL_COVERAGE) {
  if (low === null) return "Not known for this trace";
  return high === 0 ? "The case has ended" : `${number(100 * coverage)}%: ${range([low, high], duration)}`;
}

const riskNote = (answer) => (answer.reason === "outcome_observed" ? "Known, not predicted" : `Credibly ${range(credible(answer), percent)}`);

function change(answer, original) {
  const points = Math.round(100 * answer.probability) - Math.round(100 * original.probability);
  const [kind, sign] = points > 0 ? ["at_risk", "▲"] : ["on_track", "▼"];
  return points !== 0 && h(`small.change.${kind}`, {}, ` ${sign} from ${percent(original.probability)}`);
}

function dueTile({ due_at: due }, { as_of: asOf, events, finished }) {
  if (!due) return tile("Due", moment(null), "No clock is running");
  if (finished) return tile("Due", moment(null), `The deadline was ${moment(due)}`);
  return tile("Due", relative(due, asOf ?? events.at(-1).timestamp), moment(due));
}

/** `original` is the answer from before any edit, if there has been one. */
export function summary(card, trace, answer, original) {
  return [
    tiles(
      tile("Decision", DECISIONS[answer.decision], REASONS[answer.reason] ?? ENDINGS[answer.predicted], answer.decision),
      tile("Risk", [percent(answer.probability), original && change(answer, original)], riskNote(answer)),
      hasDeadline(card) && dueTile(answer, trace),
      tile("Remaining time", duration(answer.remaining_seconds), remainingNote(answer, trace.coverage)),
      tile("Uncertainty", h("span.capital", {}, answer.profile), PROFILE_NOTES[answer.profile]),
    ),
    notices(answer.warnings.map((warning) => warning.message)),
  ];
}

/** `prefixes` are the answers right after each event. `now` also counts the silence since, which gets a point of its own. */
export function riskAlong(card, trace, prefixes, now) {
  const silent = trace.events.length + 1;
  const answers = [...prefixes, ...(silence(trace) > 0 ? [{ ...now, events_used: silent }] : [])];
  const lengths = answers.map((answer) => answer.events_used);
  const name = (length) => (length === silent ? `${duration(silence(trace))} of silence` : trace.events[length - 1].activity);
  const points = answers.map((answer, at) => ({
    x: lengths[at],
    y: answer.probability,
    kind: answer.decision,
    answer,
    text: [
      lengths[at] === silent ? `After ${name(silent)}` : `${lengths[at]}. ${name(lengths[at])}`,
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
