// Start-up: take the key from the link, or ask for one, then open the shell.

import { getGlobal, session } from "./api.js";
import { fill, h } from "./dom.js";
import { address, addressOf } from "./place.js";
import { openShell } from "./shell.js";
import { field, form, submit } from "./widgets.js";

const TOKEN = /^[!-~]+$/;

async function signIn(token) {
  if (!TOKEN.test(token)) return askForKey("That is not a key.");
  session.token = token;
  try {
    const [key, namespaces] = await Promise.all([getGlobal("key"), getGlobal("namespaces")]);
    session.key = key;
    sessionStorage.setItem("token", token);
    openShell(namespaces);
  } catch (error) {
    if (error.status === 401) sessionStorage.removeItem("token");
    askForKey(
      error.status === 401
        ? "This store doesn't know that key. A link's key ends with its run."
        : error.message,
    );
  }
}

function askForKey(problem) {
  const input = h("input", { type: "password", required: true, autocomplete: "off", placeholder: "mem_…" });
  fill(
    document.body,
    h(
      "main.gate",
      form(
        "card stack",
        () => signIn(input.value.trim()),
        h("img", { src: "studio/icon.svg", alt: "", width: 40, height: 40 }),
        h("h1", "Memory Studio"),
        h(
          "p.muted",
          "Open the link that ",
          h("code", "memory studio"),
          " prints, or paste a key from ",
          h("code", "memory keys"),
          ".",
        ),
        problem && h("p.notice.bad", { role: "alert" }, problem),
        field("Key", input),
        submit("Open"),
      ),
    ),
  );
  input.focus();
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
// A new link pasted into this tab changes only the fragment, which loads nothing.
addEventListener("hashchange", () => address().key && location.reload());

const { view, namespace, key } = address();
const token = key ?? sessionStorage.getItem("token");
if (key !== null) history.replaceState(null, "", addressOf(view, namespace));
if (token) signIn(token);
else askForKey();
