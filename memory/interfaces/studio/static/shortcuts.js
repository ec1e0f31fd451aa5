// Keys that work everywhere, and the dialog that lists them.

import { may } from "./api.js";
import { dialog } from "./dialogs.js";
import { h } from "./dom.js";
import { addMemory } from "./editing.js";
import { go, section } from "./widgets.js";

const HELP = {
  Everywhere: [
    ["1 … 7", "Open a view"],
    ["/", "Search"],
    ["j k", "Next and previous item"],
    ["n", "New memory"],
    ["u", "Undo, while that is offered"],
    ["t", "Light or dark"],
    ["Esc", "Close a dialog, or leave a field"],
    ["?", "This list"],
  ],
  "In the graph": [
    ["← ↑ ↓ →", "Move between entities; with Shift, pan"],
    ["Enter", "Expand an entity"],
    ["+ - 0", "Zoom in, zoom out, fit"],
  ],
};

export function showShortcuts() {
  const row = ([keys, what]) => [
    h(
      "dt",
      keys.split(" ").map((key) => (key === "…" ? key : h("kbd", key))),
    ),
    h("dd", what),
  ];
  const groups = Object.entries(HELP).map(([title, rows]) =>
    section(title, h("dl.facts.keys", rows.map(row))),
  );
  dialog("Keyboard shortcuts", "modal", h("div.stack", groups));
}

/** Dark or light. Until the reader chooses, the system does. */
export function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.theme);
}

export function listenForShortcuts(viewNames) {
  const actions = new Map([
    ...viewNames.map((name, index) => [String(index + 1), () => go(name)]),
    ["/", () => go("search", { focus: true })],
    ["j", () => step(1)],
    ["k", () => step(-1)],
    ["n", () => may("write") && addMemory()],
    ["u", () => document.querySelector(".toast button")?.click()],
    ["t", switchTheme],
    ["?", showShortcuts],
  ]);
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open], .gate"))
      return;
    if (event.target.matches("textarea, select, input:not([type=checkbox], [type=range], [type=file])")) {
      if (event.key !== "Escape") return;
      document.querySelector("main").focus();
    } else if (actions.has(event.key)) actions.get(event.key)();
    else return;
    event.preventDefault();
  });
}

function step(by) {
  const items = [...document.querySelectorAll("main [data-item]")];
  const here = document.activeElement.closest("[data-key]")?.querySelector("[data-item]");
  const index = items.indexOf(items.includes(document.activeElement) ? document.activeElement : here);
  items[index < 0 ? 0 : index + by]?.focus();
}
