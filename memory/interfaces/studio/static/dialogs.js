// Modal dialogs: plain ones, forms, and those that show what an action will change before it is taken.

import { session } from "./api.js";
import { fill, h } from "./dom.js";
import { button, changed, form, iconButton, toast } from "./widgets.js";

const TYPED = "textarea, select, input:not([type=checkbox])";

/** What was typed in a form that closed unsaved. It may hold a secret, so it is kept in no storage. */
const drafts = new Map();
const hasTyping = (element) => Boolean(element.querySelector("form[data-typed]"));

addEventListener("beforeunload", (event) => hasTyping(document) && event.preventDefault());

/** Open a modal dialog. It gives the focus back, and leaves the page, when it closes. */
export function dialog(title, style, ...children) {
  const close = iconButton("close", "Close", () => element.close());
  const body = h("div.dialog-body", h("header", h("h2", title), close), children);
  const element = h("dialog", { class: style, "aria-label": title, onclose: () => element.remove() }, body);
  element.addEventListener("mousedown", (event) => {
    if (event.target !== element) return;
    // The second half of the double click that opened it lands outside it too.
    if (hasTyping(element) || event.detail > 1) event.preventDefault();
    else element.close();
  });
  document.body.append(element);
  element.showModal();
  return element;
}

/**
 * A dialog with a form, which a failure keeps open. `work` gives the message to show once it has closed,
 * or a function that tells the outcome. Only Cancel throws away what was typed.
 */
export function ask(title, controls, confirm, work) {
  const discard = () => {
    drafts.delete(name);
    element.close();
  };
  const save = async () => {
    const outcome = await work();
    discard();
    if (typeof outcome === "function") await outcome();
    else changed(outcome);
  };
  const fields = form("stack", save, controls, h("div.row.end", button("Cancel", discard), confirm));
  const values = () => [...fields.querySelectorAll(TYPED)].map(({ value }) => value);
  const [blank, name] = [values(), JSON.stringify([session.namespace, title, fields.textContent, values()])];
  const note = () => {
    const isTyped = values().some((value, index) => value !== blank[index]);
    fields.toggleAttribute("data-typed", isTyped);
    drafts.set(name, values());
  };
  drafts.get(name)?.forEach((value, index) => (fields.querySelectorAll(TYPED)[index].value = value));
  note();
  fields.addEventListener("input", note);
  const element = dialog(title, "modal", fields);
  element.querySelector("textarea, input")?.focus();
  return element;
}

/**
 * Ask about an action, given what `load` says that it will change. That is loaded again at the last moment,
 * and if it differs, the reader is shown it and nothing is done.
 */
export function review({ title, shown, load, draw, controls, confirm, work }) {
  const effects = h("div.stack", { "aria-live": "polite" }, draw(shown));
  async function isAsShown() {
    const [before, now] = [JSON.stringify(shown), await load()];
    fill(effects, draw((shown = now)));
    return JSON.stringify(now) === before;
  }
  const element = ask(title, [effects, controls], confirm, async () => {
    if (await isAsShown()) return work(shown);
    throw new Error("This has changed since it was shown, so nothing was done. Look again, then confirm.");
  });
  element.addEventListener("change", () => isAsShown().catch((error) => toast(error.message, "bad")));
}
