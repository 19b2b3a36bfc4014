import { readTrace } from "../api.js";
import { h, put } from "../dom.js";
import { failure } from "../panel.js";
import { button, field } from "../widgets.js";

/** Opens on a trace's JSON, selected so that pasting replaces it. `load` gets the trace as the service reads it. */
export function jsonDialog(card, load) {
  const text = h("textarea", { rows: 18, required: true, spellcheck: "false" });
  const problem = h("div");
  async function onsubmit(event) {
    event.preventDefault();
    try {
      const pasted = JSON.parse(text.value);
      load(await readTrace(card, Array.isArray(pasted) ? { events: pasted } : pasted));
      dialog.close();
    } catch (error) {
      put(problem, failure(error));
    }
  }
  const dialog = h("dialog", { "aria-label": "The trace as JSON" },
    h("form.stack", { onsubmit },
      field("A trace, as it would be sent to /predict", text),
      problem,
      h("div.row", {}, h("button.primary", {}, "Load"), button("Cancel", () => dialog.close())),
    ),
  );
  function open(trace) {
    text.value = JSON.stringify(trace, null, 2);
    put(problem);
    dialog.showModal();
    text.select();
    text.scrollTop = 0;
  }
  return { dialog, open };
}
