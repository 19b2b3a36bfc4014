import { h, put } from "./dom.js";

export const empty = (message) => h("p.empty", {}, message);

export const failure = (error, retry) =>
  h("div.failure", { role: "alert" }, h("p", {}, error.message), retry && h("button", { type: "button", onclick: retry }, "Try again"));

/** A place for content that must be fetched: it shows loading and errors, and only the latest load wins. */
export function slot(element = h("div")) {
  let latest = 0;
  async function load(fetchContent) {
    const ticket = ++latest;
    element.setAttribute("aria-busy", "true");
    // Earlier content stays, dimmed, so that the page does not jump at each edit.
    if (!element.childElementCount) put(element, h("p.loading", { role: "status" }, "Loading…"));
    let content;
    try {
      content = await fetchContent();
    } catch (error) {
      content = failure(error, () => load(fetchContent));
    }
    if (ticket === latest) put(element, content).removeAttribute("aria-busy");
  }
  return { element, load };
}

export const section = ({ title, note, controls }, ...content) =>
  h("section.panel", { "aria-label": title },
    h("header", {}, h("div", {}, h("h2", {}, title), note && h("p.quiet", {}, note)), controls),
    content,
  );

export function panel(heading) {
  const { element, load } = slot();
  return { element: section(heading, element), load };
}
