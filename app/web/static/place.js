// All that decides what is on screen: the view, the model, the case and each choice. It is a flat object of
// strings, kept in the address's fragment, which a browser sends to no server.

import { h } from "./dom.js";

const LONGEST_VALUE = 200_000; // Browsers refuse longer addresses. Such a trace stays in the tab's history alone.

function fromAddress() {
  const [view, query] = location.hash.slice(1).split(/\?(.*)/);
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

const addressOf = ({ view, ...rest }) =>
  `#${view}?${new URLSearchParams(Object.entries(rest).map(([name, value]) => [name, value.length > LONGEST_VALUE ? "…" : value]))}`;

export const place = () => history.state?.place ?? fromAddress();

/** Each entry of the history names its visit, which lasts until Sign out. */
const VISIT = "counterflow-visit";

export function endVisit() {
  sessionStorage.removeItem(VISIT);
  forgetEndedVisit();
}

/** Back must not show the next person what an earlier one worked on. */
export function forgetEndedVisit() {
  if (history.state && history.state.visit !== sessionStorage[VISIT]) history.replaceState(null, "", location.pathname);
}

const strings = (choices) => Object.fromEntries(Object.entries(choices).flatMap(([name, value]) => (value || value === 0 ? [[name, `${value}`]] : [])));

/** Note a choice that the view draws itself. A blank value removes it. */
export function remember(changes) {
  const next = strings({ ...place(), ...changes });
  const visit = (sessionStorage[VISIT] ??= `${Math.random()}`);
  history.replaceState({ visit, place: next }, "", addressOf(next));
}

/** The same, as a step that Back takes back. */
export function advance(changes) {
  history.pushState(history.state, "");
  remember(changes);
}

/** Draw the page anew. */
export const redraw = () => dispatchEvent(new PopStateEvent("popstate"));

export function go(changes) {
  advance(changes);
  redraw();
}

/** A new tab gets `target` alone. In this one, `follow` goes there with all the other choices kept. */
export function link(target, text, follow = go) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow(target);
  }
  return h("a", { href: addressOf(strings({ model: place().model, ...target })), onclick }, text);
}
