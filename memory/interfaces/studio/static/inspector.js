// One memory in full: why it is held, its versions, its links, and what can be done to it.

import { get, memories, pathOf, session, unlessMissing } from "./api.js";
import { byline, isShared, memoryLink, memoryList } from "./cards.js";
import { dialog } from "./dialogs.js";
import { h } from "./dom.js";
import { editMemory } from "./editing.js";
import { count, day, endersOf, moment, percent, statusOf } from "./format.js";
import { keep } from "./place.js";
import { region } from "./region.js";
import { canReinstate, canTrust, distrustButton, forgetMemory, reinstateButton, trustButton } from "./standing.js";
import { badge, button, facts, go, section, writeButton } from "./widgets.js";

const LINKS_SHOWN = 20;
let open = null;

export function inspect(id, namespace = session.namespace) {
  for (const other of document.querySelectorAll("dialog")) other.close();
  const part = (name) => get(pathOf("memories", id, name), { namespace });
  async function load() {
    const [explanation, history] = await Promise.all(["explain", "history"].map(part));
    return [explanation, history, isShared({ namespace }) ? [] : await memories(endersOf(explanation.memory))];
  }
  const body = region(
    () => load().catch(unlessMissing),
    (found) => {
      if (!found) return h("p.muted", "This memory has been forgotten.");
      return isShared({ namespace }) ? drawShared(found[0], namespace) : draw(...found);
    },
  );
  const element = dialog("Memory", "drawer", body.element);
  element.addEventListener("close", () => open.element === element && keep({ inspected: null }));
  open = { element, refresh: body.refresh };
  keep({ inspected: [id, namespace] });
  body.refresh();
}

export const refreshInspector = () => open?.element.open && open.refresh();

const drawShared = (explanation, namespace) =>
  h(
    "div.stack",
    h("p.full-text", { dir: "auto" }, explanation.memory.text),
    byline({ ...explanation.memory, namespace }),
    h(
      "div.row",
      button(`Open in ${namespace}`, () => go("search", { inspected: [explanation.memory.id] }, namespace)),
    ),
    section("Why it is held", record(explanation)),
  );

function draw(explanation, history, enders) {
  const { memory, entities } = explanation;
  const turn = [memory, ...explanation.sources].find((each) => each.memory_type === "episode" && each.session);
  const links = {
    "Conflicts with": explanation.conflicts,
    "Partly replaced by": enders,
    "Drawn from": explanation.sources,
    "Led to": explanation.derived,
  };
  return h(
    "div.stack",
    h("p.full-text", { dir: "auto" }, memory.text),
    byline(memory),
    h(
      "div.row",
      !memory.revision_of && writeButton("Edit", () => editMemory(memory)),
      canReinstate(memory) && reinstateButton(memory),
      canTrust(memory) && trustButton(memory),
      memory.authority === "user" && memory.details.trusted_from && distrustButton(memory),
      turn && button("Show in session", () => go("timeline", { session: turn.session, turn: turn.id })),
      writeButton("Forget", () => forgetMemory(memory, () => open.element.close()), "risky"),
    ),
    history.length > 1 &&
      section(
        "History",
        h(
          "ol.history",
          history.map((each) => version(each, memory)),
        ),
      ),
    entities.length > 0 &&
      section("Mentions", h("div.row", entities.slice(0, LINKS_SHOWN).map(entityButton))),
    Object.entries(links).map(
      ([title, linked]) => linked.length > 0 && section(title, memoryList(linked.slice(0, LINKS_SHOWN))),
    ),
    section("Why it is held", record(explanation)),
  );
}

const entityButton = (name) => button(name, () => go("graph", { entity: name }), { class: "chip" });

function version(memory, shown) {
  const status = memory.revision_of ? "earlier wording" : statusOf(memory);
  const end = memory.superseded_at ?? memory.valid_until;
  return h(
    "li",
    {
      class: status === "current" && "current",
      "data-key": memory.id,
      "aria-current": memory.id === shown.id,
    },
    memoryLink(memory.id, memory.text),
    h(
      "div.byline",
      badge(status, status === "current" && "good"),
      end ? `${day(memory.at)} to ${day(end)}` : `since ${day(memory.at)}`,
    ),
  );
}

const repeats = (times) => `${count(times.length, "time")}, last on ${day(times.at(-1))}`;

const record = ({ memory, usage }) =>
  facts([
    ["Said", moment(memory.at)],
    ["Said again", memory.repeated_at.length > 0 && repeats(memory.repeated_at)],
    ["Learned", moment(memory.learned_at)],
    ["Valid until", memory.valid_until && moment(memory.valid_until)],
    ["Expires", memory.expires_at && moment(memory.expires_at)],
    ["Authority", memory.authority],
    ["Source", memory.source],
    ["Kept because", memory.reason],
    [
      "Standing",
      `${memory.stability}, importance ${percent(memory.importance)}, confidence ${percent(memory.confidence)}`,
    ],
    ["Use", `${count(usage.recalls, "recall")}, ${usage.useful} useful, ${usage.not_useful} not useful`],
    ["Metadata", Object.keys(memory.metadata).length > 0 && h("code", JSON.stringify(memory.metadata))],
    ["Id", h("code", memory.id)],
  ]);
