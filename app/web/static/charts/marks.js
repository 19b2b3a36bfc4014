// A mark takes points in the data's own units, and draws once the plot gives it scales to pixels.

import { h, svg } from "../dom.js";

// Shape says what colour says, for readers who cannot tell the colours apart.
const CIRCLE = "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0";
const DIAMOND = "m0-5.2l5.2 5.2l-5.2 5.2l-5.2-5.2z";
const TRIANGLE = "m0-5.4l5.2 9h-10.4z";
const SHAPES = { medium: DIAMOND, second: DIAMOND, abstain: DIAMOND, baseline: DIAMOND, high: TRIANGLE, third: TRIANGLE, at_risk: TRIANGLE };

const symbol = (kind, x, y) => svg("path", { class: `dot ${kind}`, d: `M${x} ${y}${SHAPES[kind] ?? CIRCLE}` });
const through = (pixels) => `M${pixels.join("L")}`;

export const dots = (points) => (x, y) => points.map((point) => symbol(point.kind, x(point.x), y(point.y)));

export const line = (points, kind) => (x, y) =>
  points.length > 1 && svg("path", { class: `line ${kind}`, d: through(points.map((point) => [x(point.x), y(point.y)])) });

/** `bounds` gives a point's `[low, high]`; a null high runs to the top. */
export const area = (points, bounds, kind) => (x, y) => {
  const edge = (side) => points.map((point) => [x(point.x), y(bounds(point)[side] ?? Infinity)]);
  return svg("path", { class: `area ${kind}`, d: through([...edge(0), ...edge(1).reverse()]) });
};

/** A block from low to high for each point, in its own colour. `edges` says where it starts and ends. */
export const blocks = (points, bounds, layer, edges) => (x, y) =>
  edges(points.map((point) => x(point.x))).map(([left, right], at) => {
    const [low, high] = bounds(points[at]);
    const top = y(high ?? Infinity);
    const kind = points[at].kind;
    return svg("rect", { class: `${layer} ${kind}`, x: left, width: right - left, y: top, height: Math.max(y(low) - top, 0) });
  });

/** Columns of one width, with room between them. */
export function apart(centres) {
  const half = 0.38 * Math.min(44, ...centres.slice(1).map((centre, at) => centre - centres[at]));
  return centres.map((centre) => [centre - half, centre + half]);
}

/** Narrow columns, which claim nothing about the values between them. */
export const narrow = (centres) => centres.map((centre) => [centre - 4, centre + 4]);

export const level = (value) => (x, y, box) =>
  svg("path", { class: "guide", d: `M${box.left} ${y(value)}H${box.right}` });

export const pointer = (value, label) => (x, y, box) => [
  svg("path", { class: "guide", d: `M${x(value)} ${box.top}V${box.bottom}` }),
  svg("text", { class: "remark", x: Math.min(x(value), box.right - 14), y: box.top - 5, "text-anchor": "middle" }, label),
];

function swatch(kind, layer) {
  if (kind === "guide") return svg("path", { class: "guide", d: "M0 7H14" });
  return layer ? svg("rect", { class: `${layer} ${kind}`, width: 14, height: 14, rx: 2 }) : symbol(kind, 7, 7);
}

/** Entries are `[kind, text]` for dots and guides, or `[kind, text, layer]` for blocks. */
export const legend = (...entries) =>
  h("ul.legend", {}, entries.filter(Boolean).map(([kind, text, layer]) =>
    h("li", {}, svg("svg", { width: 14, height: 14, "aria-hidden": "true" }, swatch(kind, layer)), text),
  ));
