// An axis knows its ticks and where a value lies along it, from 0 to 1.

import { duration, moment, number, percent, unitOf } from "../format.js";

function roundStep(span, ticks) {
  const power = 10 ** Math.floor(Math.log10(span / ticks));
  return power * [1, 2, 5, 10].find((factor) => span / (power * factor) <= ticks);
}

/** `unit` makes ticks round in minutes or days, where values are seconds. */
export function linear(values, { title, text = number, tick = text, unit = 1, zero = false, whole = false } = {}) {
  const known = [...values.filter(Number.isFinite), ...(zero ? [0] : [])];
  const [least, greatest] = [Math.min(...known), Math.max(...known)];
  const step = unit * Math.max(roundStep((greatest - least) / unit || 1, 5), whole ? 1 : 0);
  const first = Math.floor(least / step + 1e-9);
  const steps = Math.max(Math.ceil(greatest / step - 1e-9) - first, 1);
  return {
    title,
    text,
    at: (value) => Math.min((value / step - first) / steps, 1),
    ticks: Array.from({ length: steps + 1 }, (_, at) => (first + at) * step).map((value) => [value, tick(value)]),
  };
}

export const shares = (values = [1], title) => linear(values, { title, text: percent, zero: true });

export function seconds(values, title) {
  const [unit, name] = unitOf(Math.max(...values.filter(Number.isFinite).map(Math.abs)));
  return linear(values, { title, unit, zero: true, text: duration, tick: (value) => `${number(value / unit)} ${name}` });
}

export function categories(names, title, text = String) {
  const places = new Map(names.map((name, at) => [name, (at + 0.5) / names.length]));
  return {
    title,
    text,
    categorical: true,
    at: (name) => places.get(name),
    ticks: names.map((name) => [name, text(name)]),
  };
}

/** The axis that suits a feature's values. */
export function ofFeature(feature, values) {
  if (values.some((value) => typeof value === "string")) return categories([...new Set(values)], feature);
  if (feature.endsWith("_seconds")) return seconds(values, feature);
  return linear(values, { title: feature, whole: values.every(Number.isInteger) });
}

const HOUR = 3600e3;

/** Milliseconds since the epoch, with ticks on the reader's own hours or midnights. */
export function times(from, to) {
  const step = HOUR * ([1, 4, 24, 48, 168].find((hours) => to - from <= 7 * HOUR * hours) ?? 336);
  const style = step < 24 * HOUR ? { hour: "2-digit", minute: "2-digit" } : { day: "numeric", month: "short" };
  const ticks = [];
  for (let time = new Date(from).setHours(0, 0, 0, 0); time <= to; time += step) {
    if (time >= from) ticks.push([time, new Date(time).toLocaleString("en-GB", style)]);
  }
  return { text: moment, at: (time) => (time - from) / (to - from), ticks };
}
