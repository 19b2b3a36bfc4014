// The open cases, in the service's order. Those that can no longer be saved have a list of their own.

import { get } from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { gainFormat, outcomeText } from "../outcome.js";
import { empty, heading, panel, slot } from "../panel.js";
import { place, remember } from "../place.js";
import { button, DECISIONS, tile, tiles } from "../widgets.js";
import { filters } from "./filters.js";
import { lostRows, savableRows } from "./rows.js";

const FIRST_PAGES = { page: null, lost_page: null };

export function worklistView({ card }) {
  const filter = filters(() => {
    remember(FIRST_PAGES);
    refresh();
  });
  const totals = slot();
  const savable = panel({ title: "Cases that can be saved", note: card.recommends ? `By gain, ${gainFormat(card).unit}, and then by risk.` : "By risk." });
  const lost = panel({ title: "Lost cases", note: "Still open, but their bad ending is certain." });

  const cases = (query, signal) => get("cases", [...Object.entries({ model: card.name, ...query }).filter(([, value]) => value !== undefined), ...filter.query()], signal);

  /** The place holds, under `key`, the cursor of each page up to this one. */
  function loadPage(list, key, query, rows) {
    const cursors = place()[key]?.split(" ") ?? [];
    function turn(to) {
      remember({ [key]: to.join(" ") });
      loadPage(list, key, query, rows);
      if (list.element.getBoundingClientRect().top < 0) list.element.scrollIntoView();
    }
    list.load(async (signal) => {
      const { items, total, next } = await cases({ ...query, cursor: cursors.at(-1) }, signal);
      if (!query.lost) filter.suggest(items);
      if (!total) return empty(filter.query().length || query.decision ? "No case matches." : query.lost ? "No case is lost." : "No case is open. Send events to /events, or predict with a case_id.");
      const first = cursors.length * query.limit;
      return [
        rows(card, items),
        h("div.row.pager", {},
          h("span.quiet", {}, items.length ? `${number(first + 1)} to ${number(first + items.length)} of ${number(total)}` : `Past the last of ${number(total)}`),
          button("Previous", () => turn(cursors.slice(0, -1)), { disabled: !cursors.length }),
          button("Next", () => turn([...cursors, next]), { disabled: !next }),
        ),
      ];
    });
  }

  async function countCases(signal) {
    const total = async (query) => number((await cases({ ...query, limit: 1 }, signal)).total);
    return tiles(await Promise.all([
      ...["at_risk", "abstain", "on_track"].map(async (decision) => tile(DECISIONS[decision], await total({ decision, lost: false }), null, decision)),
      total({ lost: true }).then((amount) => tile("Lost", amount)),
    ]));
  }

  function refresh() {
    loadPage(savable, "page", { lost: false, decision: place().decision, limit: 20 }, savableRows);
    loadPage(lost, "lost_page", { lost: true, decision: place().decision, limit: 5 }, lostRows);
    totals.load(countCases);
  }

  refresh();
  return h("div.stack.worklist", {},
    heading("Worklist", `Bad ending: ${outcomeText(card)}.`, filter.controls, button("Refresh", refresh)),
    filter.chips,
    totals.element,
    savable.element,
    lost.element,
  );
}
