// The editor of how one rule is checked: its policy and examples, watching, and its replay.

import { DECISIONS, actionIn, actionText, exampleLine } from "./actions.js";
import { get, patch, pathOf, post } from "./api.js";
import { ask } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { clipped, count, moment, number } from "./format.js";
import { badge, button, checkbox, field, needs, section, submit, writeButton } from "./widgets.js";

const CALLS_REPLAYED = 200;
const CALLS_SHOWN = 20;

const code = (text, placeholder) => h("textarea.mono", { rows: 3, spellcheck: "false", placeholder }, text);
const examples = (list, placeholder) => code(list?.map(exampleLine).join("\n"), placeholder);
const examplesIn = ({ value }) => value.split("\n").filter((line) => line.trim()).map(actionIn);
const listed = (title, items) => items.length > 0 && section(title, h("ul.plain", items));

export function editPolicy(rule) {
  // An agent's policy runs beside the rule's own, so it is listed and not edited.
  const own = rule.policy?.author === "agent" ? null : rule.policy;
  const breach = code(own?.breach, 'tool == "issue_refund" && args.amount > 200');
  const blocks = examples(own?.blocks, '{"tool": "issue_refund", "args": {"amount": 450}}');
  const allows = examples(own?.allows, '{"tool": "issue_refund", "args": {"amount": 20}}');
  const watch = h("input", { checked: rule.watched });
  const policy = () => ({ breach: breach.value, blocks: examplesIn(blocks), allows: examplesIn(allows) });
  const before = JSON.stringify(policy());

  const result = h("div.stack", { "aria-live": "polite" });
  const showing = (work) => async () => {
    fill(result);
    fill(result, await work());
    result.scrollIntoView({ block: "nearest" });
  };
  const isWritten = own?.author === "person" || rule.added_policies.length > 0;
  const controls = [
    h("blockquote", { dir: "auto" }, clipped(rule.text, 300)),
    field("Breach: a CEL expression that is true when an action breaks the rule", breach),
    field("Blocks: one example a line", blocks),
    field("Allows: one example a line", allows),
    checkbox("Watch: record a breach, and stop nothing", watch),
    listed("Added by agents", rule.added_policies.map((each) => h("li.mono", each.breach))),
    listed("Corrections", rule.corrections.map(corrected)),
    h(
      "div.row",
      button("Test", showing(() => tested(policy()))),
      button("Replay the saved rule", showing(() => replayed(rule.id))),
      isWritten && writeButton("Reset", (element) => reset(rule, element.closest("dialog")), "risky"),
    ),
    result,
  ];
  ask("Policy", controls, submit("Save", needs("write")), async () => {
    // Saved unchanged, a compiled policy would become the user's, and stop following new tools.
    const edits = {
      ...(JSON.stringify(policy()) !== before && { policy: policy() }),
      ...(watch.checked !== rule.watched && { watch: watch.checked }),
    };
    if (!Object.keys(edits).length) return "Nothing was changed.";
    await patch(pathOf("memories", rule.id), edits);
    return "Saved.";
  }).classList.add("roomy");
  for (const part of [breach, blocks, allows]) part.addEventListener("input", () => fill(result));
}

const corrected = ({ action, breaks }) =>
  h("li.byline", breaks ? badge("Breaks it", "bad") : badge("Fine", "good"), call(action));

const call = (action) => h("code", clipped(actionText(action), 300));

async function tested(policy) {
  const { faults } = await post("policies/test", { policy });
  if (faults.length) return faults.map((fault) => h("p.notice.bad", fault));
  const total = policy.blocks.length + policy.allows.length;
  return h("p.notice.good", total ? `It passes ${count(total, "example")}.` : "It parses, and has no examples.");
}

async function replayed(id) {
  const calls = await get(pathOf("rules", id, "replay"), { limit: CALLS_REPLAYED });
  if (!calls.length) return h("p.muted", "No tool call has been recorded yet.");
  const met = calls.filter((each) => each.decision !== "allow").reverse();
  const row = ({ at, action, decision, reason }) =>
    h(
      "li",
      h("div.byline", badge(...DECISIONS[decision]), h("time", { datetime: at }, moment(at)), reason),
      call(action),
    );
  return [
    h("p", `It objects to ${number(met.length)} of the last ${count(calls.length, "recorded call")}.`),
    h("ul.plain", met.slice(0, CALLS_SHOWN).map(row)),
  ];
}

function reset(rule, editor) {
  const warning = "The policies that people and agents wrote are removed. The rule is checked by its words again.";
  ask("Reset this rule?", h("p.muted", warning), submit("Reset", { class: "danger" }), async () => {
    await patch(pathOf("memories", rule.id), { policy: null, matcher: null });
    editor.close();
    return "Reset.";
  });
}
