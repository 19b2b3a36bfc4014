import { h, put, svg } from "../dom.js";

const MOVES = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** Let the pointer and the arrow keys read out a picture's stops, which are in pixels. */
export function withReadout(picture, stops, width) {
  if (!stops.length) return picture;
  const ring = svg("circle", { class: "ring", r: 8, visibility: "hidden" });
  const readout = h("div.readout", { "aria-live": "polite" });
  let current = 0;

  function show(index) {
    current = Math.max(0, Math.min(index, stops.length - 1));
    const { x, y, text } = stops[current];
    Object.entries({ cx: x, cy: y, visibility: "visible" }).forEach((pair) => ring.setAttribute(...pair));
    readout.classList.toggle("left", x > width / 2);
    put(readout, text.filter(Boolean).map((row) => h("div", {}, row)));
  }
  function hide() {
    ring.setAttribute("visibility", "hidden");
    put(readout);
  }
  function showNearest({ clientX, clientY }) {
    const { left, top } = picture.getBoundingClientRect();
    const distances = stops.map(({ x, y }) => Math.hypot(left + x - clientX, (top + y - clientY) / 4));
    show(distances.indexOf(Math.min(...distances)));
  }
  function onkeydown(event) {
    if (event.key === "Escape") hide();
    if (!(event.key in MOVES)) return;
    event.preventDefault();
    show(current + MOVES[event.key]);
  }

  picture.append(ring);
  const name = `${picture.getAttribute("aria-label")}. The arrow keys read out its values.`;
  const events = {
    onpointerdown: showNearest,
    onpointermove: showNearest,
    // A finger leaves as soon as it has tapped.
    onpointerleave: ({ pointerType }) => pointerType === "mouse" && hide(),
    onkeydown,
    onfocus: () => show(current),
    onblur: hide,
  };
  return h("div", { tabindex: 0, role: "group", "aria-label": name, ...events }, picture, readout);
}
