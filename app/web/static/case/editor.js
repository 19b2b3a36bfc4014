import { getOfModel } from "../api.js";
import { h, put } from "../dom.js";
import { duration } from "../format.js";
import { button, field } from "../widgets.js";
import * as edit from "./trace.js";

const DAY = 86400;

/** Shows `session.trace`, and hands each edit of it to `apply`. Steps share one list of activities, however many there are. */
export function editor(session, apply) {
  const { card } = session;
  const steps = h("ol.steps", { "aria-label": "Steps" });
  const details = h("div.details");
  const values = h("datalist", { id: "values" });
  const next = h("input", { list: "activities", placeholder: "Add a step…", "aria-label": "Activity to add", required: true });

  /** For edits that change the list itself: redraw it, and keep the keyboard where it was. */
  function rearrange(trace, at, control) {
    apply(trace);
    draw();
    const row = steps.children[Math.min(at, trace.events.length - 1)];
    (row?.querySelector(`${control}:enabled`) ?? row?.querySelector("input") ?? next).focus();
  }
  function rename(input, at) {
    if (input.value.trim()) apply(edit.renamed(session.trace, at, input.value));
    input.title = input.value = session.trace.events[at].activity;
  }
  function add(event) {
    event.preventDefault();
    apply(edit.extended(session.trace, next.value));
    next.value = "";
    draw();
    steps.scrollTop = steps.scrollHeight;
  }

  const step = ({ activity }, at) =>
    h("li", {},
      h("input", { value: activity, title: activity, list: "activities", "aria-label": `Step ${at + 1}`, onchange: ({ target }) => rename(target, at) }),
      h("span.quiet", {}, at > 0 && edit.isTimed(session.trace) && `+${duration(edit.secondsIn(session.trace, at))}`),
      button("↑", () => rearrange(edit.movedUp(session.trace, at), at - 1, ".up"), { class: "icon up", disabled: at === 0, "aria-label": `Move step ${at + 1} up` }),
      button("×", () => rearrange(edit.without(session.trace, at), at, ".remove"), { class: "icon remove", "aria-label": `Remove step ${at + 1}` }),
      h("div.findings"),
    );

  /** The common values of a category are those of its partial dependence. They are only a hint, so a failure is not shown. */
  async function suggest(feature) {
    put(values);
    const { points } = await getOfModel(card, "pdp", { feature }).catch(() => ({ points: [] }));
    put(values, points.map(({ value }) => h("option", { value })));
  }
  function attributeField(name, type) {
    const read = ({ value, valueAsNumber }) => (value === "" ? undefined : type === "number" ? valueAsNumber : value);
    const onchange = ({ target }) => apply(edit.withAttribute(session.trace, name, read(target)));
    const help = type === "number" ? { step: "any" } : { list: "values", onfocus: () => suggest(name) };
    return field(name, h("input", { type, value: edit.attribute(session.trace, name)?.toString(), onchange, ...help }));
  }
  const silenceField = () =>
    field("Days of silence", h("input", {
      type: "number", min: 0, max: 36500, step: "any", value: Number((edit.silence(session.trace) / DAY).toFixed(2)),
      onchange: ({ target }) => target.reportValidity() && apply(edit.silentFor(session.trace, target.valueAsNumber * DAY)),
    }));

  function draw() {
    const { trace } = session;
    put(steps, trace.events.map(step));
    put(details,
      card.attributes.numbers.map((name) => attributeField(name, "number")),
      card.attributes.categories.map((name) => attributeField(name, "text")),
      card.timed && edit.isTimed(trace) && silenceField(),
      h("label.check", {},
        h("input", { type: "checkbox", checked: trace.finished, onchange: ({ target }) => apply({ ...session.trace, finished: target.checked }) }),
        "Finished",
      ),
    );
  }

  /** Show each finding `{at, kind, text}` under its step. */
  function mark(findings) {
    steps.querySelectorAll(".findings").forEach((place, at) =>
      put(place, findings.filter((finding) => finding.at === at).slice(0, 3).map(({ kind, text }) => h(`p.${kind}`, {}, text))),
    );
  }

  const activities = h("datalist", { id: "activities" }, card.activities.map((value) => h("option", { value })));
  const adder = h("form.row.adder", { onsubmit: add }, next, h("button", {}, "Add"));
  return { element: [steps, adder, details, activities, values], draw, mark };
}
