import { dropKey, hasKey, setKey } from "./api.js";
import { h } from "./dom.js";
import { failure, section } from "./panel.js";
import { endVisit, redraw } from "./place.js";
import { field } from "./widgets.js";

/** For when the service has refused the key, or the lack of one. The address stays, so work goes on where it was. */
export function signInForm() {
  const refusal = hasKey() && failure(new Error("The service does not accept this key. It may have been replaced."));
  dropKey();
  const key = h("input", { type: "password", required: true, autocomplete: "off", pattern: "[ -~]+" });
  function onsubmit(event) {
    event.preventDefault();
    setKey(key.value.trim());
    redraw();
  }
  requestAnimationFrame(() => key.focus());
  return h("form.sign-in", { onsubmit },
    section({ title: "This service needs a key", note: "It is kept in this tab only, and sent to this service alone." },
      h("div.stack", {}, refusal, field("API key", key), h("button.primary", {}, "Continue")),
    ),
  );
}

/** Loading the page anew leaves nothing in its memory, and no case in its address. */
export function signOut() {
  dropKey();
  endVisit();
  location.reload();
}
