// The small parts that views are made of.

import { may } from "./api.js";
import { h, set, styled } from "./dom.js";
import { icon } from "./icons.js";

const TOAST_MS = 6000;

/** What views ask of the shell: "changed" after a write, and "go" to open another view. */
export const shell = new EventTarget();
export const go = (view, given) => shell.dispatchEvent(new CustomEvent("go", { detail: { view, given } }));

/** Say that a write is done, and have the page catch up at once. */
export function changed(message) {
  toast(message);
  shell.dispatchEvent(new Event("changed"));
}

export function toast(message, tone = "") {
  document.querySelector(".toast")?.remove();
  const note = h("div.toast", { class: tone, role: tone ? "alert" : "status", popover: "manual" }, message);
  // All outside a modal dialog is hidden from screen readers.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(note);
  note.showPopover();
  setTimeout(() => note.remove(), tone ? 2 * TOAST_MS : TOAST_MS);
}

/** A listener that runs once at a time, marks its element as busy, and shows what goes wrong. */
export const attempt = (work) => async (event) => {
  const element = event.currentTarget;
  event.preventDefault();
  if (element.ariaBusy === "true") return;
  set(element, { "aria-busy": true });
  try {
    await work(element);
  } catch (error) {
    toast(error.message, "bad");
  } finally {
    set(element, { "aria-busy": null });
  }
};

/** The attributes of a control that needs a key of this role. */
export const needs = (role) =>
  may(role) ? {} : { disabled: true, title: `This needs a key with the role ${role}.` };

export const button = (label, work, attributes = {}) =>
  h("button.button", { type: "button", onclick: attempt(work), ...attributes }, label);

export const writeButton = (label, work, style) => button(label, work, { class: style, ...needs("write") });

export const iconButton = (name, label, work) =>
  button(icon(name), work, { class: "quiet square", "aria-label": label, title: label });

export const submit = (label, attributes = {}) => h("button.button.primary", attributes, label);
export const form = (style, work, ...children) =>
  h("form", { class: style, onsubmit: attempt(work) }, children);
export const field = (label, control) => h("label.field", h("span", label), control);
export const checkbox = (label, control) => h("label.check", set(control, { type: "checkbox" }), label);
export const badge = (text, tone) => h("span.badge", { class: tone }, text);
export const meter = (share) => styled(h("span.meter", { "aria-hidden": true }), { share });

/** `options` are values, or pairs of a value and its label. */
export function select(options, chosen, attributes = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h(
    "select",
    attributes,
    pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

export const page = (title, lead, actions, ...children) =>
  h("div.page", h("header.page-head", h("div", h("h1", title), h("p.muted", lead)), actions), children);

export const section = (title, ...children) =>
  h("section", { "aria-label": title }, h("h2", title), children);

export const empty = (name, title, advice, ...more) =>
  h("div.empty", icon(name), h("h3", title), h("p", advice), more);

/** Pairs of a name and a value. Those without a value are left out. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

/** Open a modal dialog. It gives the focus back, and leaves the page, when it closes. */
export function dialog(title, style, ...children) {
  const close = iconButton("close", "Close", () => element.close());
  const body = h("div.dialog-body", h("header", h("h2", title), close), children);
  const element = h("dialog", { class: style, "aria-label": title, onclose: () => element.remove() }, body);
  element.addEventListener("mousedown", (event) => event.target === element && element.close());
  document.body.append(element);
  element.showModal();
  return element;
}

/** A dialog with a form. `work` gives the message to show once it has closed; a failure keeps it open. */
export function ask(title, controls, confirm, work) {
  const save = async () => {
    const message = await work();
    element.close();
    changed(message);
  };
  const buttons = h(
    "div.row.end",
    button("Cancel", () => element.close()),
    confirm,
  );
  const element = dialog(title, "modal", form("stack", save, controls, buttons));
  element.querySelector("textarea, input")?.focus();
  return element;
}
