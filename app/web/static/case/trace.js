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

/** A new step comes one typical gap of this case after the moment of asking. */
export function extended(trace, activity) {
  const { events, as_of: asOf } = trace;
  const gaps = events.slice(1).map((event, at) => endOf(event) - endOf(events[at])).sort((a, b) => a - b);
  const after = () => Date.parse(asOf ?? events.at(-1).timestamp) + (gaps[gaps.length >> 1] ?? HOUR);
  return { ...trace, as_of: undefined, events: [...events, { activity, timestamp: isTimed(trace) ? iso(after()) : undefined }] };
}

export const secondsIn = (trace, at) => (endOf(trace.events[at]) - endOf(trace.events[0])) / 1000;

export const silence = (trace) => Math.max((Date.parse(trace.as_of) - endOf(trace.events.at(-1))) / 1000 || 0, 0);

export const silentFor = (trace, seconds) => ({
  ...trace,
  as_of: seconds > 0 && isTimed(trace) ? iso(endOf(trace.events.at(-1)) + 1000 * seconds) : undefined,
});

const holds = (holder, name) => Object.hasOwn(holder.attributes ?? {}, name);

export const attribute = (trace, name) => [trace, ...trace.events].findLast((holder) => holds(holder, name))?.attributes[name];

/** The present value is replaced wherever it was recorded; `undefined` removes it. */
export function withAttribute(trace, name, value) {
  const present = attribute(trace, name);
  const set = (holder) => ({ ...holder, attributes: { ...holder.attributes, [name]: value } });
  if (present === undefined) return set(trace);
  const replaced = (holder) => (holds(holder, name) && holder.attributes[name] === present ? set(holder) : holder);
  return { ...replaced(trace), events: trace.events.map(replaced) };
}
