// The labels under a plot: flat where they fit, else on two lines, else slanted.

import { svg } from "../dom.js";
import { clippedApart } from "../format.js";

const LETTER = 6.1; // The width of a label's letter, near enough, in pixels.
const LINE = 13;
const LONGEST_SLANTED = 24;

const widest = (texts) => LETTER * Math.max(...texts.map((text) => text.length));
const everyNth = (ticks, nth) => ticks.filter((_, at) => at % Math.ceil(nth) === 0);

function broken(text, room) {
  const space = text.lastIndexOf(" ", room / LETTER);
  return widest([text]) <= room || space < 0 ? [text] : [text.slice(0, space), text.slice(space + 1)];
}

function flat(ticks, top) {
  const labels = ticks.map(([x, lines]) =>
    lines.map((text, at) => svg("text", { x, y: top + 17 + at * LINE, "text-anchor": "middle" }, text)),
  );
  return { labels, depth: 11 + LINE * Math.max(1, ...ticks.map(([, lines]) => lines.length)) };
}

function slanted(ticks, top, room) {
  const angle = Math.max(Math.asin(Math.min(LINE / room, 1)), Math.PI / 5);
  const letters = (x) => Math.min(Math.floor(x / Math.cos(angle) / LETTER), LONGEST_SLANTED);
  const texts = ticks.map(([, text]) => text);
  const shown = everyNth(ticks, (LINE - 2) / room).map(([x, text]) => [x + 3, clippedApart(text, texts, letters(x))]);
  const labels = shown.map(([x, text]) => {
    const transform = `translate(${x} ${top + 12}) rotate(${(-angle * 180) / Math.PI})`;
    return svg("text", { transform, "text-anchor": "end" }, text);
  });
  return { labels, depth: 18 + widest(shown.map(([, text]) => text)) * Math.sin(angle) };
}

function tickLabels(axis, toX, box) {
  const ticks = axis.ticks.map(([value, text]) => [toX(value), text]);
  const room = (box.right - box.left - 12) / ticks.length;
  if (!axis.categorical) {
    const needed = widest(ticks.map(([, text]) => text)) + 4;
    return flat(everyNth(ticks, needed / room).map(([x, text]) => [x, [text]]), box.bottom);
  }
  const wrapped = ticks.map(([x, text]) => [x, broken(text, room - 4)]);
  const fits = widest(wrapped.flatMap(([, lines]) => lines)) <= room;
  return fits ? flat(wrapped, box.bottom) : slanted(ticks, box.bottom, room);
}

/** The labels and the title, and how many pixels of depth they take. */
export function bottomAxis(axis, toX, box) {
  const { labels, depth } = tickLabels(axis, toX, box);
  if (!axis.title) return { labels, depth };
  const place = { x: (box.left + box.right) / 2, y: box.bottom + depth + 11, "text-anchor": "middle" };
  return { labels: [labels, svg("text", { class: "title", ...place }, axis.title)], depth: depth + 16 };
}
