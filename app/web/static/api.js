// The page is one more client of the JSON API. Its key lasts as long as the tab.

const KEY = "counterflow-key";
const PATIENCE_SECONDS = 15;
const PASSING = [408, 429];

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(KEY, key);
export const dropKey = () => sessionStorage.removeItem(KEY);

let screen = new AbortController();

/** Cancel every request so far, so that none can change the screen that follows. */
export function cancelAll() {
  screen.abort();
  screen = new AbortController();
}

/** An error that is `passing` may not come a second time. */
const passing = (message) => Object.assign(new Error(message), { passing: true });

function refusal({ status, statusText }, problem) {
  if (status === 401) dispatchEvent(new Event("key-refused"));
  const error = new Error(problem?.detail ?? `The service answered ${status} ${statusText}.`);
  return Object.assign(error, { status, passing: status >= 500 || PASSING.includes(status) });
}

async function send(path, { signal = screen.signal, ...options }) {
  const headers = new Headers(options.body && { "Content-Type": "application/json" });
  if (hasKey()) headers.set("X-API-Key", sessionStorage.getItem(KEY));
  const wanted = AbortSignal.any([screen.signal, signal]);
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), 1000 * PATIENCE_SECONDS);
  let response, answer;
  try {
    response = await fetch(path, { ...options, headers, signal: AbortSignal.any([wanted, timeout.signal]) });
    answer = await (response.ok ? response.json() : response.json().catch(() => null));
  } catch {
    throw passing(timeout.signal.aborted ? `The service did not answer within ${PATIENCE_SECONDS} seconds.` : "The service cannot be reached.");
  } finally {
    clearTimeout(timer);
    wanted.throwIfAborted();
  }
  if (!response.ok) throw refusal(response, answer);
  return { answer, requestId: response.headers.get("X-Request-Id") };
}

export const get = async (path, query, signal) => (await send(query ? `${path}?${new URLSearchParams(query)}` : path, { signal })).answer;

export const getOfModel = (card, part, query, signal) => get(`models/${encodeURIComponent(card.name)}/${part}`, query, signal);

/** Nothing asked here counts as a prediction. A real case's id goes along, so that its erasure finds these requests. */
export const post = (path, card, body, signal) =>
  send(path, { method: "POST", body: JSON.stringify({ model: card.name, ...body, what_if: true }), signal });
