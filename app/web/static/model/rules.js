import { h, put } from "../dom.js";
import { empty, section } from "../panel.js";
import { ruleItem, shortList } from "../widgets.js";

/** The search starts from `query`, and tells `onSearch` of each change. */
export function rulesPanel(rules, { query = "", onSearch } = {}) {
  const heading = { title: "Rules", note: "Counterfactuals must keep these." };
  if (!rules.length) return section(heading, empty("The log shows no rule that all its cases keep."));
  const list = h("div.wide");
  function search(text) {
    const words = text.toLowerCase().split(" ");
    const found = rules.filter(({ rule, sentence }) => words.every((word) => `${rule} ${sentence}`.toLowerCase().includes(word)));
    put(list, found.length ? shortList(found.map((rule) => ruleItem(rule)), 20) : empty("No rule has all these words."));
  }
  function oninput({ target }) {
    search(target.value);
    onSearch?.(target.value);
  }
  search(query);
  const controls = h("input", { type: "search", value: query, placeholder: "Search the rules", "aria-label": "Search the rules", oninput });
  return section({ ...heading, controls }, list);
}
