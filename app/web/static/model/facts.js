import { h } from "../dom.js";
import { count, number, percent } from "../format.js";
import { outcomeText } from "../outcome.js";

const facts = (rows) =>
  h("dl.facts", {}, Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]));

export function cardFacts(card) {
  const { task, threshold, activities, quality: { cases, counterfactuals, evaluated } } = card;
  const used = `${count(cases.used, "case")}, ${percent(cases.undesired / cases.used)} undesired`;
  const leftOut = Object.entries(cases.dropped).map(([reason, amount]) => h("div", {}, `${number(amount)} ${reason}`));
  return facts({
    "Undesired outcome": outcomeText(card),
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
