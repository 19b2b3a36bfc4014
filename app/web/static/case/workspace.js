// A case's editor, beside all that the service says about it. Each edit asks again.

import { h } from "../dom.js";
import { empty, panel, section, slot } from "../panel.js";
import { place, remember } from "../place.js";
import { notices, select, verdict } from "../widgets.js";
import { advice } from "./advice.js";
import { diff } from "./diff.js";
import { editor } from "./editor.js";
import { riskAlong, summary } from "./risk.js";
import { rulesAtSteps, rulesReport } from "./rules.js";
import { whyChart } from "./why.js";

const METHODS = [["search", "Search"], ["revised_plus", "REVISED+"]];

const isPoor = ({ quality: { outcome } }) => outcome.grade === "poor" || outcome.better_than_chance === false;

export function workspace(card, bench, onEdit) {
  const { ask } = bench;
  let prediction = null;
  const steps = editor(card, bench, edit);
  const answer = slot(h("div", { role: "status", "aria-label": "Prediction" }));
  const risk = panel({ title: "Risk along the trace" });
  const options = panel({ title: "What to do now" });
  const why = panel({ title: "Why this risk", note: "In points of risk, as the model sees it." });
  const rules = panel({ title: "Rules" });
  const method = select(METHODS, place().method, chooseMethod, { "aria-label": "Method" });
  const changes = panel({ title: "What would change the outcome", note: "The model’s association, not proof of cause.", controls: method });

  /** An edit reopens a closed case. Its report would not carry over, and left finished it could read as a good ending. */
  function edit(changed) {
    const reopens = isClosed(bench.trace) && changed.finished;
    const trace = reopens ? { ...changed, finished: false } : changed;
    if (!bench.keep(trace)) return;
    bench.trace = trace;
    if (reopens) steps.draw();
    onEdit();
    refresh();
  }
  function adopt({ events, finished }) {
    edit({ ...bench.trace, events, finished, as_of: undefined });
    steps.draw();
  }
  function chooseMethod(chosen) {
    remember({ method: chosen });
    refresh();
  }

  const isClosed = (trace) => bench.closed && trace === bench.original;
  const subject = (trace) => (isClosed(trace) ? bench.asked : trace);

  /** An unedited case is sent as it came, so that its answer has every warning that the API would give. */
  async function predict(trace, signal) {
    const isEdited = trace !== bench.original;
    prediction = ask("predict", isEdited ? trace : bench.asked, signal);
    const before = isEdited && bench.original.events.length > 0 && ask("predict", bench.asked, signal).catch(() => null);
    return summary(card, trace, await prediction, await before);
  }
  const recommend = async (trace, signal) => advice(card, await ask("recommend", subject(trace), signal));
  async function chartRisk(trace, signal) {
    const [{ results }, now] = await Promise.all([
      ask("predict/prefixes", { ...trace, as_of: undefined, finished: trace.finished && !isClosed(trace) }, signal),
      trace.as_of && ask("predict", trace, signal),
    ]);
    return riskAlong(card, trace, results, now);
  }
  async function showWhy(trace, signal) {
    // The factors need not wait for a search.
    return whyChart(await ask("explain", { ...subject(trace), count: 1, budget_ms: 1 }, signal));
  }
  async function explain(trace, signal) {
    const [explanation, shown] = await Promise.all([ask("explain", { ...subject(trace), method: method.value }, signal), prediction.catch(() => null)]);
    const own = explanation.warnings.filter(({ code }) => !shown?.warnings.some((warning) => warning.code === code));
    return [diff(trace, explanation, adopt), notices(own.map(({ message }) => message))];
  }
  async function checkRules(trace, signal) {
    const report = await ask("conformance", trace, signal);
    steps.mark(rulesAtSteps(trace, report));
    return rulesReport(report);
  }

  function load(target, content, whenEmpty) {
    const { trace } = bench;
    target.load((signal) => (trace.events.length ? content(trace, signal) : empty(whenEmpty)));
  }
  function refresh() {
    load(answer, predict, "Add a step, or choose a case, to see its prediction.");
    load(options, recommend, "There is nothing to advise on yet.");
    load(rules, checkRules, "There is nothing to check yet.");
    load(risk, chartRisk, "There are no events yet.");
    load(why, showWhy, "There is nothing to explain yet.");
    load(changes, explain, "There is nothing to change yet.");
  }

  steps.draw();
  refresh();
  return h("div.bench", {},
    section({ title: "Steps" }, steps.element),
    h("div.stack", {}, answer.element, isPoor(card) && verdict(card), options.element, why.element, risk.element, changes.element, rules.element),
  );
}
