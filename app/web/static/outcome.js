// What a task counts as a bad ending and as a gain, in words.

import { count, number, signed } from "./format.js";

const DATE_UNITS = { Y: "year", M: "month", W: "week", D: "day" };
const TIME_UNITS = { H: "hour", M: "minute", S: "second" };

const either = (names) => names.map((name) => `“${name}”`).join(" or ");

/** In the units of the task's ISO 8601 duration, since 24 business hours are not a day. */
function limitText(limit) {
  const [date, time = ""] = limit.split("T");
  const parts = (text, units) => [...text.matchAll(/([\d.]+)(\D)/g)].map(([, amount, unit]) => count(Number(amount), units[unit]));
  return [...parts(date, DATE_UNITS), ...parts(time, TIME_UNITS)].join(" ");
}

function deadlineText({ longer_than: limit, by, due, clock }) {
  const { starts = [], stops = [], pauses = [], hours = [] } = clock ?? {};
  const limits = () => (by ? `its ${by} allows (${Object.entries(limit).map(([value, each]) => `${value} ${limitText(each)}`).join(", ")})` : limitText(limit));
  return [
    due ? `The case runs past its “${due}”` : `The case takes longer than ${limits()}`,
    starts.length > 0 && `from ${either(starts)}`,
    stops.length > 0 && `until ${either(stops)}`,
    hours.length > 0 && `counting ${[hours].flat().join(" and ")}`,
    pauses.length > 0 && `paused by ${either(pauses)}`,
  ].filter(Boolean).join(", ");
}

export const hasDeadline = ({ task: { outcome } }) => Boolean(outcome.longer_than || outcome.due);

export function outcomeText(card) {
  const { outcome } = card.task;
  if (hasDeadline(card)) return deadlineText(outcome);
  return outcome.attribute ? `${outcome.attribute} is ${outcome.equals}` : `The case reaches ${either(outcome.activity)}`;
}

export const points = (share) => number(Math.round(100 * share));

/** Unless the task says what a case is worth, a gain is a fall in risk. */
export function gainFormat({ task: { value } }) {
  const isPriced = Boolean(value?.attribute || value?.undesired);
  const text = (gain) => signed(gain, isPriced ? (amount) => number(Number(amount.toPrecision(2))) : points);
  return {
    text,
    interval: ({ gain_low: low, gain_high: high }) => `${text(low)} to ${text(high)}`,
    unit: isPriced ? `in ${value.attribute ?? "the task’s unit of value"}` : "in points of risk avoided",
  };
}

export function optionName({ kind, activity, resource, attributes }) {
  if (kind === "wait") return "Wait";
  return [activity, resource && `by ${resource}`, ...Object.entries(attributes).map(([name, value]) => `with ${name} ${value}`)].filter(Boolean).join(" ");
}
