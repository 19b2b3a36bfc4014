import { h, put } from "../dom.js";
import { place, remember } from "../place.js";
import { button, DECISIONS, field, select } from "../widgets.js";

const TYPING_MS = 250;

/** The place holds the `name:value` pairs one to a line. */
const pairs = () => place().where?.split("\n") ?? [];

/** The worklist's search and filters. Each change goes to the place, and then to `onChange`. */
export function filters(onChange) {
  const chips = h("ul.chips", { "aria-label": "Filters" });
  const suggestions = h("datalist", { id: "pairs" });
  const search = h("input", { type: "search", value: place().q, placeholder: "Part of an id", oninput });
  const pair = h("input", { list: "pairs", placeholder: "name:value", required: true, pattern: ".+:.+", title: "Such as resource:Ann" });
  let typing;

  function choose(changes) {
    remember(changes);
    drawChips();
    onChange();
  }
  function oninput() {
    clearTimeout(typing);
    typing = setTimeout(() => search.isConnected && choose({ q: search.value.trim() }), TYPING_MS);
  }
  function onsubmit(event) {
    event.preventDefault();
    choose({ where: [...new Set([...pairs(), pair.value.trim()])].join("\n") });
    pair.value = "";
  }
  function drop(unwanted) {
    choose({ where: pairs().filter((each) => each !== unwanted).join("\n") });
    pair.focus();
  }
  function drawChips() {
    put(chips, pairs().map((each) => h("li", {}, button(`${each} ×`, () => drop(each), { "aria-label": `Remove the filter ${each}` })))).hidden = !pairs().length;
  }
  function suggest(items) {
    const named = items.flatMap(({ resource, attributes }) => Object.entries({ resource, ...attributes }));
    const found = new Set(named.filter(([, value]) => typeof value === "string").map((entry) => entry.join(":")));
    put(suggestions, [...found].sort().map((value) => h("option", { value })));
  }

  drawChips();
  return {
    chips,
    suggest,
    query: () => [...(place().q ? [["q", place().q]] : []), ...pairs().map((each) => ["where", each])],
    controls: [
      field("Search", search),
      field("Decision", select([["", "Any"], ...Object.entries(DECISIONS)], place().decision, (decision) => choose({ decision }))),
      h("form.row", { onsubmit }, field("Only where", pair), h("button", {}, "Filter"), suggestions),
    ],
  };
}
