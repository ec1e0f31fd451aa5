// Adding and editing a memory, and telling what else that did.

import { get, memories, patch, pathOf, post } from "./api.js";
import { byline, memoryLink, memoryList } from "./cards.js";
import { ask, dialog } from "./dialogs.js";
import { h } from "./dom.js";
import { count, endersOf, words } from "./format.js";
import { region } from "./region.js";
import { canReinstate, reinstateButton } from "./standing.js";
import { button, changed, clearToast, field, section, select, shell, submit, writeButton } from "./widgets.js";

export const TYPES = [
  "fact",
  "preference",
  "constraint",
  "commitment",
  "identity",
  "goal",
  "correction",
  "procedure",
  "episode",
  "reference",
  "insight",
];

/** Tags as people type them: "work, travel" or "#work #travel". */
export const tagsIn = (text) =>
  text
    .split(/,|(?:^|\s)#/)
    .map((tag) => tag.trim().replace(/^#/, ""))
    .filter(Boolean);

function controlsFor(memory, types) {
  const text = h("textarea", { rows: 4, required: true, dir: "auto" }, memory.text);
  const type = select(types, memory.memory_type);
  const tags = h("input", { value: memory.tags.join(", "), placeholder: "work, travel" });
  return {
    controls: [field("Text", text), h("div.halves", field("Type", type), field("Tags", tags))],
    values: () => ({ text: text.value, memory_type: type.value || null, tags: tagsIn(tags.value) }),
  };
}

export function addMemory(type = "", title = "New memory") {
  const { controls, values } = controlsFor({ memory_type: type, tags: [] }, [["", "Infer it"], ...TYPES]);
  ask(title, controls, submit("Remember"), async () => {
    const receipt = await post("memories", { ...values(), source: "Studio" });
    return () => tell(receipt.outcome === "duplicate" ? "Already known" : "Remembered", receipt);
  });
}

export function editMemory(memory) {
  const { controls, values } = controlsFor(memory, TYPES);
  const [before, path] = [values(), pathOf("memories", memory.id)];
  const isRead = memory.details.turn?.role === "user";
  const note = isRead && h("p.muted", "The next consolidation reads it again, and redoes what was drawn from it.");
  ask("Edit memory", [controls, note], submit("Save"), async () => {
    // A field doesn't give back exactly what it was given (line ends, a comma in a tag), so send only edits.
    const edits = Object.entries(values()).filter(([name, value]) => String(value) !== String(before[name]));
    if (!edits.length) return "Nothing was changed.";
    const { receipt, ...saved } = await patch(path, Object.fromEntries(edits));
    async function undo() {
      const now = await get(path);
      if (edits.some(([name]) => String(now[name]) !== String(saved[name])))
        throw new Error("It has been edited again since, so this edit can't be undone.");
      // Reinstating gives a memory back all of its parts.
      const parted = await memories(receipt.partly_superseded);
      if (parted.flatMap(endersOf).some((id) => id !== memory.id))
        throw new Error("Another memory also ended a part of what this edit changed, so it can't be undone alone.");
      await patch(path, Object.fromEntries(edits.map(([name]) => [name, memory[name]])));
      const whole = parted.filter((each) => endersOf(each).length);
      for (const { id } of [...(await memories(receipt.superseded)), ...whole])
        await post(pathOf("memories", id, "reinstate"));
    }
    const opened = receipt.conflicts.filter((id) => !memory.conflicts.includes(id));
    return () => tell("Saved", { ...receipt, conflicts: opened }, undo);
  });
}

/** A write that did no more than was asked gets a toast. Any other gets a dialog, which waits to be read. */
function tell(title, receipt, undo) {
  const { id, superseded, partly_superseded, conflicts, redactions, warnings, understood } = receipt;
  if (![superseded, partly_superseded, conflicts, redactions, warnings].flat().length)
    return changed(understood ? `${title}. As a rule it is ${understood}` : `${title}.`, undo);
  const kinds = [...new Set(redactions)].map(words).join(", ");
  const body = region(
    () => Promise.all([[id], superseded, partly_superseded, conflicts].map(memories)),
    ([saved, retired, parted, rivals]) =>
      h(
        "div.stack",
        memoryList(saved),
        understood && h("p.understood", understood),
        kinds && h("p.notice.warn", `Removed ${count(redactions.length, "secret")} from it: ${kinds}.`),
        warnings.map((warning) => h("p.notice.warn", warning)),
        retired.length > 0 && section("It retired", h("ul.plain", retired.map(retiredItem))),
        parted.length > 0 && section("It ended a part of", h("ul.plain", parted.map(retiredItem))),
        rivals.length > 0 && section("It conflicts with", memoryList(rivals)),
      ),
  );
  const close = () => element.close();
  const undoing = undo && writeButton("Undo", () => undo().then(() => (close(), changed("Undone."))));
  const element = dialog(
    title,
    "modal",
    h("div.stack", body.element, h("div.row.end", undoing, button("Done", close, { class: "primary" }))),
  );
  shell.addEventListener("caught up", body.refresh);
  element.addEventListener("close", () => shell.removeEventListener("caught up", body.refresh));
  body.refresh();
  clearToast(); // it tells of an earlier action
  changed();
}

export const retiredItem = (memory) =>
  h(
    "li.with-action",
    { "data-key": memory.id },
    h("div", memoryLink(memory.id, memory.text), byline(memory)),
    canReinstate(memory) && reinstateButton(memory),
  );
