// The case on the bench, as the place names it: an `example`, a stored `case`, a `pasted` body or a `blank` trace.
// Once it has been changed, `edited` holds the trace as it is now.

import { get, post } from "../api.js";
import { advance, place, redraw, remember } from "../place.js";

const SOURCES = ["example", "case", "pasted", "record", "blank"];
const KEYS = [...SOURCES, "edited", "step"];

const benchIn = (choices) => Object.fromEntries(KEYS.map((key) => [key, choices[key]]));

/** What the bench held before each edit and each change of case. */
const earlier = [];
const keepForUndo = () => earlier.push({ ...benchIn(place()), model: place().model });

export function putOnBench(source) {
  keepForUndo();
  advance({ ...source, ...benchIn(source), view: "case" });
}

export const canUndo = () => earlier.length > 0 || "edited" in place();

/** A reload forgets the single edits, and Undo then takes back all of them. */
export const undo = () => remember(earlier.pop() ?? { edited: null });

function traceIn(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("The trace in this address is not whole. The link may have been cut short.");
  }
}

/** What the service no longer keeps must leave the address too. */
function gone() {
  remember({ pasted: null, edited: null });
  return Object.assign(new Error("This case is no longer kept."), { gone: true });
}

const kept = (path, query, signal) =>
  get(path, query, signal).catch((error) => {
    throw error.status === 404 ? gone() : error;
  });

/** A browser reads `.` and `..` in a path as folders, escaped or not. The service strips the space that hides them. */
const inPath = (id) => encodeURIComponent(/^\.\.?$/.test(id) ? ` ${id}` : id);

const keptCase = (card, id, signal) => kept(`cases/${inPath(id)}`, { model: card.name }, signal);

async function storedCase({ card, may }, id, signal) {
  if (!may("work")) throw new Error("Opening a real case shows its data, which takes a key with the role “work”.");
  const requireKept = () => keptCase(card, id, signal);
  const { events, trace_attributes: attributes, finished, as_of: asOf } = await requireKept();
  const original = { case_id: id, attributes, finished, as_of: finished ? undefined : asOf, events };
  // A closed case is asked about by its id, since its events alone need not show how it ended.
  return { title: `Case ${id}`, requireKept, original, closed: finished, asked: finished ? { case_id: id } : original };
}

/**
 * `record` is the audit record of a pasted case's first request. Its erasure shows there, to an admin.
 * `id` names the stored case whose JSON was edited, if it came from one.
 */
async function pastedCase({ card, may }, { pasted, record, case: id }, signal) {
  async function requireKept() {
    if (id && may("work")) await keptCase(card, id, signal);
    if (record && may("admin") && !(await kept(`audit/${encodeURIComponent(record)}`, null, signal)).request) throw gone();
  }
  if (!pasted) throw gone();
  await requireKept();
  const asked = traceIn(pasted);
  const { answer: trace } = await post("trace", card, asked, signal);
  return { title: "Pasted trace", requireKept, asked, original: { ...trace, coverage: asked.coverage ?? undefined } };
}

/** Its `original` is the trace as the service reads it, and `asked` the body as it came. */
function source(session, signal) {
  const { example = 1, case: id, pasted, record, blank } = place();
  if (pasted || record) return pastedCase(session, place(), signal);
  if (id) return storedCase(session, id, signal);
  const original = !blank && session.card.examples[example - 1];
  return original ? { title: `Example ${example}`, original } : { title: "New trace", original: { events: [] } };
}

/** Asking about an erased case would store it again, so each round of questions first looks whether it is kept. */
export async function openBench(session, signal) {
  const opened = place();
  const { title, original, asked = original, closed, requireKept } = await source(session, signal);
  let looking = null;
  function clearIfGone(error) {
    if (error.gone) redraw();
    throw error;
  }
  async function ask(path, body, asking) {
    await (looking ??= requireKept?.().catch(clearIfGone).finally(() => (looking = null)));
    return (await post(path, session.card, body, AbortSignal.any([signal, asking]))).answer;
  }
  /** A half-typed field reports its change as it leaves the screen, when the place may already name another case. */
  function keep(trace) {
    if (["model", ...SOURCES].some((key) => place()[key] !== opened[key])) return false;
    keepForUndo();
    remember({ edited: JSON.stringify(trace), step: null });
    return true;
  }
  return { title, original, asked, closed, ask, keep, trace: opened.edited ? traceIn(opened.edited) : original };
}
