import { empty } from "../panel.js";
import { dots, legend, line } from "./marks.js";
import { plot } from "./plot.js";

/**
 * Lines with a legend. A series is `[kind, name, points]`; `y` makes an axis from all their values.
 * `guide` is a mark to compare them with, and its name.
 */
export function seriesChart({ series, x, y, guide: [guide, meaning] = [], missing = "There is nothing to measure this on.", ...rest }) {
  const known = series
    .map(([kind, name, points]) => ({ kind, name, points: points.filter((point) => Number.isFinite(point.y)).map((point) => ({ ...point, kind })) }))
    .filter(({ points }) => points.length);
  if (!known.length) return empty(missing);
  const axis = y(known.flatMap(({ points }) => points.map((point) => point.y)));
  const stops = known.flatMap(({ name, points }) =>
    points.map((point) => ({ ...point, text: [`${name}: ${axis.text(point.y)}`, [x.title, x.text(point.x)].join(" "), point.note] })),
  );
  const marks = known.toReversed().flatMap(({ kind, points }) => [line(points, kind), dots(points)]);
  return [plot({ x, y: axis, marks: [guide, ...marks], stops, ...rest }), legend(...known.map(({ kind, name }) => [kind, name]), guide && ["guide", meaning])];
}
