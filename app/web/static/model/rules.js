import { h, put } from "../dom.js";
import { empty, section } from "../panel.js";
import { ruleItem, shortList } from "../widgets.js";

export function rulesPanel(rules) {
  const heading = { title: "Rules", note: "Counterfactuals must keep these." };
  if (!rules.length) return section(heading, empty("The log shows no rule that all its cases keep."));
  const list = h("div.wide");
  function search(query) {
    const words = query.toLowerCase().split(" ");
    const found = rules.filter(({ rule, sentence }) => words.every((word) => `${rule} ${sentence}`.toLowerCase().includes(word)));
    put(list, found.length ? shortList(found.map((rule) => ruleItem(rule)), 20) : empty("No rule has all these words."));
  }
  search("");
  const controls = h("input", { type: "search", placeholder: "Search the rules", "aria-label": "Search the rules", oninput: ({ target }) => search(target.value) });
  return section({ ...heading, controls }, list);
}
