// The page is one more client of the JSON API. Its key lasts as long as the tab.

const KEY = "counterflow-key";

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(KEY, key);

async function send(path, options = {}) {
  const headers = new Headers(options.body && { "Content-Type": "application/json" });
  if (hasKey()) headers.set("X-API-Key", sessionStorage.getItem(KEY));
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? `The service answered ${response.status} ${response.statusText}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = async (path, query) => (await send(query ? `${path}?${new URLSearchParams(query)}` : path)).json();

export const getOfModel = (card, part, query) => get(`models/${encodeURIComponent(card.name)}/${part}`, query);

/** Nothing asked here counts as a prediction. A real case's id goes along, so that its erasure finds these requests. */
const post = (path, card, body) => send(path, { method: "POST", body: JSON.stringify({ ...body, model: card.name, what_if: true }) });

/** For each real case, the audit record of its coming onto the bench. Its erasure shows there. */
const firstRecords = new Map();

/** The trace as the service reads it. */
export async function readTrace(card, given) {
  const response = await post("trace", card, given);
  const trace = await response.json();
  if (trace.case_id) firstRecords.set(trace.case_id, response.headers.get("X-Request-Id"));
  return trace;
}

/** Asking about an erased case would store it again. Only an admin's key can look that up. */
async function requireKept(caseId) {
  if (!firstRecords.has(caseId)) return;
  const isGone = await get(`audit/${firstRecords.get(caseId)}`).then(
    (record) => record.erased_at !== null,
    (error) => {
      if (error.status === 403) firstRecords.delete(caseId);
      else if (error.status !== 404) throw error;
      return error.status === 404;
    },
  );
  if (!isGone) return;
  dispatchEvent(new CustomEvent("case-erased", { detail: caseId }));
  throw new Error("This case has been erased.");
}

export async function ask(path, card, trace, options) {
  await requireKept(trace.case_id);
  return (await post(path, card, { ...trace, ...options })).json();
}
