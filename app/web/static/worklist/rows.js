import { putOnBench } from "../case/bench.js";
import { h } from "../dom.js";
import { moment, percent, relative } from "../format.js";
import { gainFormat, hasDeadline, optionName } from "../outcome.js";
import { link, redraw } from "../place.js";
import { badge, table } from "../widgets.js";

const twoLines = (main, note) => [h("div", {}, main), note && h("div.quiet", {}, note)];
const fromNow = (time) => relative(time, new Date().toISOString());

function open(source) {
  putOnBench(source);
  redraw();
}

/** A column is `[heading, what it shows of an item]`. */
const CASE = ["Case", ({ case_id: id }) => link({ view: "case", case: id }, id, open)];
const LAST_STEP = ["Last step", (item) => twoLines(item.last_activity, [item.last_event_at && fromNow(item.last_event_at), item.resource].filter(Boolean).join(" · "))];
const DUE = ["Due", ({ due_at: due }) => (due ? twoLines(`Due ${fromNow(due)}`, moment(due)) : moment(null))];
// A case that the model refuses has no risk, and its warning says why.
const RISK = ["Risk", ({ probability, decision, warnings }) => (probability === null ? warnings[0].message : [h("strong.share", {}, percent(probability)), badge(decision)])];

const NO_ADVICE = { control_group: "In the control group" };

function adviceColumns(card) {
  const gain = gainFormat(card);
  const action = ({ recommendation: option, none_because: reason }) =>
    option ? h("strong", { title: option.summary }, optionName(option)) : h("span.quiet", {}, NO_ADVICE[reason?.code] ?? "Go on as usual");
  return [
    ["Recommendation", action],
    ["Gain", ({ recommendation: option }) => option && twoLines(h("strong", {}, gain.text(option.gain)), gain.interval(option))],
  ];
}

function rows(label, items, wanted) {
  const columns = wanted.filter(Boolean);
  return table(label, columns.map(([title]) => title), items.map((item) => columns.map(([, cell]) => cell(item))));
}

export const savableRows = (card, items) => rows("Open cases", items, [CASE, LAST_STEP, hasDeadline(card) && DUE, RISK, ...(card.recommends ? adviceColumns(card) : [])]);

export const lostRows = (card, items) => rows("Lost", items, [CASE, LAST_STEP, hasDeadline(card) && DUE]);
