// Chooses the model and the view. A `session` holds the model's card and the case on the bench.

import { get, getOfModel, hasKey, setKey } from "./api.js";
import { caseView } from "./case/view.js";
import { erased, firstExample } from "./case/source.js";
import { h, put } from "./dom.js";
import { modelView } from "./model/view.js";
import { monitorView } from "./monitor/view.js";
import { failure, section, slot } from "./panel.js";
import { uncertaintyView } from "./uncertainty/view.js";
import { field, options } from "./widgets.js";

const VIEWS = new Map([
  ["#case", caseView],
  ["#uncertainty", uncertaintyView],
  ["#monitor", monitorView],
  ["#model", async ({ card }) => modelView(card, await getOfModel(card, "rules"))],
]);

const page = slot(document.querySelector("main"));
const models = document.getElementById("models");
const changeKey = document.getElementById("change-key");
let session = null;

async function startSession() {
  const cards = await get("models");
  const card = cards.find(({ name }) => name === sessionStorage.getItem("counterflow-model")) ?? cards[0];
  put(models, options(cards.map(({ name }) => [name, name]), card.name)).hidden = false;
  return { card, ...firstExample(card) };
}

function keyForm(refusal) {
  const key = h("input", { type: "password", required: true, autocomplete: "off", pattern: "[ -~]+" });
  function onsubmit(event) {
    event.preventDefault();
    setKey(key.value.trim());
    restart();
  }
  requestAnimationFrame(() => key.focus());
  return h("form.sign-in", { onsubmit },
    section({ title: "This service needs a key", note: "It is kept in this tab only, and sent to this service alone." },
      h("div.stack", {}, refusal && failure(refusal), field("API key", key), h("button.primary", {}, "Continue")),
    ),
  );
}

function show() {
  const name = VIEWS.has(location.hash) ? location.hash : "#case";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === name ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Counterflow`;
  }
  changeKey.hidden = !hasKey();
  put(page.element);
  page.load(async () => {
    try {
      session ??= await startSession();
      return await VIEWS.get(name)(session);
    } catch (error) {
      if (error.status === 401) return keyForm(hasKey() && error);
      throw error;
    }
  });
}

function restart() {
  session = null;
  show();
}

models.addEventListener("change", () => {
  sessionStorage.setItem("counterflow-model", models.value);
  restart();
});
changeKey.addEventListener("click", () => page.load(() => keyForm()));
addEventListener("case-erased", ({ detail: caseId }) => {
  if (session?.trace.case_id !== caseId) return;
  Object.assign(session, erased());
  show();
});
addEventListener("hashchange", show);
show();
