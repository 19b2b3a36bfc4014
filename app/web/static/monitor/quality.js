// How the predictions held up against the outcomes that came in.

import { h } from "../dom.js";
import { decimal, number, percent } from "../format.js";
import { empty } from "../panel.js";
import { DECISIONS, notices, table } from "../widgets.js";

const IMMATURE = "Many of this period’s cases have not ended yet, and short ones end first, so these figures may still move.";

/** `rows` hold one figure for each model version. */
export function liveQuality(card, rows) {
  const judged = rows.filter((row) => row.n_judged);
  if (!judged.length) return empty("No case that was predicted in this period has a known outcome yet.");
  const decisions = ["at_risk", "abstain", "on_track"];
  const headings = ["Version", "Cases", "Predicted bad", "Ended badly", "AUC", ...decisions.map((decision) => `“${DECISIONS[decision]}” ended badly`)];
  return [
    table("Live quality", headings, judged.map((row) => [
      [row.model_version ?? "Not recorded", row.model_version === card.version && h("span.quiet", {}, " (serving)")],
      number(row.cases_judged),
      percent(row.rate_predicted),
      percent(row.rate_actual),
      decimal(row.auc),
      ...decisions.map((decision) => [percent(row[`rate_${decision}`]), h("span.quiet", {}, ` of ${number(row[`n_${decision}`])}`)]),
    ])),
    notices(judged.every((row) => row.mature) ? [] : [IMMATURE]),
  ];
}
