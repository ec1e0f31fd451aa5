// The goal tree.

import { get, pathOf, post } from "../api.js";
import { authorityBadge, memoryLink } from "../cards.js";
import { ask, review } from "../dialogs.js";
import { h } from "../dom.js";
import { clipped, day, hasPassed, percent } from "../format.js";
import { icon } from "../icons.js";
import { region } from "../region.js";
import { badge, changed, checkbox, empty, field, meter, page, section, submit, writeButton } from "../widgets.js";

/** By the status that each leads to. */
const MOVES = {
  completed: { label: "Complete", verb: "complete", done: "Completed" },
  abandoned: { label: "Abandon", verb: "abandon", done: "Abandoned" },
  active: { label: "Reopen", verb: "reopen", done: "Reopened" },
};

export function goals(place, keep) {
  const closed = h("input", {
    checked: place.closed,
    onchange: () => (keep({ closed: closed.checked }), tree.refresh()),
  });
  const tree = region(
    () => get("plan", { include_closed: closed.checked }),
    (tops) => {
      if (!tops.length)
        return empty(
          "goals",
          closed.checked ? "No goals yet" : "No active goals",
          "Give the agent a goal, and an action that works against it gets a warning.",
        );
      const texts = new Map(flattened(tops).map(({ id, text }) => [id, text]));
      return h(
        "ul.stack",
        { "aria-label": "Goals" },
        tops.map((top) => h("li.card.goals", branch(top, texts))),
      );
    },
  );
  const actions = h(
    "div.row",
    checkbox("Show closed", closed),
    writeButton([icon("plus"), "New goal"], () => addGoal(), "primary"),
  );
  return {
    element: page("Goals", "What the agent is working towards.", actions, tree.element),
    refresh: tree.refresh,
  };
}

const flattened = (some) => some.flatMap((goal) => [goal, ...flattened(goal.subgoals)]);

const branch = (goal, texts) => [
  row(goal, texts),
  goal.subgoals.length > 0 &&
    h(
      "ul",
      goal.subgoals.map((subgoal) => h("li", branch(subgoal, texts))),
    ),
];

function row(goal, texts) {
  const active = goal.status === "active";
  return h(
    "div.goal",
    { "data-key": goal.id, class: goal.status },
    memoryLink(goal.id, goal.text),
    h("div.score", meter(goal.progress), percent(goal.progress)),
    h(
      "div.byline",
      badge(goal.level, "goal"),
      authorityBadge(goal),
      !active && badge(goal.status, goal.status === "completed" && "good"),
      active &&
        goal.due &&
        (hasPassed(goal.due)
          ? badge(`overdue since ${day(goal.due)}`, "bad")
          : h("span", `due ${day(goal.due)}`)),
      goal.lease && new Date(goal.lease.until) > Date.now() && h("span", `taken by ${goal.lease.holder}`),
      active && goal.blocked_by.map((id) => badge(`waits for: ${clipped(texts.get(id) ?? id, 50)}`, "warn")),
    ),
    h(
      "div.votes",
      active && writeButton("Add subgoal", () => addGoal(goal), "quiet small"),
      (active ? ["completed", "abandoned"] : ["active"]).map((status) =>
        writeButton(MOVES[status].label, () => move(goal, status), "quiet small"),
      ),
    ),
  );
}

const setStatus = (id, status) => post(pathOf("goals", id, MOVES[status].verb));

/** A move that changes no other goal is made at once. */
async function move(goal, status) {
  const { label, done } = MOVES[status];
  const load = () => get(pathOf("goals", goal.id, "preview"), { status });
  async function work(others) {
    await setStatus(goal.id, status);
    return () => changed(`${done}.`, () => undo(goal, others));
  }
  const shown = await load();
  if (!shown.length) return (await work(shown))();
  const draw = (others) => [
    h("blockquote", { dir: "auto" }, clipped(goal.text, 300)),
    Object.entries(Object.groupBy(others, effectOf)).map(([title, some]) =>
      section(title, h("ul.plain.effects", some.map(effectItem))),
    ),
  ];
  review({ title: `${label} this goal?`, shown, load, draw, confirm: submit(label), work });
}

/** Reopening restores what closed with a goal. Closing leaves those above it, so each is closed in turn. */
async function undo(goal, others) {
  await setStatus(goal.id, goal.status);
  const wasClosed = new Map(
    others.filter(({ before }) => before.status !== "active").map(({ before }) => [before.id, before]),
  );
  for (let above = wasClosed.get(goal.parent); above; above = wasClosed.get(above.parent))
    await setStatus(above.id, above.status);
}

function effectOf({ before, after }) {
  if (before.status !== after.status) return `Also ${MOVES[after.status].done.toLowerCase()}`;
  return after.blocked_by.length ? "These wait for it again" : "These can start";
}

const effectItem = ({ before }) =>
  h(
    "li",
    h("p", { dir: "auto" }, clipped(before.text, 300)),
    h(
      "div.byline",
      before.status === "active" ? `${percent(before.progress)} done` : before.status,
      before.lease && badge(`taken by ${before.lease.holder}`, "warn"),
    ),
  );

function addGoal(parent) {
  const text = h("input", { required: true, dir: "auto" });
  const controls = [parent && h("blockquote", parent.text), field("Goal", text)];
  ask(parent ? "New subgoal" : "New goal", controls, submit("Add"), async () => {
    await post("goals", { text: text.value, parent: parent?.id });
    return "Added.";
  });
}
