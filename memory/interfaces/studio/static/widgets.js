// The small parts that views are made of.

import { may } from "./api.js";
import { h, set, styled } from "./dom.js";
import { icon } from "./icons.js";

const TOAST_MS = 6000;

/** Views send "changed" after a write and "go" to open another view. The shell sends "caught up". */
export const shell = new EventTarget();
export const go = (view, given, namespace) =>
  shell.dispatchEvent(new CustomEvent("go", { detail: { view, given, namespace } }));

/** Have the page catch up at once, and say what was done. `undo` is a function that takes it back. */
export function changed(message, undo) {
  if (message) toast(message, "", undo);
  shell.dispatchEvent(new Event("changed"));
}

export const clearToast = () => document.querySelector(".toast")?.remove();

export function toast(message, tone = "", undo = null) {
  clearToast();
  const undoing = undo && button("Undo", () => undo().then(() => changed("Undone.")), { class: "small" });
  const about = { class: tone, role: tone ? "alert" : "status", popover: "manual" };
  const note = h("div.toast", about, h("span", message), undoing);
  // All outside a modal dialog is hidden from screen readers.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(note);
  note.showPopover();
  const expire = () => (note.matches(":hover, :focus-within") ? setTimeout(expire, TOAST_MS) : note.remove());
  setTimeout(expire, tone || undo ? 3 * TOAST_MS : TOAST_MS);
}

/**
 * After a click, the list may move up and put another item's button under the pointer. So the rest of a
 * double click, and a held key, press nothing. Only the icons that step and zoom repeat.
 */
export function ignoreRepeats() {
  const ignore = (event) => {
    if (!event.target.closest("button:not(.square), dialog label")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => event.detail > 1 && ignore(event), { capture: true });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event));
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
    if (error.status >= 400) changed(); // a refusal often means that the page is behind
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
