// Edits of a trace as the API spells it. Each returns a new trace and keeps the times in order.

const HOUR = 3600e3;
const iso = (milliseconds) => new Date(milliseconds).toISOString();
const endOf = (event) => Date.parse(event?.timestamp);

export const isTimed = (trace) => Boolean(trace.events[0]?.timestamp);

export const renamed = (trace, at, activity) => ({ ...trace, events: trace.events.with(at, { ...trace.events[at], activity }) });

export const without = (trace, at) => ({ ...trace, events: trace.events.toSpliced(at, 1) });

/** The step trades places with the one before it; the times stay where they were. */
export function movedUp(trace, at) {
  const [earlier, later] = trace.events.slice(at - 1, at + 1);
  const inPlaceOf = (event, { timestamp, start }) => ({ ...event, timestamp, start });
  return { ...trace, events: trace.events.toSpliced(at - 1, 2, inPlaceOf(later, earlier), inPlaceOf(earlier, later)) };
}

/** A new step comes one typical gap of this case after the moment of asking. The first comes now, if the model reads times. */
export function extended(trace, step, { timed }) {
  const { events, as_of: asOf } = trace;
  const gaps = events.slice(1).map((event, at) => endOf(event) - endOf(events[at])).sort((a, b) => a - b);
  const time = events.length ? Date.parse(asOf ?? events.at(-1).timestamp) + (gaps[gaps.length >> 1] ?? HOUR) : Date.now();
  const hasTimes = events.length ? isTimed(trace) : timed;
  return { ...trace, as_of: undefined, events: [...events, { ...step, timestamp: hasTimes ? iso(time) : undefined }] };
}

/** Times an hour apart that end now. */
export function withTimes(trace) {
  const first = Date.now() - HOUR * (trace.events.length - 1);
  const events = trace.events.map((event, at) => ({ ...event, timestamp: iso(first + at * HOUR) }));
  return { ...trace, as_of: undefined, events };
}

/** The step moves to where its new time puts it. The silence after the last step stays as long. */
export function withStep(trace, at, step) {
  const events = trace.events.with(at, step).sort((a, b) => endOf(a) - endOf(b) || 0);
  return silentFor({ ...trace, events }, silence(trace));
}

export const secondsIn = (trace, at) => (endOf(trace.events[at]) - endOf(trace.events[0])) / 1000;

export const silence = (trace) => Math.max((Date.parse(trace.as_of) - endOf(trace.events.at(-1))) / 1000 || 0, 0);

export const silentFor = (trace, seconds) => ({
  ...trace,
  as_of: seconds > 0 && isTimed(trace) ? iso(endOf(trace.events.at(-1)) + 1000 * seconds) : undefined,
});

const holds = (holder, name) => Object.hasOwn(holder.attributes ?? {}, name) && holder.attributes[name] !== undefined;

export const attribute = (trace, name) => [trace, ...trace.events].findLast((holder) => holds(holder, name))?.attributes[name];

export const attributeNames = (trace) => new Set([trace, ...trace.events].flatMap((holder) => Object.keys(holder.attributes ?? {})));

/** The present value is replaced wherever it was recorded. `undefined` removes earlier ones too, or they would carry forward. */
export function withAttribute(trace, name, value) {
  const present = attribute(trace, name);
  const set = (holder) => ({ ...holder, attributes: { ...holder.attributes, [name]: value } });
  if (present === undefined) return set(trace);
  const replaced = (holder) => (holds(holder, name) && (value === undefined || holder.attributes[name] === present) ? set(holder) : holder);
  return { ...replaced(trace), events: trace.events.map(replaced) };
}
