import { ask } from "../api.js";
import { h } from "../dom.js";
import { empty, panel, section, slot } from "../panel.js";
import { button, notices, select, verdict } from "../widgets.js";
import { diff } from "./diff.js";
import { editor } from "./editor.js";
import { riskAlong, summary } from "./risk.js";
import { rulesAtSteps, rulesReport } from "./rules.js";
import { sourcePicker } from "./source.js";

const METHODS = [["search", "Search"], ["revised_plus", "REVISED+"]];

/** `session.earlier` holds the trace as it was before each edit, the original first. */
export function caseView(session) {
  const { card } = session;
  let method = "search";
  let prediction = null;
  const steps = editor(session, edit);
  const undo = button("Undo", () => show({ trace: session.earlier.pop() }), { class: "small" });
  const answer = slot(h("div", { role: "status", "aria-label": "Prediction" }));
  const risk = panel({ title: "Risk along the trace" });
  const rules = panel({ title: "Rules" });
  const advice = panel({
    title: "What would change the outcome",
    note: "The model’s association, not proof of cause.",
    controls: select(METHODS, method, chooseMethod, { "aria-label": "Method" }),
  });

  function edit(trace) {
    session.earlier.push(session.trace);
    session.trace = trace;
    refresh();
  }
  function show(change) {
    Object.assign(session, change);
    steps.draw();
    refresh();
  }
  function adopt(events) {
    edit({ ...session.trace, events, as_of: undefined });
    steps.draw();
  }
  function chooseMethod(chosen) {
    method = chosen;
    load(advice, explain, "There is nothing to change yet.");
  }

  async function predict(trace) {
    const [original] = session.earlier;
    prediction = ask("predict", card, trace);
    return summary(...(await Promise.all([prediction, original?.events.length ? ask("predict", card, original) : null])));
  }
  async function explain(trace) {
    const [explanation, shown] = await Promise.all([ask("explain", card, trace, { method }), prediction.catch(() => null)]);
    const own = explanation.warnings.filter(({ code }) => !shown?.warnings.some((warning) => warning.code === code));
    return [diff(trace, explanation, adopt), notices(own.map(({ message }) => message))];
  }
  async function checkRules(trace) {
    const report = await ask("conformance", card, trace);
    if (trace === session.trace) steps.mark(rulesAtSteps(trace, report));
    return rulesReport(report);
  }

  function load(place, content, whenEmpty) {
    const { trace } = session;
    place.load(() => (trace.events.length ? content(trace) : empty(whenEmpty)));
  }
  function refresh() {
    undo.disabled = !session.earlier.length;
    load(answer, predict, "Add a step, or choose a case, to see its prediction.");
    load(rules, checkRules, "There is nothing to check yet.");
    load(risk, (trace) => riskAlong(card, trace), "There are no events yet.");
    chooseMethod(method);
  }

  show({});
  return h("div.bench", {},
    h("h1.unseen", {}, "Case"),
    section({ title: "Case", controls: undo }, sourcePicker(session, show), steps.element),
    h("div.stack", {}, answer.element, (card.quality.outcome.grade === "poor" || card.quality.outcome.better_than_chance === false) && verdict(card), risk.element, advice.element, rules.element),
  );
}
