import { h } from "../dom.js";
import { count } from "../format.js";
import { empty } from "../panel.js";
import { ruleItem, shortList } from "../widgets.js";

export function rulesReport({ checked, violated, pending }) {
  if (!violated.length && !pending.length) return empty(checked ? `${count(checked, "rule")} checked: none is violated or pending.` : "This model has no rules.");
  const where = ({ position }) => (position === null ? "Violated" : `Violated at step ${position + 1}`);
  return shortList([
    ...violated.map((finding) => ruleItem(finding, h("span.badge.at_risk", {}, where(finding)))),
    ...pending.map((finding) => ruleItem(finding, h("span.badge.abstain", {}, "Pending"))),
  ], 4);
}

/** Where to mark each finding. One without a position goes to the last step that its rule names, if any. */
export function rulesAtSteps({ events }, { violated, pending }) {
  const named = (rule) => (event) => [`[${event.activity},`, `, ${event.activity}]`, `[${event.activity}]`].some((part) => rule.includes(part));
  const placed = (kind, word) => ({ position, rule, sentence }) => ({ kind, text: `${word}: ${sentence}`, at: position ?? events.findLastIndex(named(rule)) });
  return [...violated.map(placed("at_risk", "Violated")), ...pending.map(placed("abstain", "Pending"))];
}
