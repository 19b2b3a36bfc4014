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

export const get = (path, query) => request(query ? `${path}?${new URLSearchParams(query)}` : path);

export const getOfModel = (card, part, query) => get(`models/${encodeURIComponent(card.name)}/${part}`, query);

/** Nothing asked here counts as a prediction. A real case's id goes along, so that its erasure finds these requests. */
export const ask = (path, card, trace, options) =>
  request(path, { method: "POST", body: JSON.stringify({ ...trace, ...options, model: card.name, what_if: true }) });
