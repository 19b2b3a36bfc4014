// Counterfactuals aligned under the trace: one column for each event, and one for each added step.

import { h, sized } from "../dom.js";
import { count, percent } from "../format.js";
import { empty } from "../panel.js";
import { badge, notices, tryButton } from "../widgets.js";

const COLUMN = 84; // The narrowest readable step, in pixels.
const SIGNS = { added: "+", removed: "−", replaced: "→", moved: "↔" };

/** What the edits put before each event, and what they do to the event itself. */
function changes(edits) {
  const before = new Map();
  const at = new Map();
  const add = (position, cell) => before.set(position, [...(before.get(position) ?? []), cell]);
  for (const { op, position, activity, to } of edits) {
    if (op === "insert") add(position, { kind: "added", activity });
    else at.set(position, { kind: op === "replace" ? "replaced" : "removed", activity });
    if (op === "move") add(to, { kind: "moved", activity });
  }
  return { before, at };
}

/** Each column is a list of cells: the trace's, then each counterfactual's. */
function align(events, counterfactuals) {
  const rows = [[], ...counterfactuals.map(({ edits }) => edits)].map(changes);
  return [...events, null].flatMap((event, position) => {
    const added = rows.map(({ before }) => before.get(position) ?? []);
    const columns = Array.from({ length: Math.max(...added.map((cells) => cells.length)) }, (_, nth) => added.map((cells) => cells[nth]));
    return event ? [...columns, rows.map(({ at }) => at.get(position) ?? { kind: "kept", activity: event.activity })] : columns;
  });
}

/** Fold the unchanged runs, keeping as many steps beside each change as there is room for. */
function folded(columns, room) {
  const changed = columns.flatMap((cells, at) => (cells.some((cell) => cell?.kind !== "kept") ? [at] : []));
  const distances = columns.map((_, at) => Math.min(...changed.map((other) => Math.abs(other - at))));
  function keeping(context) {
    const kept = [];
    let skipped = 0;
    columns.forEach((cells, at) => {
      skipped = distances[at] > context ? skipped + 1 : 0;
      if (skipped > 1) kept.pop();
      kept.push(skipped > 1 ? cells.map(() => ({ kind: "folded", activity: count(skipped, "step") })) : cells);
    });
    return kept;
  }
  for (let context = room; context > 0; context--) {
    if (keeping(context).length <= room) return keeping(context);
  }
  return keeping(0);
}

const cell = (step) =>
  step
    ? h(`li.${step.kind}`, { title: step.activity }, h("span", {}, SIGNS[step.kind] && h("b", { role: "img", "aria-label": step.kind }, `${SIGNS[step.kind]} `), step.activity))
    : h("li.gap", { "aria-hidden": "true" });

const lane = (columns, row, title, { probability, decision }, action) =>
  h("div.lane", {},
    h("div.caption", {}, h("p", {}, title), h("strong", {}, `${percent(probability)} risk`), badge(decision), action),
    h("ol", {}, columns.map((cells) => cell(cells[row]))),
  );

/** A trace that holds the outcome activity is explained up to it, so later events are in no counterfactual. */
function explainedPart(events, { events: changed, edits }) {
  const made = (kind) => edits.filter(({ op }) => op === kind).length;
  return events.slice(0, changed.length - made("insert") + made("delete"));
}

export function diff(trace, explanation, adopt) {
  const { counterfactuals, none_because: why, truncated } = explanation;
  if (!counterfactuals.length) return empty(why.message);
  const columns = align(explainedPart(trace.events, counterfactuals[0]), counterfactuals);
  const lanes = sized(h("div.diff", { role: "group", "aria-label": "The case and its counterfactuals" }), (width) => {
    const room = Math.floor(width / COLUMN);
    const shown = folded(columns, room);
    return h("div", { "--columns": Math.min(shown.length, room) },
      lane(shown, 0, "As it stands", explanation, h("span.no-action")),
      counterfactuals.map((other, at) => lane(shown, at + 1, other.summary, other, tryButton(() => adopt(other)))),
    );
  });
  return [lanes, notices(truncated ? ["The search ran out of time, so there may be closer ones."] : [])];
}
