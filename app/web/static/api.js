// The page is one more client of the JSON API. Its key lasts as long as the tab.

const KEY = "counterflow-key";

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(KEY, key);

async function request(path, options = {}) {
  const headers = new Headers(options.body && { "Content-Type": "application/json" });
  if (hasKey()) headers.set("X-API-Key", sessionStorage.getItem(KEY));
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? `The service answered ${response.status} ${response.statusText}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

const post = (path, body) => request(path, { method: "POST", body: JSON.stringify(body) });

export const get = (path, query) => request(query ? `${path}?${new URLSearchParams(query)}` : path);

export const getOfModel = (card, part, query) => get(`models/${encodeURIComponent(card.name)}/${part}`, query);

/** Nothing asked here counts as a prediction. A real case's id goes along, so that its erasure finds these requests. */
const whatIf = (card, trace) => ({ ...trace, model: card.name, what_if: true });

export const ask = (path, card, trace, options) => post(path, { ...whatIf(card, trace), ...options });

export async function predictEach(card, traces) {
  const { results } = await post("predict/batch", { traces: traces.map((trace) => whatIf(card, trace)) });
  const problem = results.find((result) => result.detail);
  if (problem) throw new Error(problem.detail);
  return results;
}
