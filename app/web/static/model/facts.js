import { h } from "../dom.js";
import { count, duration, number, percent } from "../format.js";

const facts = (rows) =>
  h("dl.facts", {}, Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]));

/** The card spells a deadline as an ISO 8601 duration, in which a year is 365 days. */
function deadlineSeconds(text) {
  const sizes = { Y: 365 * 86400, D: 86400, H: 3600, M: 60, S: 1 };
  return [...text.matchAll(/([\d.]+)(\D)/g)].reduce((sum, [, amount, unit]) => sum + amount * sizes[unit], 0);
}

function outcomeText({ activity, attribute, equals, longer_than: deadline }) {
  if (deadline) return `The case takes longer than ${duration(deadlineSeconds(deadline))}`;
  return attribute ? `${attribute} is ${equals}` : activity.join(" or ");
}

export function cardFacts({ task, threshold, activities, quality: { cases, counterfactuals, evaluated } }) {
  const used = `${count(cases.used, "case")}, ${percent(cases.undesired / cases.used)} undesired`;
  const leftOut = Object.entries(cases.dropped).map(([reason, amount]) => h("div", {}, `${number(amount)} ${reason}`));
  return facts({
    "Undesired outcome": outcomeText(task.outcome),
    "Predicted undesired from": `${percent(threshold)} risk`,
    "Learned from": !evaluated && used,
    "Measured on": evaluated ? `${evaluated.log}: ${used}` : `The latest ${number(cases.held_out)}, by a fit that left them out`,
    "Left out": leftOut.length > 0 && leftOut,
    Attributes: task.features.attributes.join(", "),
    "Steps it may advise": task.actions.controllable?.join(", "),
    "Steps that give the outcome away": counterfactuals.give_aways.join(", "),
    "Variants the VAE reconstructs": percent(counterfactuals.vae.exact_reconstruction),
    Activities: h("details", {}, h("summary", {}, number(activities.length)), activities.join(", ")),
  });
}

export const counterfactualFacts = (measured) =>
  facts({
    "Cases explained": `${percent(measured.coverage)} of ${number(measured.factuals)}`,
    "Edits in the first result": number(measured.edits),
    "First results that edit only give-away steps": percent(measured.only_give_aways),
    "Results that flip the prediction": percent(measured.flips_again),
    "Results within the rules": percent(measured.no_violation),
    "An independent model agrees": percent(measured.judge_agrees),
  });
