const NONE = "–";
const UNITS = [
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];

const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 2, roundingPriority: "morePrecision", maximumFractionDigits: 0 });
const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 4, roundingPriority: "morePrecision", maximumFractionDigits: 0 });
const minute = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

const orNone = (format) => (value) => (value === null || value === undefined ? NONE : format(value));

export const number = orNone((value) => plain.format(value));
export const decimal = orNone((value) => value.toFixed(3));
export const percent = orNone((value) => `${Math.round(value * 100)}%`);
export const moment = orNone((value) => minute.format(new Date(value)));

export const unitOf = (seconds) => UNITS.find(([size]) => Math.abs(seconds) >= 2 * size) ?? UNITS.at(-1);

export const duration = orNone((seconds) => {
  const [size, name] = unitOf(seconds);
  return `${short.format(Math.round((10 * seconds) / size) / 10 || 0)}\u00a0${name}`;
});

/** A format that gives all these durations in the unit of the longest, so that they can be compared. */
export function inOneUnit(values) {
  const [size, name] = unitOf(Math.max(...values.map(Math.abs)));
  return (seconds) => `${short.format(Math.round((10 * seconds) / size) / 10)}\u00a0${name}`;
}

export function signed(value, format = duration) {
  const size = format(Math.abs(value));
  return size === format(0) ? size : `${value < 0 ? "−" : "+"}${size}`;
}

/** How far `time` lies from `now`. Both are ISO 8601. */
export function relative(time, now) {
  const seconds = (Date.parse(time) - Date.parse(now)) / 1000;
  return seconds < 0 ? `${duration(-seconds)} ago` : `in ${duration(seconds)}`;
}

/** A missing upper bound is one that the calibration data cannot support. */
export function range([low, high], format) {
  if (high === null) return `${format(low)} or more`;
  if (format(low) === format(high)) return `about ${format(low)}`;
  return low === 0 && high > 0 ? `up to ${format(high)}` : `${format(low)} to ${format(high)}`;
}

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export const clipped = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

const SHORTEST_PART = 4;

/** Like `clipped`, but where `others` begin alike, it skips to the part that tells this one from them. */
export function clippedApart(text, others, length) {
  const alike = others.filter((other) => other !== text && clipped(other, length) === clipped(text, length));
  if (!alike.length || length < 2 * SHORTEST_PART) return clipped(text, length);
  const head = Math.floor(length / 2) - 2;
  const room = length - head - 1;
  let shared = head;
  while (alike.every((other) => other[shared] === text[shared])) shared++;
  const lastWords = text.indexOf(" ", text.length - room - 1) + 1 || text.length - room;
  const from = Math.min(lastWords, Math.max(text.lastIndexOf(" ", shared - 1) + 1, shared - SHORTEST_PART));
  return `${text.slice(0, head)}…${clippedApart(text.slice(from), alike.map((other) => other.slice(from)), room)}`;
}
