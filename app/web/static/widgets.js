import { h } from "./dom.js";

export const DECISIONS = { at_risk: "At risk", on_track: "On track", abstain: "Undecided" };
export const PROFILES = ["low", "medium", "high"];

export const badge = (decision) => h(`span.badge.${decision}`, {}, DECISIONS[decision]);

const TONES = { good: "on_track", mixed: "abstain", poor: "at_risk" };

// The first release's bundles have no grade: their verdict compares with chance alone.
export const verdict = ({ quality: { outcome } }) =>
  h(`p.verdict.${TONES[outcome.grade ?? (outcome.better_than_chance ? "mixed" : "poor")]}`, {}, outcome.verdict);

export const tile = (label, value, note, kind = "plain") =>
  h(`div.tile.${kind}`, {}, h("dt", {}, label), h("dd.figure", {}, value), note && h("dd.quiet", {}, note));

export const tiles = (...content) => h("dl.tiles", {}, content);

export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);

/** The second click of a double click may land on the next answer's button, so it does not count. */
export const tryButton = (adopt) => button("Try it", ({ detail: clicks }) => clicks < 2 && adopt(), { class: "small" });

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/** `choices` are `[value, text]` pairs. */
export const options = (choices, chosen) =>
  choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));

export const select = (choices, chosen, choose, attributes) =>
  h("select", { onchange: ({ target }) => choose(target.value), ...attributes }, options(choices, chosen));

/** The service puts the names of keys in backticks. */
const withCode = (message) => message.split(/`(\w+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

export const notices = (messages) =>
  messages.length > 0 && h("ul.notices", {}, messages.map((message) => h("li", {}, withCode(message))));

/** The first cell of each row names it. A wide table scrolls on its own, by keyboard too. */
export const table = (label, headings, rows) =>
  h("div.scroll", { tabindex: 0, role: "group", "aria-label": label },
    h("table", {},
      h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)))),
      h("tbody", {}, rows.map(([name, ...cells]) =>
        h("tr", {}, h("th", { scope: "row" }, name), cells.map((cell) => h("td", {}, cell))),
      )),
    ),
  );

/** A long list shows its first items, and the rest on request. */
export function shortList(items, shown = 8) {
  const rest = items.slice(shown);
  return [
    h("ul.list", {}, items.slice(0, shown)),
    rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), h("ul.list", {}, rest)),
  ];
}

const SOURCES = { user: "Your rule", process: "All cases keep it", outcome: "Good endings keep it" };

export const ruleItem = ({ rule, sentence, source }, lead) =>
  h("li", {}, lead, h("div", {}, sentence, h("small.quiet", {}, h("code", {}, rule), ` · ${SOURCES[source]}`)));
