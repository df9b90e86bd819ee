// Asks for the token. It goes in a request's body, so no address or history holds it.

import { explain, post } from "../api.js";
import { fill, h } from "../dom.js";

export function tokenView(onAdmitted) {
  const box = h("input", {
    type: "password",
    autocomplete: "current-password",
    required: true,
    "data-focus": true,
  });
  const refusal = h("p.refusal", { role: "alert" });

  function submit(event) {
    event.preventDefault();
    post("/api/session", { token: box.value }).then(onAdmitted, (error) => fill(refusal, explain(error)));
  }

  return h(
    "form.blank.token",
    { onsubmit: submit },
    h("img", { src: "/static/circle.svg", alt: "" }),
    h("h1", {}, "This console needs its token"),
    h("p.note", {}, "It is the value of CIRCLE_CONSOLE_TOKEN where Circle runs."),
    h("label", {}, h("span.label", {}, "Token"), box),
    h("button.button.primary", {}, "Open the console"),
    refusal,
  );
}
