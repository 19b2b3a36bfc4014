// Draws the place that the address names. Each view gets a `session`: the model's card, and what the key `may` do.

import { cancelAll, get, getOfModel, hasKey } from "./api.js";
import { caseView } from "./case/view.js";
import { put } from "./dom.js";
import { modelView } from "./model/view.js";
import { monitorView } from "./monitor/view.js";
import { slot } from "./panel.js";
import { forgetEndedVisit, go, link, place, remember } from "./place.js";
import { signInForm, signOut } from "./sign-in.js";
import { uncertaintyView } from "./uncertainty/view.js";
import { options } from "./widgets.js";
import { worklistView } from "./worklist/view.js";

async function drawModel({ card }) {
  return modelView(card, await getOfModel(card, "rules"), { query: place().rule, onSearch: (rule) => remember({ rule }) });
}

const VIEWS = [
  { view: "worklist", title: "Worklist", role: "work", draw: worklistView },
  { view: "case", title: "Case", role: "score", draw: caseView },
  { view: "uncertainty", title: "Uncertainty", role: "read", draw: uncertaintyView },
  { view: "monitor", title: "Monitor", role: "read", draw: monitorView },
  { view: "model", title: "Model", role: "read", draw: drawModel },
];

const page = slot(document.querySelector("main"));
const nav = document.querySelector("nav");
const models = document.getElementById("models");
const signOutButton = document.getElementById("sign-out");

function drawMasthead(views, chosen, names) {
  const links = views.map(({ view, title }) => Object.assign(link({ view }, title), { ariaCurrent: view === chosen?.view ? "page" : null }));
  const hadFocus = nav.contains(document.activeElement);
  put(nav, links);
  if (hadFocus) nav.querySelector("[aria-current]")?.focus();
  put(models, options(names.map((name) => [name, name]), place().model)).hidden = !names.length;
  signOutButton.hidden = !hasKey();
  document.title = chosen ? `${chosen.title} · Counterflow` : "Counterflow";
}

/** An admin, as on a server without keys, starts on an example until a case is open. */
async function firstView({ may }, model) {
  if (!may("work")) return may("score") ? "case" : "monitor";
  return may("admin") && !(await get("cases", { model, limit: 1 })).total ? "case" : "worklist";
}

/** The key's role and the models are read for each view, since either may have changed. */
async function drawView(signal) {
  const [{ roles }, cards] = await Promise.all([get("caller"), get("models")]);
  const { view, model = cards[0].name } = place();
  const session = { card: cards.find(({ name }) => name === model), may: (role) => roles.includes(role) };
  const views = VIEWS.filter(({ role }) => session.may(role));
  const named = (name) => views.find((each) => each.view === name);
  const chosen = named(view) ?? named(await firstView(session, (session.card ?? cards[0]).name));
  remember({ view: chosen.view, model });
  drawMasthead(views, chosen, [...new Set([...cards.map(({ name }) => name), model])]);
  if (!session.card) throw new Error(`The service has no model “${model}”. Choose another above.`);
  return chosen.draw(session, signal);
}

function show(content) {
  cancelAll();
  forgetEndedVisit();
  page.replace(content);
}

/** No case and no choice means the same under another model. */
function chooseModel(model) {
  const cleared = Object.fromEntries(Object.keys(place()).map((name) => [name, null]));
  go({ ...cleared, view: place().view, model });
}

models.addEventListener("change", () => chooseModel(models.value));
signOutButton.addEventListener("click", signOut);
addEventListener("key-refused", () => {
  show(signInForm);
  drawMasthead([], null, []);
});
addEventListener("popstate", () => show(drawView));
addEventListener("pageshow", () => show(drawView));
