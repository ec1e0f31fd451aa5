// The frame around the views: the sidebar, moving between views, and following the journal's head.

import { get, getGlobal, may, session } from "./api.js";
import { ask } from "./dialogs.js";
import { fill, h, set } from "./dom.js";
import { icon } from "./icons.js";
import { inspect, refreshInspector } from "./inspector.js";
import { address, addressOf, keep, kept } from "./place.js";
import { listenForShortcuts, showShortcuts, switchTheme } from "./shortcuts.js";
import { conflicts } from "./views/conflicts.js";
import { goals } from "./views/goals.js";
import { graph } from "./views/graph.js";
import { rules } from "./views/rules.js";
import { search } from "./views/search.js";
import { store } from "./views/store.js";
import { timeline } from "./views/timeline.js";
import { clearToast, field, go, iconButton, ignoreRepeats, shell, submit, toast } from "./widgets.js";

/**
 * A view is a function of its place, and of a function that keeps changes to that place.
 * It gives `{element, refresh}`, and may give `focus`. `refresh` is told whether more than events has changed.
 */
const VIEWS = { search, graph, timeline, conflicts, rules, goals, store };
const NAMES = Object.keys(VIEWS);
const POLL_MS = 2000;
const SCROLLING_MS = 300;
/** Memories also end by the clock, which moves no head. */
const RELOAD_MS = 60_000;

const main = h("main", { tabindex: -1 });
const picker = h("select", { onchange: () => (go(current.name, {}, picker.value), picker.focus()) });
const status = h("span.status", { role: "status" });
const openConflicts = h("span.count");
const links = NAMES.map((name, index) =>
  h(
    "a",
    { "aria-keyshortcuts": index + 1, onclick: keepScroll },
    icon(name),
    h("span", titleOf(name)),
    name === "conflicts" && openConflicts,
    h("kbd", { "aria-hidden": true }, index + 1),
  ),
);

let current = null;
let namespaces;
let seen = {};

export function openShell(known) {
  namespaces = known;
  fill(
    document.body,
    h("button.skip.button", { onclick: () => main.focus() }, "Skip to the view"),
    sidebar(),
    main,
  );
  listenForShortcuts(NAMES);
  ignoreRepeats();
  let scrolling;
  main.addEventListener("scroll", () => {
    clearTimeout(scrolling);
    scrolling = setTimeout(keepScroll, SCROLLING_MS);
  });
  addEventListener("popstate", () => address().key || show());
  document.addEventListener("visibilitychange", () => document.hidden || catchUp(false));
  shell.addEventListener("changed", () => catchUp(true));
  shell.addEventListener("go", ({ detail: { view, given = {}, namespace = session.namespace } }) => {
    const { focus, ...place } = given;
    if (!(focus && current.name === view)) {
      keepScroll();
      history.pushState(place, "", linkTo(view, namespace));
      show();
    }
    if (focus) current.focus();
  });
  show();
  setTimeout(poll, POLL_MS);
}

const linkTo = (view, namespace) => addressOf(view, namespace !== namespaces.default && namespace);

function keepScroll() {
  if (current.isDrawn) keep({ scroll: main.scrollTop });
}

function titleOf(name) {
  return name[0].toUpperCase() + name.slice(1);
}

const sidebar = () =>
  h(
    "aside.sidebar",
    h("div.brand", h("img", { src: "studio/icon.svg", alt: "", width: 28, height: 28 }), "Memory Studio"),
    h(
      "div.namespaces",
      field("Namespace", picker),
      may("write") && session.key.namespaces === null && newNamespace(),
    ),
    h("nav", { "aria-label": "Views" }, links),
    h(
      "footer",
      status,
      iconButton("theme", "Light or dark", switchTheme),
      iconButton("keyboard", "Keyboard shortcuts", showShortcuts),
    ),
  );

const newNamespace = () =>
  h("button.button.quiet.small", { type: "button", onclick: askForNamespace }, icon("plus"), "New");

function askForNamespace() {
  const name = h("input", { required: true, maxlength: 256, pattern: ".*\\S.*", placeholder: "user:42" });
  const controls = [
    field("Name", name),
    h("p.muted", "It has memories, rules and goals of its own. The store keeps it from its first write."),
  ];
  ask("New namespace", controls, submit("Open"), async () => {
    const namespace = name.value.trim();
    await get("head", { namespace }); // refuses a name that can't be one
    return () => go(current.name, {}, namespace);
  });
}

function offer() {
  const reached = session.key.namespaces ?? [];
  const names = [...new Set([namespaces.default, session.namespace, ...reached, ...namespaces.items])].sort();
  if (names.length !== picker.length || names.some((name, index) => name !== picker[index].value))
    fill(
      picker,
      names.map((name) => h("option", { value: name }, name)),
    );
  picker.value = session.namespace;
}

/** Draw the place that the address and the history entry name. */
async function show() {
  const [{ view, namespace }, place] = [address(), kept()];
  const name = NAMES.includes(view) ? view : NAMES[0];
  const hasMoved = session.namespace !== (namespace || namespaces.default);
  session.namespace = namespace || namespaces.default;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  links.forEach((link, index) =>
    set(link, {
      href: linkTo(NAMES[index], session.namespace),
      "aria-current": NAMES[index] === name ? "page" : null,
    }),
  );
  document.title = `${titleOf(name)} · Memory Studio`;
  const shown = { name };
  current = Object.assign(
    shown,
    VIEWS[name](place, (changes) => current === shown && keep(changes)),
  );
  fill(main, shown.element).scrollTo(0, 0);
  main.focus();
  if (place.inspected) inspect(...place.inspected);
  if (hasMoved) {
    clearToast(); // its undo belongs to the namespace before
    fill(openConflicts);
    offer();
  }
  await (hasMoved ? catchUp(true) : shown.refresh(true));
  if (current === shown && place.scroll) main.scrollTo(0, place.scroll);
  shown.isDrawn = true;
}

async function poll() {
  if (!document.hidden) await catchUp(false);
  // Waiting for the last round keeps a busy writer from piling up requests.
  setTimeout(poll, POLL_MS);
}

async function catchUp(surely) {
  try {
    const [{ last_event, ...heads }, known] = await Promise.all([get("head"), getGlobal("namespaces")]);
    namespaces = known;
    offer();
    const wasDown = status.matches(".bad");
    if (tell("Live", "good") && wasDown) clearToast();
    const head = JSON.stringify(heads);
    const hasMoved = surely || head !== seen.head || Date.now() - seen.at > RELOAD_MS;
    if (!hasMoved && last_event === seen.last_event) return;
    seen = { head, last_event, at: hasMoved ? Date.now() : seen.at };
    shell.dispatchEvent(new Event("caught up"));
    await Promise.all([current.refresh(hasMoved), refreshInspector(), countConflicts()]);
  } catch (error) {
    seen = {};
    const problem = { 0: "Offline", 401: "Key ended" }[error.status] ?? "Failing";
    if (tell(problem, "bad"))
      toast(
        error.status === 401 ? "This key has ended. Run “memory studio” for a new link." : error.message,
        "bad",
      );
    if (surely) await current.refresh(true); // so that the view says what is wrong, and not "Loading…"
  }
}

async function countConflicts() {
  const { namespace } = session;
  // A namespace that can't be read is no lost connection, and its view already says what is wrong.
  const pairs = await get("conflicts").catch(() => []);
  if (namespace === session.namespace) fill(openConflicts, pairs.length || null);
}

/** Show the connection's state, and say whether it is news. */
function tell(text, tone) {
  if (status.textContent === text) return false;
  fill(set(status, { class: `status ${tone}` }), text);
  return true;
}
