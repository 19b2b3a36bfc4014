import { h } from "../dom.js";

/** Horizontal bars from a common zero. Rows are `{name, value, text, kind}`. */
export function bars(label, rows) {
  const values = rows.map((row) => row.value);
  const least = Math.min(0, ...values);
  const share = (value) => `${(100 * value) / (Math.max(0, ...values) - least || 1)}%`;
  return h("ul.bars", { "aria-label": label }, rows.map(({ name, value, text, kind }) =>
    h("li", {},
      h("span", {}, name),
      h(`span.track.${kind}`, { "--zero": share(-least), "--from": share(Math.min(value, 0) - least), "--size": share(Math.abs(value)) }),
      h("span", {}, text),
    ),
  ));
}
