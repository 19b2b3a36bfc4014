import { getOfModel } from "../api.js";
import { h, put } from "../dom.js";
import { count, duration } from "../format.js";
import { button, field } from "../widgets.js";
import { stepForm } from "./step-form.js";
import * as edit from "./trace.js";

const DAY = 86400;

/** Shows `bench.trace`, and hands each edit of it to `apply`. Steps share one list of activities, however many there are. */
export function editor(card, bench, apply) {
  const steps = h("ol.steps", { "aria-label": "Steps" });
  const details = h("div.details");
  const values = h("datalist", { id: "values" });
  const next = h("input", { list: "activities", placeholder: "Add a step…", "aria-label": "Activity to add", required: true, pattern: ".*\\S.*" });

  /** For edits that change the list itself: redraw it, and keep the keyboard where it was. */
  function rearrange(trace, at, control) {
    apply(trace);
    draw();
    const row = steps.children[Math.min(at, trace.events.length - 1)];
    (row?.querySelector(`${control}:enabled`) ?? row?.querySelector("input") ?? next).focus();
  }
  function rename(input, at) {
    if (input.value.trim()) apply(edit.renamed(bench.trace, at, input.value));
    input.title = input.value = bench.trace.events[at].activity;
  }
  function add(event) {
    event.preventDefault();
    apply(edit.extended(bench.trace, { activity: next.value }, card));
    next.value = "";
    draw();
    steps.scrollTop = steps.scrollHeight;
  }
  function toggleForm(opener, at) {
    const open = opener.parentElement.querySelector("form");
    opener.ariaExpanded = !open;
    if (open) return open.remove();
    function set(changes) {
      const step = { ...bench.trace.events[at], ...changes };
      const trace = edit.withStep(bench.trace, at, step);
      rearrange(trace, trace.events.indexOf(step), ".when");
    }
    opener.parentElement.append(stepForm(bench.trace.events[at], () => suggest("resource"), set));
  }

  const step = ({ activity, resource }, at) =>
    h("li", {},
      h("input", { value: activity, title: activity, list: "activities", "aria-label": `Step ${at + 1}`, onchange: ({ target }) => rename(target, at) }),
      button(edit.isTimed(bench.trace) ? `+${duration(edit.secondsIn(bench.trace, at))}` : "Who", ({ target }) => toggleForm(target, at), {
        class: "when", title: resource, "aria-expanded": "false", "aria-label": `Time and resource of step ${at + 1}`,
      }),
      button("↑", () => rearrange(edit.movedUp(bench.trace, at), at - 1, ".up"), { class: "icon up", disabled: at === 0, "aria-label": `Move step ${at + 1} up` }),
      button("×", () => rearrange(edit.without(bench.trace, at), at, ".remove"), { class: "icon remove", "aria-label": `Remove step ${at + 1}` }),
      h("div.findings"),
    );

  /** The common values of a category are those of its partial dependence. They are only a hint, so a failure is not shown. */
  let suggesting = new AbortController();
  function suggest(feature) {
    put(values);
    suggesting.abort();
    if (!card.curves.outcome?.includes(feature)) return;
    suggesting = new AbortController();
    getOfModel(card, "pdp", { feature }, suggesting.signal).then(({ points }) => put(values, points.map(({ value }) => h("option", { value }))), () => {});
  }
  function attributeField(name) {
    const given = edit.attribute(bench.trace, name);
    // A number field would show any other text as a blank.
    const type = card.attributes.numbers.includes(name) && Number.isFinite(Number(`${given ?? 0}`)) ? "number" : "text";
    const read = ({ value, valueAsNumber }) => (value.trim() === "" ? undefined : type === "number" ? valueAsNumber : value);
    const onchange = ({ target }) => target.reportValidity() && apply(edit.withAttribute(bench.trace, name, read(target)));
    const help = type === "number" ? { step: "any" } : { list: "values", onfocus: () => suggest(name) };
    return field(name, h("input", { type, value: given?.toString(), onchange, ...help }));
  }
  const silenceField = () =>
    field("Days of silence", h("input", {
      type: "number", min: 0, max: 36500, step: "any", value: Number((edit.silence(bench.trace) / DAY).toFixed(2)),
      onchange: ({ target }) => target.reportValidity() && apply(edit.silentFor(bench.trace, target.valueAsNumber * DAY)),
    }));
  const check = (label, checked, set) =>
    h("label.check", {}, h("input", { type: "checkbox", checked, onchange: ({ target }) => set(target.checked) }), label);

  function draw() {
    const { trace } = bench;
    const { by, due } = card.task.outcome;
    const features = new Set([by, due, ...card.attributes.numbers, ...card.attributes.categories].filter(Boolean));
    const others = [...edit.attributeNames(trace).difference(features)];
    put(steps, trace.events.map(step));
    put(details,
      [...features].map(attributeField),
      edit.isTimed(trace)
        ? silenceField()
        : card.timed && trace.events.length > 0 && button("Give times", () => rearrange(edit.withTimes(bench.trace), 0, ".when")),
      check("Finished", trace.finished, (finished) => apply({ ...bench.trace, finished })),
      others.length > 0 && h("details", {}, h("summary", {}, count(others.length, "other attribute")), h("div.details", {}, others.map(attributeField))),
    );
  }

  /** Show each finding `{at, kind, text}` under its step, and scroll a case that was just opened to its first violation. */
  function mark(findings) {
    steps.querySelectorAll(".findings").forEach((place, at) =>
      put(place, findings.filter((finding) => finding.at === at).slice(0, 3).map(({ kind, text }) => h(`p.${kind}`, {}, text))),
    );
    const violated = steps.querySelector("li:has(.at_risk)");
    if (violated && bench.trace === bench.original) steps.scrollTop = violated.offsetTop - steps.clientHeight / 3;
  }

  const activities = h("datalist", { id: "activities" }, card.activities.map((value) => h("option", { value })));
  const adder = h("form.row.adder", { onsubmit: add }, next, h("button", {}, "Add"));
  return { element: [steps, adder, details, activities, values], draw, mark };
}
