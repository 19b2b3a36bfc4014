import { get } from "../api.js";
import { h } from "../dom.js";
import { clipped, percent } from "../format.js";
import { place } from "../place.js";
import { options } from "../widgets.js";

const OPEN_CASES = 30;
const LONGEST_NAME = 40;

/** Offers the examples and the first open cases. `choose` gets a source for the bench. */
export function casePicker({ card, may }, choose) {
  const sources = [];
  const prompt = h("option", { value: "", hidden: true }, "Choose a case…");
  const element = h("select", { "aria-label": "Case", onchange: () => choose(sources[element.value]) }, prompt);

  function group(label, entries) {
    const pairs = entries.map(([text, source]) => [sources.push(source) - 1, text]);
    if (pairs.length) element.append(h("optgroup", { label }, options(pairs)));
    show();
  }
  /** The chosen line stays selected, so that the arrow keys go on from it. */
  function show() {
    const { example, case: caseId, pasted, blank } = place();
    const isChosen = (source) => (caseId ? source.case === caseId : source.example === Number(example ?? 1));
    const at = pasted || blank ? -1 : sources.findIndex(isChosen);
    element.value = at < 0 ? "" : at;
  }

  group("Examples", card.examples.map(({ events }, at) => [`Example ${at + 1}: up to ${clipped(events.at(-1)?.activity ?? "", LONGEST_NAME)}`, { example: at + 1 }]));
  if (may("work")) {
    // The list is a shortcut, so its failure is not shown.
    get("cases", { model: card.name, lost: false, limit: OPEN_CASES }).then(
      ({ items }) => group("Open cases", items.map((row) => [`${clipped(row.case_id, LONGEST_NAME)} (${percent(row.probability)} risk)`, { case: row.case_id }])),
      () => {},
    );
  }
  return { element, show };
}
