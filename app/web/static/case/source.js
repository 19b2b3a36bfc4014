// Where the case on the bench comes from: an example, an open case, pasted JSON, or nothing yet.

import { get, readTrace } from "../api.js";
import { h, put } from "../dom.js";
import { clipped, percent } from "../format.js";
import { failure } from "../panel.js";
import { button, options } from "../widgets.js";
import { jsonDialog } from "./json.js";

const TRACE_KEYS = ["case_id", "events", "history", "attributes", "finished", "as_of"];

const unedited = (title, trace) => ({ title, trace, earlier: [] });
const blank = () => unedited("New trace", { events: [] });
const example = (trace, at) => unedited(`Example ${at + 1}`, trace);

export const erased = () => unedited("The case has been erased", { events: [] });

export const firstExample = ({ examples }) => (examples.length ? example(examples[0], 0) : blank());

export const openCases = (card, limit) => get("uncertainty/cases", { model: card.name, limit });

/** The trace that the service reads in a request, whatever its form and other options. */
function traceIn(card, request) {
  const given = TRACE_KEYS.filter((key) => key in request).map((key) => [key, request[key]]);
  return readTrace(card, Object.fromEntries(given));
}

/** An open case's events are personal data, which only the audit log holds. */
export async function reopen(card, { case_id: id, request_id: requestId, position }) {
  const { request } = await get(`audit/${requestId}`).catch((error) => {
    throw error.status === 403 ? new Error("Opening a real case shows its data, which takes an admin key.") : error;
  });
  if (!request) throw new Error(`The events of case ${id} are no longer kept.`);
  return unedited(`Case ${id}`, await traceIn(card, position === null ? request : request.traces[position]));
}

export function sourcePicker(session, open) {
  const { card } = session;
  const problem = h("div");
  const picker = h("select", { "aria-label": "Case", onchange: () => choose(choices[picker.value], picker.value) });
  const choices = [];
  const current = h("option", { value: "", hidden: true }, session.title);

  function group(label, entries) {
    const pairs = entries.map(([text, load]) => [choices.push(load) - 1, text]);
    if (pairs.length) picker.append(h("optgroup", { label }, options(pairs)));
  }
  /** Arrow keys pass over several choices, and only the last may win. */
  async function choose(load, value = "") {
    picker.value = value;
    try {
      const chosen = await load();
      if (picker.value !== value) return;
      put(problem);
      put(current, chosen.title);
      open(chosen);
    } catch (error) {
      put(problem, failure(error));
      picker.value = "";
    }
  }

  picker.append(current);
  group("Examples", card.examples.map((trace, at) => [`Example ${at + 1}: up to ${clipped(trace.events.at(-1)?.activity ?? "", 40)}`, () => example(trace, at)]));
  picker.value = "";
  openCases(card, 30).then(
    (rows) => group("Open cases", rows.map((row) => [`${row.case_id} (${percent(row.probability)} risk)`, () => reopen(card, row)])),
    (error) => put(problem, failure(error)),
  );
  const json = jsonDialog(card, (trace) => choose(() => unedited("Pasted trace", trace)));
  return h("div.source", {},
    picker,
    h("div.row", {}, button("Paste or edit JSON", () => json.open(session.trace)), button("New trace", () => choose(blank))),
    problem,
    json.dialog,
  );
}
