// The case on the bench, as the place names it: an `example`, a stored `case`, a `pasted` body or a `blank` trace.
// Once it has been changed, `edited` holds the trace as it is now.

import { get, post } from "../api.js";
import { advance, place, redraw, remember } from "../place.js";

const KEYS = ["example", "case", "position", "pasted", "record", "blank", "edited", "step"];

const benchIn = (choices) => Object.fromEntries(KEYS.map((key) => [key, choices[key]]));

/** What the bench held before each edit and each change of case. */
const earlier = [];
const keepForUndo = () => earlier.push({ ...benchIn(place()), model: place().model });

export function putOnBench(source) {
  keepForUndo();
  advance({ ...source, ...benchIn(source), view: "case" });
}

export function keepEdit(trace) {
  keepForUndo();
  remember({ edited: JSON.stringify(trace), step: null });
}

export const canUndo = () => earlier.length > 0 || "edited" in place();

/** A reload forgets the single edits, and Undo then takes back all of them. */
export const undo = () => remember(earlier.pop() ?? { edited: null });

/** What the service no longer keeps must leave the address too. */
function gone() {
  remember({ pasted: null, edited: null });
  return Object.assign(new Error("This case is no longer kept."), { gone: true });
}

/** The audit record of a request, unless its case has been erased or it has been purged. */
async function keptRecord(requestId, signal) {
  const record = await get(`audit/${encodeURIComponent(requestId)}`, null, signal).catch((error) => {
    throw error.status === 404 ? gone() : error;
  });
  if (!record.request) throw gone();
  return record;
}

/** `asked` is the body as it came, and `original` the trace that the service reads in it. */
async function read(card, asked, signal) {
  const { answer: trace } = await post("trace", card, asked, signal);
  return { asked, original: { ...trace, coverage: asked.coverage ?? undefined } };
}

async function source({ card, may }, signal) {
  const { example = 1, case: caseId, position, pasted, record, blank } = place();
  if (caseId) {
    if (!may("admin")) throw new Error("Opening a real case shows its data, which takes an admin key.");
    async function requireKept() {
      const { request } = await keptRecord(record, signal);
      const asked = position ? request.traces[position] : request;
      if (!asked) throw gone();
      return asked;
    }
    const { case_id, events, history, attributes, finished, as_of, coverage } = await requireKept();
    return { title: `Case ${caseId}`, requireKept, ...(await read(card, { case_id, events, history, attributes, finished, as_of, coverage }, signal)) };
  }
  if (pasted || record) {
    const requireKept = record && may("admin") ? () => keptRecord(record, signal) : null;
    await requireKept?.();
    if (!pasted) throw gone();
    return { title: "Pasted trace", requireKept, ...(await read(card, JSON.parse(pasted), signal)) };
  }
  const original = !blank && card.examples[example - 1];
  return original ? { title: `Example ${example}`, original } : { title: "New trace", original: { events: [] } };
}

/** Asking about an erased case would store it again, so each round of questions first looks whether it is kept. */
export async function openBench(session, signal) {
  const { title, original, asked = original, requireKept } = await source(session, signal);
  let looking = null;
  function clearIfGone(error) {
    if (error.gone) redraw();
    throw error;
  }
  async function ask(path, body, asking) {
    await (looking ??= requireKept?.().catch(clearIfGone).finally(() => (looking = null)));
    return (await post(path, session.card, body, AbortSignal.any([signal, asking]))).answer;
  }
  const { edited } = place();
  return { title, original, asked, ask, trace: edited ? JSON.parse(edited) : original };
}
