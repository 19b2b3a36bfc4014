import { put } from "./dom.js";
import { modelView } from "./model/view.js";

const { card, rules } = JSON.parse(document.getElementById("content").textContent);
put(document.querySelector("main"), modelView(card, rules));
