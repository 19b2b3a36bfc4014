// How the predictions held up against the outcomes that came in.

import { h } from "../dom.js";
import { count, decimal, number, percent } from "../format.js";
import { empty } from "../panel.js";
import { DECISIONS, table } from "../widgets.js";

/** `rows` hold one figure for each model version. */
export function liveQuality(card, rows) {
  const judged = rows.filter((row) => row.n_judged);
  if (!judged.length) return empty("No case that was predicted in this period has a known outcome yet.");
  const decisions = ["at_risk", "abstain", "on_track"];
  const headings = ["Version", "Cases", "Predicted bad", "Ended badly", "AUC", ...decisions.map((decision) => `“${DECISIONS[decision]}” ended badly`)];
  return table("Live quality", headings, judged.map((row) => [
    [row.model_version ?? "Not recorded", row.model_version === card.version && h("span.quiet", {}, " (serving)")],
    number(row.cases_judged),
    percent(row.rate_predicted),
    percent(row.rate_actual),
    decimal(row.auc),
    ...decisions.map((decision) => [percent(row[`rate_${decision}`]), h("span.quiet", {}, ` of ${count(row[`n_${decision}`], "answer")}`)]),
  ]));
}
