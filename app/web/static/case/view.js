import { ask } from "../api.js";
import { h } from "../dom.js";
import { empty, panel, section, slot } from "../panel.js";
import { diff } from "./diff.js";
import { editor } from "./editor.js";
import { riskAlong, summary } from "./risk.js";
import { rulesAtSteps, rulesReport } from "./rules.js";
import { sourcePicker } from "./source.js";

export function caseView(session) {
  const { card } = session;
  const steps = editor(session, refresh);
  const answer = slot(h("div", { role: "status", "aria-label": "Prediction" }));
  const risk = panel({ title: "Risk along the trace" });
  const advice = panel({ title: "What would change the outcome", note: "The model’s association, not proof of cause." });
  const rules = panel({ title: "Rules" });

  function open(chosen) {
    Object.assign(session, chosen);
    steps.draw();
    refresh();
  }

  async function checkRules(trace) {
    const report = await ask("conformance", card, trace);
    if (trace === session.trace) steps.mark(rulesAtSteps(trace, report));
    return rulesReport(report);
  }

  function refresh() {
    const { trace } = session;
    const adopt = (events) => open({ trace: { ...trace, events, as_of: undefined } });
    const loads = [
      [answer, async () => summary(await ask("predict", card, trace)), "Add a step, or choose a case, to see its prediction."],
      [advice, async () => diff(trace, await ask("explain", card, trace), adopt), "There is nothing to change yet."],
      [rules, () => checkRules(trace), "There is nothing to check yet."],
      [risk, () => riskAlong(card, trace), "There are no events yet."],
    ];
    for (const [place, load, whenEmpty] of loads) place.load(trace.events.length ? load : () => empty(whenEmpty));
  }

  open({});
  return h("div.bench", {},
    h("h1.unseen", {}, "Case"),
    section({ title: "Case" }, sourcePicker(session, open), steps.element),
    h("div.stack", {}, answer.element, risk.element, advice.element, rules.element),
  );
}
