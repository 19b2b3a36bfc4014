import { getOfModel } from "../api.js";
import { openBench } from "../case/bench.js";
import { h, put } from "../dom.js";
import { number } from "../format.js";
import { empty, failure, heading, panel, section, slot } from "../panel.js";
import { place, remember } from "../place.js";
import { field, select } from "../widgets.js";
import { axesOf, curveChart } from "./curve.js";
import { dependenceCharts, importanceChart, localChart } from "./shap.js";

const TARGETS = { outcome: "Risk", remaining_time: "Remaining time", processing_time: "Processing time" };
const ICE = { title: "This case (ICE)", note: "Its prediction, if the feature had another value now." };
const PDP = { title: "All cases (PDP)", note: "The same, averaged over a sample of training cases." };
const NO_CASE = "Add a step in the Case view to see this for a case.";
const CLOSED = "This case is closed. Untick Finished in the Case view to see it as if it still ran.";

const pairs = (names) => names.map((name) => [name, name]);

/** The trace and `next` that ask how long one of a case's own steps would take, just before it started. */
function beforeStep({ case_id, attributes, coverage, events }, at) {
  const { timestamp: _, ...next } = events[at];
  return { case_id, attributes, coverage, events: events.slice(0, at), next };
}

/** What the place names, as far as this model and this case have it. */
function choices(card, events) {
  const { target: named, feature, step } = place();
  const target = Object.hasOwn(card.curves, named) ? named : "outcome";
  const features = card.curves[target] ?? [];
  // A number makes the most telling curve, so the strongest one is shown first.
  const first = features.find((each) => card.attributes.numbers.includes(each)) ?? features[0];
  return { target, features, feature: features.includes(feature) ? feature : first, step: events[Number(step)] ? Number(step) : events.length - 1 };
}

/** Most of the view is about the model, so a case that cannot be opened takes only its own parts with it. */
async function benchOrFault(session, signal) {
  try {
    return session.may("score") ? { bench: await openBench(session, signal) } : {};
  } catch (fault) {
    if (fault.passing || fault.name === "AbortError") throw fault;
    return { fault };
  }
}

export async function uncertaintyView(session, signal) {
  const { card } = session;
  const { bench, fault } = await benchOrFault(session, signal);
  const events = bench?.trace.events ?? [];
  const curves = slot(h("div.columns"));
  const local = bench && panel({ title: "What sets this step’s interval", note: "SHAP values for the width of its processing-time interval." });
  const featurePicker = h("div");

  /** The case's curve, or the reason why it has none. */
  function ice({ target, feature, step }, signal) {
    if (!events.length) return NO_CASE;
    if (bench.closed && bench.trace.finished && target !== "processing_time") return CLOSED;
    const subject = target === "processing_time" ? beforeStep(bench.trace, step) : bench.trace;
    return bench.ask("uncertainty/ice", { ...subject, feature, target }, signal).catch((error) => {
      if (error.status !== 422) throw error;
      return error.message;
    });
  }
  async function curvePanels(signal) {
    const chosen = choices(card, events);
    const [all, own] = await Promise.all([getOfModel(card, "pdp", { feature: chosen.feature, target: chosen.target }, signal), ice(chosen, signal)]);
    const axes = axesOf(own.points ? [all, own] : [all]);
    return [bench && section(ICE, own.points ? curveChart(own, axes) : empty(own)), section(PDP, curveChart(all, axes))];
  }
  async function localPanel(signal) {
    if (!events.length) return empty(NO_CASE);
    return localChart(await bench.ask("processing-time", { ...beforeStep(bench.trace, choices(card, events).step), explain: true }, signal));
  }

  function choose(changes) {
    remember(changes);
    curves.load(curvePanels);
  }
  function chooseTarget(target) {
    choose({ target });
    const { features, feature } = choices(card, events);
    put(featurePicker, field("Feature", select(pairs(features), feature, (feature) => choose({ feature }))));
  }
  function chooseStep(step) {
    choose({ step });
    local.load(localPanel);
  }

  const { target, step } = choices(card, events);
  chooseTarget(target);
  if (card.processing_time) local?.load(localPanel);
  const coverage = bench?.trace.coverage ? `Its intervals are at ${number(100 * bench.trace.coverage)}%, and the others at 90%.` : "Intervals are at 90%.";
  return h("div.stack", {},
    heading("Uncertainty", [bench && `${bench.title}, as it stands in the Case view. `, coverage],
      field("Prediction", select(Object.entries(TARGETS).filter(([each]) => each in card.curves), target, chooseTarget)),
      featurePicker,
      card.processing_time && events.length > 0 && field("Step to time", select(events.map(({ activity }, at) => [at, `${at + 1}. ${activity}`]), step, chooseStep)),
    ),
    fault && failure(fault),
    curves.element,
    card.processing_time
      ? attributionPanels(card, local)
      : section({ title: "Processing times" }, empty("Explaining an interval’s width takes a log with start and end times, which this model’s lacks.")),
  );
}

function attributionPanels(card, local) {
  const importance = panel({ title: "What drives the width overall", note: "Mean absolute SHAP value over training steps." });
  const controls = h("div");
  const dependence = panel({ title: "Dependence by profile", note: "What each value of a feature adds to the width.", controls });
  const attribution = (signal) => getOfModel(card, "attribution", null, signal);
  importance.load(async (signal) => importanceChart(await attribution(signal)));
  dependence.load(async (signal) => {
    const { features } = await attribution(signal);
    const first = features.find(({ dependence: [point] }) => typeof point?.value === "number") ?? features[0];
    const chosen = () => features.find(({ feature }) => feature === place().depends) ?? first;
    put(controls, field("Depends on", select(pairs(features.map(({ feature }) => feature)), chosen().feature, (depends) => {
      remember({ depends });
      dependence.load(() => dependenceCharts(chosen()));
    })));
    return dependenceCharts(chosen());
  });
  return [h("div.columns", {}, local?.element, importance.element), dependence.element];
}
