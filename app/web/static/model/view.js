// The Model view. It fetches nothing, so the report file draws it too.

import { h } from "../dom.js";
import { count, moment, number, percent } from "../format.js";
import { empty, section } from "../panel.js";
import { notices, ruleItem, shortList } from "../widgets.js";
import { accuracyChart, calibrationChart, coverageChart, headline, qualityTable } from "./quality.js";

export function modelView(card, rules) {
  const { quality } = card;
  const chart = (title, note, draw) => section({ title, note }, draw(quality));
  return h("div.stack", {},
    h("div.heading", {},
      h("h1", {}, card.name),
      h("p.quiet", {}, `Version ${card.version} · trained ${moment(card.trained_at)}`),
    ),
    h(`p.verdict.${quality.outcome.better_than_chance ? "on_track" : "at_risk"}`, {}, quality.outcome.verdict),
    headline(quality),
    h("div.columns.three", {},
      chart("Accuracy by case length", "AUC on running cases.", accuracyChart),
      chart("Calibration", "How often cases of each predicted risk ended badly.", calibrationChart),
      chart("Coverage by case length", "How often the prediction set held the truth.", coverageChart),
    ),
    h("div.columns", {},
      section({ title: "Quality against the baseline", note: quality.baseline }, qualityTable(quality)),
      section({ title: "Model card" }, facts(card), notices(quality.cases?.notes ?? [])),
    ),
    section({ title: "Rules", note: "Counterfactuals must keep these." },
      rules.length ? h("div.wide", {}, shortList(rules.map((rule) => ruleItem(rule)), 20)) : empty("The log shows no rule that all its cases keep."),
    ),
  );
}

function outcomeText({ activity, attribute, equals, longer_than: deadline }) {
  if (deadline) return `The case takes longer than ${deadline}`;
  return attribute ? `${attribute} is ${equals}` : activity.join(" or ");
}

function facts({ task, threshold, activities, quality: { cases = {} } }) {
  const leftOut = Object.entries(cases.dropped ?? {}).map(([reason, amount]) => h("div", {}, `${number(amount)} ${reason}`));
  const rows = {
    "Undesired outcome": outcomeText(task.outcome),
    "Predicted undesired from": `${percent(threshold)} risk`,
    "Learned from": cases.used && `${count(cases.used, "case")}, ${percent(cases.undesired / cases.used)} undesired`,
    "Measured on": cases.held_out && `${count(cases.held_out, "case")}, held out`,
    "Left out": leftOut.length > 0 && leftOut,
    Attributes: task.features?.attributes?.join(", "),
    "Steps it may advise": task.actions?.controllable?.join(", "),
    Activities: h("details", {}, h("summary", {}, number(activities.length)), activities.join(", ")),
  };
  return h("dl.facts", {}, Object.entries(rows).map(([name, value]) => value ? [h("dt", {}, name), h("dd", {}, value)] : null));
}
