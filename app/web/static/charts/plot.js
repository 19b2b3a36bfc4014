import { h, sized, svg } from "../dom.js";
import { bottomAxis } from "./labels.js";
import { withReadout } from "./readout.js";

const NARROWEST = 200;

/**
 * A chart of `marks` on the axes `x` and `y`. Its `stops` are the points `{x, y, text}` that the
 * pointer and the arrow keys can read out. `height` is that of the data, without the labels.
 */
export function plot({ label, x, y, marks, stops = [], height = 190, bare = false }) {
  return sized(h("div.chart", { "--height": `${height}px` }), (room) => {
    const width = Math.max(room, NARROWEST);
    const box = { left: 52, right: width - 16, top: bare ? 6 : 18 };
    box.bottom = box.top + height;
    const toX = (value) => box.left + 6 + x.at(value) * (box.right - box.left - 12);
    const toY = (value) => box.bottom - y.at(value) * height;
    const below = bare ? { depth: 8 } : bottomAxis(x, toX, box);
    const picture = svg("svg", { width, height: box.bottom + below.depth, role: "img", "aria-label": label },
      y.ticks.map(([value, text]) => [
        svg("path", { class: "grid", d: `M${box.left} ${toY(value)}H${box.right}` }),
        svg("text", { x: box.left - 7, y: toY(value) + 4, "text-anchor": "end" }, text),
      ]),
      below.labels,
      marks.filter(Boolean).map((mark) => mark(toX, toY, box)),
    );
    return withReadout(picture, stops.map((stop) => ({ ...stop, x: toX(stop.x), y: toY(stop.y) })), width);
  });
}
