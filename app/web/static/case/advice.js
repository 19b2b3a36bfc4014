// What staff can do now, and what is likely to happen anyway.

import { h } from "../dom.js";
import { number, percent } from "../format.js";
import { gainFormat, optionName } from "../outcome.js";
import { table } from "../widgets.js";

const MOST_OPTIONS = 6;

/** Each option's interval, on one scale that holds zero. */
function whiskers(options) {
  const least = Math.min(0, ...options.map((option) => option.gain_low));
  const span = Math.max(0, ...options.map((option) => option.gain_high)) - least || 1;
  const at = (gain) => `${(100 * (gain - least)) / span}%`;
  return ({ gain, gain_low: low, gain_high: high }) =>
    h(`span.whisker.${low > 0 ? "on_track" : high < 0 ? "at_risk" : "baseline"}`, { "--zero": at(0), "--low": at(low), "--high": at(high), "--at": at(gain) });
}

function optionsTables(card, options) {
  const [gain, whisker] = [gainFormat(card), whiskers(options)];
  const tableOf = (label, some) =>
    table(label, ["Option", "Gain", "Interval", "Risk", "Similar cases"], some.map((option) => [
      optionName(option),
      h("strong", {}, gain.text(option.gain)),
      [whisker(option), h("span.interval", {}, gain.interval(option))],
      percent(option.probability),
      number(option.evidence),
    ]));
  const rest = options.slice(MOST_OPTIONS);
  return [
    tableOf("Options", options.slice(0, MOST_OPTIONS)),
    rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), tableOf("More options", rest)),
    h("p.quiet", {}, `Gains are ${gain.unit}, against going on as usual. They are estimated from past cases.`),
  ];
}

export const advice = (card, { recommendation, none_because: reason, options, next }) =>
  h("div.stack.advice", {},
    recommendation ? h("p.verdict.on_track", {}, recommendation.summary) : h("p", {}, reason.message),
    options.length > 0 && h("div", {}, optionsTables(card, options)),
    next.length > 0 && h("ul.chips", { "aria-label": "Likely next" },
      h("li.quiet", {}, "Likely next"),
      next.map(({ activity, probability }) => h("li.chip", {}, activity, " ", h("strong", {}, percent(probability)))),
    ),
  );
