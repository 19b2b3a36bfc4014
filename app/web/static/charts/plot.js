import { h, sized, svg } from "../dom.js";
import { clipped } from "../format.js";
import { withReadout } from "./readout.js";

const LETTER = 6.3; // The width of a tick's letter, near enough, in pixels.
const SLANT = 32;

/**
 * A chart of `marks` on the axes `x` and `y`. Its `stops` are the points `{x, y, text}` that the
 * pointer and the arrow keys can read out. `height` is that of the data, without the labels.
 */
export function plot({ label, x, y, marks, stops = [], height = 190, bare = false }) {
  return sized(h("div.chart", { "--height": `${height}px` }), (width) => {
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

/** Labels lie flat where they fit. Names that do not are slanted, and what still collides is skipped. */
function bottomAxis(axis, toX, box) {
  const room = (box.right - box.left) / axis.ticks.length;
  const longest = LETTER * Math.max(...axis.ticks.map(([, text]) => text.length));
  const slanted = axis.categorical && longest + 4 > room;
  const every = Math.ceil((slanted ? 22 : longest + 4) / room);
  const depth = slanted ? 22 + longest * Math.sin((SLANT * Math.PI) / 180) : 24;
  const labels = axis.ticks.filter((_, at) => at % every === 0).map(([value, text]) => {
    const fits = slanted ? Math.floor(toX(value) / (LETTER * 0.85)) : Infinity;
    const place = `translate(${toX(value)} ${box.bottom + (slanted ? 13 : 17)}) rotate(${slanted ? -SLANT : 0})`;
    return svg("text", { transform: place, "text-anchor": slanted ? "end" : "middle" }, clipped(text, fits));
  });
  if (!axis.title) return { labels, depth };
  const centre = { class: "title", x: (box.left + box.right) / 2, y: box.bottom + depth + 11, "text-anchor": "middle" };
  return { labels: [labels, svg("text", centre, axis.title)], depth: depth + 16 };
}
