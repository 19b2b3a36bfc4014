import { post } from "../api.js";
import { h, put } from "../dom.js";
import { failure } from "../panel.js";
import { place } from "../place.js";
import { button, field } from "../widgets.js";

/** JavaScript would round a whole number past 2^53, such as an engine's key. The service reads its digits as text. */
const keepingDigits = (_, value, { source }) => (/^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value);

/** A body for /predict from one, from a list of steps, or from an engine's response as it comes. */
function bodyIn(text) {
  const pasted = JSON.parse(text, keepingDigits);
  if (Array.isArray(pasted)) return pasted.some((row) => row?.activityType) ? { history: pasted } : { events: pasted };
  return pasted?.items || pasted?.data ? { history: pasted } : pasted;
}

/** Opens on a trace's JSON, selected so that pasting replaces it. `load` gets a source for the bench. */
export function jsonDialog(card, load) {
  const text = h("textarea", { rows: 18, required: true, spellcheck: "false" });
  const problem = h("div");
  let reading = new AbortController();
  async function onsubmit(event) {
    event.preventDefault();
    reading.abort();
    const { signal } = (reading = new AbortController());
    try {
      const body = { ...bodyIn(text.value) };
      body.model ??= card.name;
      const { answer: trace, requestId } = await post("trace", card, body, signal);
      dialog.close();
      const isStored = body.model === card.name && trace.case_id === place().case;
      load({ model: body.model, pasted: JSON.stringify(body), record: trace.case_id && requestId, case: isStored && trace.case_id });
    } catch (error) {
      if (!signal.aborted) put(problem, failure(error));
    }
  }
  const dialog = h("dialog", { "aria-label": "The trace as JSON", oncancel: () => reading.abort() },
    h("form.stack", { onsubmit },
      field("A body for /predict, or an engine’s history as it comes", text),
      problem,
      h("div.row", {}, h("button.primary", {}, "Load"), button("Cancel", () => dialog.requestClose())),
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
