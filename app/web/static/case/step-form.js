import { h } from "../dom.js";
import { field } from "../widgets.js";

/** A datetime-local field takes the reader's own clock time, with no offset. */
function clockTime(text) {
  const time = new Date(text);
  return new Date(time - 60e3 * time.getTimezoneOffset()).toISOString().slice(0, 19);
}

function timeField(given, attributes) {
  const input = h("input", { type: "datetime-local", step: 1, min: "1901-01-01T00:00", max: "2199-01-01T00:00", value: given && clockTime(given), ...attributes });
  const shown = input.value;
  // A time that was left alone keeps its fractions of a second.
  return { input, read: () => (input.value === shown ? given : input.value ? new Date(input.value).toISOString() : undefined) };
}

/** A step's times and resource. `set` gets their new values. */
export function stepForm(step, suggestResources, set) {
  const [start, end] = [timeField(step.start), timeField(step.timestamp, { required: true })];
  const resource = h("input", { value: step.resource, list: "values", onfocus: suggestResources });
  function oninput() {
    start.input.setCustomValidity(Date.parse(start.read()) > Date.parse(end.read()) ? "A step cannot start after its end." : "");
  }
  function onsubmit(event) {
    event.preventDefault();
    set({ start: start.read(), timestamp: end.read(), resource: resource.value.trim() || undefined });
  }
  return h("form.stack", { oninput, onsubmit },
    step.timestamp && [field("Started", start.input), field("Ended", end.input)],
    field("Resource", resource),
    h("button", {}, "Set"),
  );
}
