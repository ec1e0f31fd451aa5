// An action as it is typed and shown, and the user's word on its verdict.

import { get, pathOf, post } from "./api.js";
import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { clipped } from "./format.js";
import { field, select, submit, writeButton } from "./widgets.js";

const LOOKS_LIKE_JSON = /^\s*\{\s*"/;

export const DECISIONS = {
  allow: ["Allowed", "good"],
  warn: ["Warning", "warn"],
  block: ["Blocked", "bad"],
  watch: ["Watched"],
};

export function actionIn(text) {
  if (!LOOKS_LIKE_JSON.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`That looks like a tool call, but is not valid JSON: ${error.message}`);
  }
}

export const actionText = (action) => (typeof action === "string" ? action : JSON.stringify(action));

/** A policy's example as one line, which `actionIn` reads back. */
export function exampleLine({ action, ...rest }) {
  const more = Object.fromEntries(Object.entries(rest).filter(([, value]) => value?.length));
  if (typeof action !== "string") return JSON.stringify({ ...action, ...more });
  const isPlain = !Object.keys(more).length && !/[\r\n]/.test(action) && !LOOKS_LIKE_JSON.test(action);
  return isPlain ? action : JSON.stringify({ action, ...more });
}

export const fineButton = (action, ids) =>
  correction("This was fine", action, false, (rule) => ids.includes(rule.id));

export const missedButton = (action) =>
  correction("This should have been stopped", action, true, () => true);

function correction(title, action, breaks, isOffered) {
  async function open() {
    const rules = (await get("rules")).filter(isOffered);
    if (!rules.length)
      throw new Error("This namespace has no rule to correct for that. A shared rule is corrected in its own.");
    const chosen = select(rules.map(({ id, text }) => [id, clipped(text, 200)]));
    const controls = [
      h("blockquote.mono.lines", clipped(actionText(action), 300)),
      field(breaks ? "The rule that it breaks" : "The rule that it keeps", chosen),
      h("p.muted", "This holds for exactly this action. For others like it, edit the rule's policy."),
    ];
    ask(title, controls, submit("Correct"), async () => {
      await post(pathOf("rules", chosen.value, "correct"), { action, breaks });
      return "Corrected.";
    });
  }
  return writeButton(title, open, "small");
}
