// Where the case on the bench comes from: an example, an open case, pasted JSON, or nothing yet.

import { ask, get } from "../api.js";
import { h, put } from "../dom.js";
import { clipped, percent } from "../format.js";
import { failure } from "../panel.js";
import { button, field, options } from "../widgets.js";

const TRACE_KEYS = ["events", "history", "attributes", "finished", "as_of"];
const BLANK = { title: "New trace", trace: { events: [] } };

const example = (trace, at) => ({ title: `Example ${at + 1}`, trace });

export const firstExample = ({ examples }) => (examples.length ? example(examples[0], 0) : BLANK);

export const openCases = (card, limit) => get("uncertainty/cases", { model: card.name, limit });

/** The trace that the service reads in a request, whatever its form and other options. */
function traceIn(card, request) {
  const given = TRACE_KEYS.filter((key) => key in request).map((key) => [key, request[key]]);
  return ask("trace", card, Object.fromEntries(given));
}

/** An open case's events are personal data, which only the audit log holds. */
export async function reopen(card, { case_id: id, request_id: requestId, position }) {
  const { request } = await get(`audit/${requestId}`).catch((error) => {
    throw error.status === 403 ? new Error("Opening a real case shows its data, which takes an admin key.") : error;
  });
  if (!request) throw new Error(`The events of case ${id} are no longer kept.`);
  return { title: `Case ${id}`, trace: await traceIn(card, position === null ? request : request.traces[position]) };
}

export function sourcePicker(session, open) {
  const { card } = session;
  const problem = h("div");
  const picker = h("select", { "aria-label": "Case", onchange: () => choose(choices[picker.value]) });
  const choices = [];
  const current = h("option", { value: "", hidden: true }, session.title);

  function group(label, entries) {
    const pairs = entries.map(([text, load]) => [choices.push(load) - 1, text]);
    if (pairs.length) picker.append(h("optgroup", { label }, options(pairs)));
  }
  async function choose(load) {
    try {
      const chosen = await load();
      put(problem);
      put(current, chosen.title);
      open(chosen);
    } catch (error) {
      put(problem, failure(error));
      picker.value = "";
    }
  }
  const show = (chosen) => choose(() => chosen).then(() => (picker.value = ""));

  picker.append(current);
  group("Examples", card.examples.map((trace, at) => [`Example ${at + 1}: up to ${clipped(trace.events.at(-1)?.activity ?? "", 40)}`, () => example(trace, at)]));
  picker.value = "";
  openCases(card, 30).then(
    (rows) => group("Open cases", rows.map((row) => [`${row.case_id} (${percent(row.probability)} risk)`, () => reopen(card, row)])),
    (error) => put(problem, failure(error)),
  );
  const dialog = pasteDialog(card, show);
  return h("div.source", {},
    picker,
    h("div.row", {}, button("Paste JSON", () => dialog.showModal()), button("New trace", () => show(BLANK))),
    problem,
    dialog,
  );
}

function pasteDialog(card, show) {
  const text = h("textarea", { rows: 12, required: true, spellcheck: "false", placeholder: '{"events": ["…", "…"]}' });
  const problem = h("div");
  async function onsubmit(event) {
    event.preventDefault();
    try {
      const pasted = JSON.parse(text.value);
      show({ title: "Pasted trace", trace: await ask("trace", card, Array.isArray(pasted) ? { events: pasted } : pasted) });
      put(problem);
      dialog.close();
    } catch (error) {
      put(problem, failure(error));
    }
  }
  const dialog = h("dialog", { "aria-label": "Paste JSON" },
    h("form.stack", { onsubmit },
      field("A trace, as it would be sent to /predict", text),
      problem,
      h("div.row", {}, h("button.primary", {}, "Load"), button("Cancel", () => dialog.close())),
    ),
  );
  return dialog;
}
