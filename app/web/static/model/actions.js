import { h } from "../dom.js";
import { count, number, percent, signed } from "../format.js";
import { gainFormat, points } from "../outcome.js";
import { section } from "../panel.js";
import { notices, table } from "../widgets.js";

const NOTE = "Raw sets the cases that had an action against the rest. Adjusted compares like with like, with a 90% interval. No overlap is where similar cases nearly all did the same.";

function effect({ raw, adjusted, adjusted_low: low, adjusted_high: high }, format) {
  return [
    raw === null ? "–" : format(raw),
    adjusted === null ? "–" : [h("strong", {}, format(adjusted)), h("span.quiet", {}, ` ${format(low)} to ${format(high)}`)],
  ];
}

export function actionsPanel(card) {
  const { actions, cases, left_out: leftOut } = card.quality.recommendations ?? {};
  if (!actions?.length) return null;
  const hasValue = actions.some(({ value }) => value);
  const headings = ["Action", `Of ${count(cases, "case")}`, "Points of risk, raw", "Adjusted", ...(hasValue ? ["Value, raw", "Adjusted"] : []), "No overlap"];
  return section({ title: "What each action does", note: NOTE },
    table("Actions", headings, actions.map((action) => [
      action.name,
      number(action.cases),
      ...effect(action.risk, (share) => signed(share, points)),
      ...(hasValue ? effect(action.value, gainFormat(card).text) : []),
      percent(action.no_overlap),
    ])),
    notices(leftOut.map((activity) => `“${activity}” is never recommended: it ends a case, or the log has too little of it.`)),
  );
}
