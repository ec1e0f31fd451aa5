// Memories that disagree, side by side, and those that were retired lately.

import { get, memories, pathOf, post } from "../api.js";
import { memoryLink, memoryList } from "../cards.js";
import { h } from "../dom.js";
import { retiredItem } from "../editing.js";
import { count, moment, percent } from "../format.js";
import { refreshAll, region } from "../region.js";
import { canReinstate } from "../standing.js";
import { button, changed, empty, facts, page, section, writeButton } from "../widgets.js";

const PAGE = 20;
const AUDIT_ENTRIES = 1000;
const RETIRING = ["supersede", "archive", "merge"];

export function conflicts(place, keep) {
  let shown = place.shown ?? PAGE;
  const load = async () => {
    const pairs = await get("conflicts");
    return { pairs: pairs.slice(0, shown), more: pairs.length > shown };
  };
  const open = region(load, ({ pairs, more }) => [
    pairs.length
      ? h("div.stack", pairs.map(conflict))
      : empty(
          "conflicts",
          "No open conflicts",
          "When two memories disagree and neither clearly replaces the other, both are kept and shown here.",
        ),
    more && button("Show more", () => (keep({ shown: (shown += PAGE) }), open.refresh()), { class: "more" }),
  ]);
  const settled = region(lastSettled, ({ retired, dismissed }) =>
    h(
      "div.stack",
      dismissed.length > 0 && section("Dismissed lately", h("ul.card.rows", dismissed.map(dismissedItem))),
      section(
        "Retired lately",
        retired.length
          ? h("ul.card.rows", retired.map(retiredItem))
          : h("p.muted", "Nothing was retired lately. A retired memory stays in history, and can be reinstated."),
      ),
    ),
  );
  return {
    element: page(
      "Conflicts",
      "Both sides are recalled until you settle which is true.",
      null,
      open.element,
      settled.element,
    ),
    refresh: () => refreshAll(open, settled),
  };
}

const conflict = ({ older, newer, reason }) =>
  h(
    "article.card.conflict",
    { "data-key": `${older.id} ${newer.id}` },
    h("div.reason.with-action", h("p", reason), writeButton("Both are true", dismiss(older, newer))),
    side("Older", older, newer),
    side("Newer", newer, older),
  );

const dismiss = (first, second) => async () => {
  await post("conflicts/dismiss", { first: first.id, second: second.id });
  changed("Dismissed. Both memories stay current.", () => reopen(first, second));
};

const reopen = (first, second) => post("conflicts/reopen", { first: first.id, second: second.id });

function side(label, memory, other) {
  const settle = (keep, retire) => async () => {
    await post("conflicts/resolve", { keep: keep.id, retire: retire.id, if_open: true });
    const others = retire.conflicts.length - 1;
    const also = others > 0 ? ` That also closes ${count(others, "other conflict")} of the retired memory.` : "";
    changed(`Settled.${also}`, () => post(pathOf("memories", retire.id, "reinstate")));
  };
  return h(
    "div.side",
    { role: "group", "aria-label": label },
    h("h2", label),
    memoryLink(memory.id, memory.text),
    facts([
      ["Said", moment(memory.at)],
      ["By", memory.speaker ? `${memory.speaker} (${memory.authority})` : memory.authority],
      ["Source", memory.source ?? "not given"],
      ["Standing", `${memory.stability} ${memory.memory_type}, confidence ${percent(memory.confidence)}`],
    ]),
    h(
      "div.row",
      writeButton("Keep this", settle(memory, other), "primary"),
      writeButton("Retire this", settle(other, memory)),
    ),
  );
}

async function lastSettled() {
  const { items } = await get("audit", { limit: AUDIT_ENTRIES });
  /** The subjects whose latest entry of either kind is of the first. */
  function standing(doing, undoing, most) {
    const telling = items.filter(({ action }) => [...doing, ...undoing, "forget"].includes(action));
    const latest = new Map(telling.toReversed().map((entry) => [entry.subject, entry]));
    const done = telling.filter((entry) => latest.get(entry.subject) === entry && doing.includes(entry.action));
    return memories(done.slice(0, most).map(({ subject }) => subject));
  }
  const [retired, sides] = await Promise.all([
    standing(RETIRING, ["reinstate"], PAGE),
    standing(["dismiss"], RETIRING, 2 * PAGE),
  ]);
  const names = (one, other) => one.details.dismissed?.includes(other.id) && !one.conflicts.includes(other.id);
  const dismissed = sides.flatMap((one, index) =>
    sides
      .slice(index + 1)
      .filter((other) => names(one, other) && names(other, one))
      .map((other) => [other, one]),
  );
  return { retired: retired.filter(canReinstate), dismissed };
}

const dismissedItem = (pair) =>
  h(
    "li.with-action",
    { "data-key": pair.map(({ id }) => id).join(" ") },
    memoryList(pair),
    writeButton("Reopen", () => reopen(...pair).then(() => changed("The conflict is open again."))),
  );
