import { h, put } from "./dom.js";

export const empty = (message) => h("p.empty", {}, message);

export const failure = (error, retry) =>
  h("div.failure", { role: "alert" },
    h("p", {}, error.message),
    retry && error.passing && h("button", { type: "button", onclick: retry }, "Try again"),
  );

/**
 * A place for content that must be fetched, which shows loading and errors. `fetchContent` gets a signal, and the
 * next load aborts it. Earlier content stays, dimmed and deaf to clicks, so that the page does not jump at each edit.
 */
export function slot(element = h("div")) {
  let latest = new AbortController();
  function ignoreIfStale(event) {
    if (!element.ariaBusy) return;
    event.preventDefault();
    event.stopPropagation();
  }
  function show(content) {
    const hadFocus = element.contains(document.activeElement);
    put(element, content);
    if (hadFocus) element.focus({ preventScroll: true });
  }
  async function load(fetchContent) {
    latest.abort();
    const { signal } = (latest = new AbortController());
    element.ariaBusy = "true";
    if (!element.childElementCount) show(loading());
    let content;
    try {
      content = await fetchContent(signal);
    } catch (error) {
      if (error.name === "AbortError") return;
      content = failure(error, () => load(fetchContent));
    }
    if (signal.aborted) return;
    show(content);
    element.ariaBusy = null;
  }
  /** For content about something else, which the earlier content must not be taken for. */
  function replace(fetchContent) {
    show(loading());
    return load(fetchContent);
  }
  element.tabIndex = -1;
  element.addEventListener("click", ignoreIfStale, { capture: true });
  return { element, load, replace };
}

const loading = () => h("p.loading", { role: "status" }, "Loading…");

export const section = ({ title, note, controls }, ...content) =>
  h("section.panel", { "aria-label": title },
    h("header", {}, h("div", {}, h("h2", {}, title), note && h("p.quiet", {}, note)), controls),
    content,
  );

export function panel(heading) {
  const { element, load } = slot();
  return { element: section(heading, element), load };
}

export const heading = (title, note, ...controls) =>
  h("div.heading", {}, h("div", {}, h("h1", {}, title), h("p.quiet", {}, note)), h("div.row", {}, controls));
