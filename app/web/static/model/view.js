// The Model view. It fetches nothing, so the report file draws it too.

import { h } from "../dom.js";
import { moment } from "../format.js";
import { section } from "../panel.js";
import { notices, verdict } from "../widgets.js";
import { actionsPanel } from "./actions.js";
import { comparisonPanel, morningsPanel } from "./evaluation.js";
import { cardFacts, counterfactualFacts } from "./facts.js";
import { accuracyChart, calibrationChart, coverageChart, headline, qualityTable } from "./quality.js";
import { rulesPanel } from "./rules.js";

export function modelView(card, rules, ruleSearch) {
  const { quality } = card;
  const { evaluated, comparison, mornings, counterfactuals: { measured } } = quality;
  const chart = (title, note, draw) => section({ title, note }, draw(quality));
  return h("div.stack", {},
    h("div.heading", {},
      h("h1", {}, card.name),
      h("p.quiet", {}, `Version ${card.version} · trained ${moment(card.trained_at)}`, evaluated && ` · evaluated on ${evaluated.log}, ${moment(evaluated.at)}`),
    ),
    comparison && comparisonPanel(comparison),
    verdict(card),
    headline(quality),
    h("div.columns.three", {},
      chart("Accuracy by case length", "AUC on running cases.", accuracyChart),
      chart("Calibration", "How often cases of each predicted risk ended badly.", calibrationChart),
      chart("Coverage by case length", "How often the prediction set held the truth.", coverageChart),
    ),
    h("div.columns", {},
      section({ title: "Quality against the baseline", note: quality.baseline }, qualityTable(quality)),
      section({ title: "Model card" }, cardFacts(card), notices([...quality.cases.notes, ...quality.counterfactuals.notes])),
    ),
    actionsPanel(card),
    mornings && morningsPanel(mornings),
    measured && section({ title: "Counterfactuals", note: "For undesired cases that the model predicts undesired." }, counterfactualFacts(measured)),
    rulesPanel(rules, ruleSearch),
  );
}
