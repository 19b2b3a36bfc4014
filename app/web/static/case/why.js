import { bars } from "../charts/bars.js";
import { h } from "../dom.js";
import { count, percent, signed } from "../format.js";
import { points } from "../outcome.js";
import { empty } from "../panel.js";

const MOST_FACTORS = 5;
const SMALLEST = 0.005; // It would read as 0 points.

export function whyChart({ why, probability, reason }) {
  if (!why) return empty(reason === "outcome_observed" ? "The outcome is settled, so nothing is predicted." : "The model cannot read this trace.");
  const shown = why.factors.slice(0, MOST_FACTORS).filter(({ contribution }) => Math.abs(contribution) >= SMALLEST);
  const rest = why.factors.slice(shown.length);
  const together = rest.reduce((sum, { contribution }) => sum + contribution, 0);
  const rows = [...shown, ...(Math.abs(together) >= SMALLEST ? [{ sentence: `${count(rest.length, "smaller factor")}, together.`, contribution: together }] : [])];
  return h("div.why", {},
    h("p.lead", {}, "A usual case at this stage has ", h("strong", {}, percent(why.base)), " risk. This one has ", h("strong", {}, percent(probability)), "."),
    bars("Factors", rows.map(({ sentence, contribution }) => ({ name: sentence, value: contribution, text: signed(contribution, points), kind: contribution > 0 ? "at_risk" : "on_track" }))),
  );
}
