// The rules as they were understood, a box to try an action, and what was stopped lately.

import { DECISIONS, actionIn, fineButton, missedButton } from "../actions.js";
import { get, post, session } from "../api.js";
import { byline, memoryLink } from "../cards.js";
import { h } from "../dom.js";
import { addMemory } from "../editing.js";
import { clipped, count, moment } from "../format.js";
import { icon } from "../icons.js";
import { editPolicy } from "../policy.js";
import { refreshAll, region } from "../region.js";
import { trustButton } from "../standing.js";
import { badge, button, empty, form, page, section, submit, writeButton } from "../widgets.js";

const PAGE = 50;
const EVENTS_SHOWN = 20;
const MOST_LINES = 12;
const STATUS_TONES = { enforced: "good", judged: "meaning" };

export function rules(place, keep) {
  let shown = place.shown ?? PAGE;
  const load = async () => {
    const [{ all, hasUnread }, untrusted] = await Promise.all([inForce(), get("rules/untrusted")]);
    const more = Math.max(all.length, untrusted.length) > shown;
    return { items: all.slice(0, shown), hasUnread, untrusted: untrusted.slice(0, shown), more };
  };
  const book = region(load, ({ items, hasUnread, untrusted, more }) =>
    h(
      "div.stack",
      section(
        "Rules in force",
        items.length
          ? h("ul.card.rows", items.map(rule))
          : empty(
              "rules",
              hasUnread ? "No rules that this key can read" : untrusted.length ? "No rule is in force" : "No rules yet",
              "Write one in plain words, such as “Never issue a refund over $200.”",
            ),
      ),
      hasUnread && h("p.notice", "The server shares a namespace that this key can't read. Any rules in it bind too."),
      untrusted.length > 0 && section("Not enforced until trusted", h("ul.card.rows", untrusted.map(waiting))),
      more && button("Show more", () => (keep({ shown: (shown += PAGE) }), book.refresh()), { class: "more" }),
    ),
  );
  const stopped = region(
    () => Promise.all([get("events", { kinds: ["warn", "block", "watch"], limit: EVENTS_SHOWN }), get("rules")]),
    ([events, own]) =>
      events.length
        ? h("ul.card.rows", events.map((each) => event(each, own)))
        : h("p.muted", "No action has been warned about or blocked."),
  );
  const tried = trial(place, keep, stopped.refresh);
  const add = writeButton([icon("plus"), "New rule"], () => addMemory("constraint", "New rule"), "primary");
  return {
    element: page(
      "Rules",
      "What every action is checked against.",
      add,
      section("Try an action", tried.element),
      h(
        "div.halves.wide",
        book.element,
        h("div.stack", section("Recent warnings and blocks", stopped.element)),
      ),
    ),
    refresh: (hasMoved) => refreshAll(book, stopped, ...(hasMoved ? [tried] : [])),
  };
}

/** The rules that the key can read. A shared one has its `namespace`. */
async function inForce() {
  const [own, shared, head] = await Promise.all([get("rules"), get("rules/shared"), get("head")]);
  const others = Object.entries(shared).flatMap(([namespace, some]) => some.map((each) => ({ ...each, namespace })));
  return { all: [...own, ...others], hasUnread: head.has_unread_shared };
}

/** The verdict is always that of the text in the box, under the rules as they are now. */
function trial(place, keep, then) {
  const input = h(
    "textarea.mono",
    { required: true, "aria-label": "Action", spellcheck: "false", placeholder: "git push --force origin main" },
    place.action,
  );
  let isAsked = Boolean(place.isAsked);
  let record = false;

  async function load() {
    if (!isAsked) return null;
    // Only the reader's own check is recorded, and not the repeats that keep its verdict fresh.
    const [action, query] = [actionIn(input.value), { record }];
    record = false;
    const [found, { all }] = await Promise.all([post("check", { action }, query), inForce()]);
    return { found, action, homes: all.map(({ id, namespace }) => [id, namespace ?? session.namespace]) };
  }
  const result = region(load, (data) => data && verdict(data.found, data.action, new Map(data.homes)));
  result.element.ariaLive = "polite";

  const fit = () => (input.rows = Math.min(input.value.split("\n").length, MOST_LINES));
  function ask(wanted) {
    isAsked = record = wanted;
    keep({ action: input.value, isAsked });
    return result.refresh();
  }
  const element = form(
    "card padded trial",
    () => ask(true).then(then),
    h("div.row.one-line", input, submit("Check")),
    h(
      "p.muted.small",
      "A sentence, a shell script, or ",
      h("code", '{"tool": "issue_refund", "args": {"amount": 450}}'),
      ". Shift+Enter starts a new line. Nothing is run.",
    ),
    result.element,
  );
  input.addEventListener("input", () => (fit(), isAsked && ask(false)));
  input.addEventListener("change", () => keep({ action: input.value }));
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    element.requestSubmit();
  });
  fit();
  return { element, refresh: result.refresh };
}

function verdict({ decision, violations, unchecked, reasoning, reminders }, action, homes) {
  const [title, tone] = DECISIONS[decision];
  const broken = violations.filter((each) => each.judged_by !== "goal").map((each) => each.memory_id);
  const objecting = [...broken, ...unchecked].filter((id) => homes.get(id) === session.namespace);
  const named = ({ memory_id, rule, judged_by }) =>
    homes.has(memory_id) || judged_by === "goal" ? memoryLink(memory_id, rule, homes.get(memory_id)) : h("p", rule);
  const finding = (each, note) => h("div", named(each), h("p.small", note));
  return h(
    "div.verdict",
    { class: tone },
    h("h3", title),
    violations.map((each) => finding(each, `${each.reason} Judged by: ${each.judged_by}.`)),
    (!violations.length || unchecked.length > 0) && h("p.small", reasoning.split("\n").at(-1)),
    reminders.map((each) => finding(each, "A reminder: this advice bears on the action.")),
    h(
      "div.row",
      objecting.length > 0 && fineButton(action, objecting),
      decision !== "block" && missedButton(action),
    ),
  );
}

const rule = (each) =>
  h(
    "li",
    { "data-key": each.id },
    h(
      "div.with-action",
      memoryLink(each.id, each.text, each.namespace),
      !each.namespace && button("Policy", () => editPolicy(each), { class: "small" }),
    ),
    h("p.understood", each.understood),
    h(
      "div.byline",
      badge(each.status, STATUS_TONES[each.status]),
      each.namespace && badge(`shared from ${each.namespace}`),
      each.watched && badge("watched", "warn"),
      badge(each.memory_type, each.memory_type),
      each.corrections.length > 0 && count(each.corrections.length, "correction"),
    ),
  );

const waiting = (memory) =>
  h(
    "li.with-action",
    { "data-key": memory.id },
    h("div", memoryLink(memory.id, memory.text), byline(memory)),
    trustButton(memory, "small"),
  );

/** Only a rule that this namespace still has can be corrected here. */
const event = ({ kind, at, text, data, memory_ids }, own) =>
  h(
    "li",
    h(
      "div.with-action",
      h("div.byline", badge(...DECISIONS[kind]), h("time", { datetime: at }, moment(at))),
      data.action && own.some(({ id }) => memory_ids.includes(id)) && fineButton(data.action, memory_ids),
    ),
    h("p.mono.lines", clipped(text, 300)),
    h("p.muted.small", clipped(String(data.reasoning ?? ""), 400)),
  );
