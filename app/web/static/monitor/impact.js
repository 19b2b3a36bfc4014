// What advice has gained, by the cases that were drawn to get none.

import { h } from "../dom.js";
import { count, number, percent } from "../format.js";
import { gainFormat } from "../outcome.js";
import { empty } from "../panel.js";
import { tile, tiles } from "../widgets.js";

const tone = ({ gain_low: low, gain_high: high }) => (low > 0 ? "on_track" : high < 0 ? "at_risk" : "plain");

export function impactTiles(card, impact) {
  const { advised, control, followed, n_advice: given, summary } = impact;
  if (!impact.control_group && !control.cases) return empty(summary);
  const gain = gainFormat(card);
  const arm = (name, { cases, undesired_rate: rate }) => tile(name, percent(rate), `Ended badly, of ${count(cases, "case")}`);
  return h("div.stack", {},
    h("p", {}, summary),
    tiles(
      impact.gain_low === null
        ? tile("Gain for each case", number(null), "Too few cases have ended")
        : tile("Gain for each case", gain.text(impact.gain), `${gain.interval(impact)}, ${gain.unit}`, tone(impact)),
      arm("With advice", advised),
      arm("Control group", control),
      tile("Advice followed", percent(followed), `Of ${count(given, "recommendation")}`),
    ),
  );
}
