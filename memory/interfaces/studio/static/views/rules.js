// The rules as they were understood, a box to try an action, and what was stopped lately.

import { DECISIONS, actionIn, fineButton, missedButton } from "../actions.js";
import { get, post } from "../api.js";
import { memoryLink } from "../cards.js";
import { fill, h } from "../dom.js";
import { addMemory } from "../editing.js";
import { clipped, count, moment } from "../format.js";
import { icon } from "../icons.js";
import { editPolicy } from "../policy.js";
import { refreshAll, region } from "../region.js";
import { badge, button, empty, form, page, section, submit, writeButton } from "../widgets.js";

const PAGE = 50;
const EVENTS_SHOWN = 20;
const STATUS_TONES = { enforced: "good", judged: "meaning" };

export function rules() {
  let shown = PAGE;
  const load = async () => {
    const all = await get("rules");
    return { items: all.slice(0, shown), more: all.length > shown };
  };
  const book = region(load, ({ items, more }) => [
    items.length
      ? h("ul.card.rows", items.map(rule))
      : empty("rules", "No rules yet", "Write one in plain words, such as “Never issue a refund over $200.”"),
    more && button("Show more", () => ((shown += PAGE), book.refresh()), { class: "more" }),
  ]);
  const stopped = region(
    () => get("events", { kinds: ["warn", "block", "watch"], limit: EVENTS_SHOWN }),
    (events) =>
      events.length
        ? h("ul.card.rows", events.map(event))
        : h("p.muted", "No action has been warned about or blocked."),
  );
  const add = writeButton([icon("plus"), "New rule"], () => addMemory("constraint", "New rule"), "primary");
  return {
    element: page(
      "Rules",
      "What every action is checked against.",
      add,
      section("Try an action", trial(stopped.refresh)),
      h(
        "div.halves.wide",
        section("Rules in force", book.element),
        section("Recent warnings and blocks", stopped.element),
      ),
    ),
    refresh: () => refreshAll(book, stopped),
  };
}

function trial(then) {
  const input = h("input.mono", {
    required: true,
    "aria-label": "Action",
    spellcheck: "false",
    placeholder: "git push --force origin main",
  });
  const result = h("div", { "aria-live": "polite" });
  async function check(text) {
    fill(result, h("p.loading", "Checking…"));
    try {
      const action = actionIn(text);
      const found = await post("check", { action });
      fill(result, verdict(found, action, () => check(text)));
      then();
    } catch (error) {
      fill(result, h("p.notice.bad", error.message));
    }
  }
  return form(
    "card padded trial",
    () => check(input.value),
    h("div.row.one-line", input, submit("Check")),
    h(
      "p.muted.small",
      "A sentence, a shell command, or ",
      h("code", '{"tool": "issue_refund", "args": {"amount": 450}}'),
      ". Nothing is run.",
    ),
    result,
  );
}

function verdict({ decision, violations, unchecked, reasoning, reminders }, action, again) {
  const [title, tone] = DECISIONS[decision];
  const broken = violations.filter((each) => each.judged_by !== "goal").map((each) => each.memory_id);
  const objecting = [...broken, ...unchecked];
  const finding = (each, note) => h("div", memoryLink(each.memory_id, each.rule), h("p.small", note));
  return h(
    "div.verdict",
    { class: tone },
    h("h3", title),
    violations.map((each) => finding(each, `${each.reason} Judged by: ${each.judged_by}.`)),
    (!violations.length || unchecked.length > 0) && h("p.small", reasoning.split("\n").at(-1)),
    reminders.map((each) => finding(each, "A reminder: this advice bears on the action.")),
    h(
      "div.row",
      objecting.length > 0 && fineButton(action, objecting, again),
      decision !== "block" && missedButton(action, again),
    ),
  );
}

const rule = (each) =>
  h(
    "li",
    { "data-key": each.id },
    h(
      "div.with-action",
      memoryLink(each.id, each.text),
      button("Policy", () => editPolicy(each), { class: "small" }),
    ),
    h("p.understood", each.understood),
    h(
      "div.byline",
      badge(each.status, STATUS_TONES[each.status]),
      each.watched && badge("watched", "warn"),
      badge(each.memory_type, each.memory_type),
      each.corrections.length > 0 && count(each.corrections.length, "correction"),
    ),
  );

const event = ({ kind, at, text, data, memory_ids }) =>
  h(
    "li",
    h(
      "div.with-action",
      h("div.byline", badge(...DECISIONS[kind]), h("time", { datetime: at }, moment(at))),
      data.action && fineButton(data.action, memory_ids),
    ),
    h("p.mono", clipped(text, 300)),
    h("p.muted.small", clipped(String(data.reasoning ?? ""), 400)),
  );
