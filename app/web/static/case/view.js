import { h, put } from "../dom.js";
import { outcomeText } from "../outcome.js";
import { heading, slot } from "../panel.js";
import { place, redraw } from "../place.js";
import { button } from "../widgets.js";
import { canUndo, openBench, putOnBench, undo } from "./bench.js";
import { jsonDialog } from "./json.js";
import { casePicker } from "./picker.js";
import { workspace } from "./workspace.js";

/** The controls that choose a case stay in place, and all that is about the case is drawn anew under them. */
export function caseView(session) {
  const { card } = session;
  let bench = null;
  const title = h("span");
  const body = slot();
  const picker = casePicker(session, choose);
  const json = jsonDialog(card, choose);
  const undoButton = button("Undo", () => {
    undo();
    draw();
  });
  const enableUndo = () => (undoButton.disabled = !canUndo());

  function choose(source) {
    putOnBench(source);
    draw();
  }
  function draw() {
    if (place().model !== card.name) return redraw();
    bench = null;
    put(title, "Case");
    picker.show();
    enableUndo();
    body.replace(async (signal) => {
      const opened = await openBench(session, signal);
      signal.throwIfAborted();
      bench = opened;
      put(title, bench.title);
      return workspace(card, bench, enableUndo);
    });
  }

  draw();
  return h("div.stack", {},
    heading(title, `Bad ending: ${outcomeText(card)}.`,
      picker.element,
      button("Paste or edit JSON", () => json.open(bench?.trace ?? { events: [] })),
      button("New trace", () => choose({ blank: true })),
      undoButton,
    ),
    body.element,
    json.dialog,
  );
}
