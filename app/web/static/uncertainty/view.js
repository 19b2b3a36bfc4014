import { ask, getOfModel } from "../api.js";
import { h, put } from "../dom.js";
import { empty, panel, section } from "../panel.js";
import { field, select } from "../widgets.js";
import { curveChart } from "./curve.js";
import { dependenceCharts, importanceChart, localChart } from "./shap.js";

const TARGETS = { outcome: "Risk", remaining_time: "Remaining time", processing_time: "Processing time" };
const NO_CASE = "Add a step in the Case view to see this for a case.";

const pairs = (names) => names.map((name) => [name, name]);

/** The trace and `next` that ask how long one of a case's own steps would take, just before it started. */
function beforeStep({ case_id, attributes, events }, at) {
  const { timestamp: _, ...next } = events[at];
  return { case_id, attributes, events: events.slice(0, at), next };
}

export function uncertaintyView({ card, trace, title }) {
  const chosen = { target: "outcome", feature: null, step: trace.events.length - 1 };
  const ice = panel({ title: "This case (ICE)", note: "Its prediction, if the feature had another value now." });
  const pdp = panel({ title: "All cases (PDP)", note: "The same, averaged over a sample of training cases." });
  const local = panel({ title: "What sets this step’s interval", note: "SHAP values for the width of its processing-time interval." });
  const featurePicker = h("div");
  const ofCase = (load) => (trace.events.length ? load : () => empty(NO_CASE));

  function drawCurves() {
    const { target, feature, step } = chosen;
    const subject = () => (target === "processing_time" ? beforeStep(trace, step) : trace);
    ice.load(ofCase(async () => curveChart(await ask("uncertainty/ice", card, subject(), { feature, target }))));
    pdp.load(async () => curveChart(await getOfModel(card, "pdp", { feature, target })));
  }
  function chooseTarget(target) {
    const features = card.curves[target] ?? [];
    // A number makes the most telling curve, so the strongest one is shown first.
    const first = features.find((feature) => card.attributes.numbers.includes(feature)) ?? features[0];
    Object.assign(chosen, { target, feature: features.includes(chosen.feature) ? chosen.feature : first });
    put(featurePicker, field("Feature", select(pairs(features), chosen.feature, (feature) => {
      chosen.feature = feature;
      drawCurves();
    })));
    drawCurves();
  }
  function chooseStep(step) {
    chosen.step = Number(step);
    local.load(ofCase(async () => localChart(await ask("processing-time", card, beforeStep(trace, chosen.step), { explain: true }))));
    if (chosen.target === "processing_time") drawCurves();
  }

  if (card.processing_time) chooseStep(chosen.step);
  chooseTarget(chosen.target);
  const steps = trace.events.map(({ activity }, at) => [at, `${at + 1}. ${activity}`]);
  return h("div.stack", {},
    h("div.heading", {},
      h("div", {}, h("h1", {}, "Uncertainty"), h("p.quiet", {}, `${title}, as it stands in the Case view. Intervals are at 90%.`)),
      h("div.row", {},
        field("Prediction", select(Object.entries(TARGETS).filter(([target]) => target in card.curves), chosen.target, chooseTarget)),
        featurePicker,
        card.processing_time && steps.length > 0 && field("Step to time", select(steps, chosen.step, chooseStep)),
      ),
    ),
    h("div.columns", {}, ice.element, pdp.element),
    card.processing_time
      ? attributionPanels(card, local)
      : section({ title: "Processing times" }, empty("Explaining an interval’s width takes a log with start and end times, which this model’s lacks.")),
  );
}

function attributionPanels(card, local) {
  const importance = panel({ title: "What drives the width overall", note: "Mean absolute SHAP value over training steps." });
  const controls = h("div");
  const dependence = panel({ title: "Dependence by profile", note: "What each value of a feature adds to the width.", controls });
  const attribution = () => getOfModel(card, "attribution");
  importance.load(async () => importanceChart(await attribution()));
  dependence.load(async () => {
    const { features } = await attribution();
    const choose = (at) => dependence.load(() => dependenceCharts(features[at]));
    const first = Math.max(features.findIndex(({ dependence: [point] }) => typeof point?.value === "number"), 0);
    put(controls, field("Depends on", select(features.map(({ feature }, at) => [at, feature]), first, choose)));
    return dependenceCharts(features[first]);
  });
  return [h("div.columns", {}, local.element, importance.element), dependence.element];
}
