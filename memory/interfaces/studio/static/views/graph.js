// The entity graph. It starts from the central entities and grows only where it is asked to.

import { get, unlessMissing } from "../api.js";
import { memoryList } from "../cards.js";
import { fill, h, set } from "../dom.js";
import { clipped, count } from "../format.js";
import { Canvas } from "../graph/canvas.js";
import { Exploration, MOST_NODES } from "../graph/exploration.js";
import { finder } from "../graph/finder.js";
import { tonesOf } from "../graph/kinds.js";
import { panel } from "../graph/panel.js";
import { timeControl } from "../graph/time.js";
import { failure } from "../region.js";
import { button, empty, iconButton, page, toast } from "../widgets.js";

const PAST_MEMORIES_SHOWN = 3;

export function graph(place, keep) {
  const exploration = new Exploration(place.entity, place.expanded, place.time?.asOf);
  const crowding = h("span.crowding");
  const onCrowding = (unnamed) =>
    fill(crowding, unnamed > 0 && `Zoom in for ${unnamed} of ${count(exploration.nodes.size, "name")}`);
  const canvas = new Canvas({ onExpand: expand, onSelect: choose, onCrowding });
  const side = panel(exploration, { onExpand: expand, onSelect: choose, onStart: startFrom });
  const [cover, tally] = [h("div.cover", h("p.loading", "Loading…")), h("span.tally", { role: "status" })];
  const legend = h("div.legend", crowding, tally);
  const find = finder(exploration, startFrom);
  const time = timeControl(place.time ?? {}, (chosen) => {
    keep({ time: chosen });
    exploration.moveTo(chosen.asOf);
    draw();
  });
  let selection = place.selection ?? null;
  let latest = 0;

  async function draw() {
    const turn = ++latest;
    set(stage, { "aria-busy": true });
    try {
      await exploration.load(() => turn === latest);
      const excuse = !exploration.nodes.size && (await whyEmpty(exploration, time.moveTo));
      if (turn === latest) paint(excuse);
    } catch (error) {
      if (turn === latest) fill(cover, failure(error, refresh));
    }
    if (turn === latest) set(stage, { "aria-busy": false });
  }

  function paint(excuse) {
    const { nodes, links } = exploration;
    const kinds = [...tonesOf(nodes.values())].map(([kind, tone]) => h("span", { class: tone }, clipped(kind, 26)));
    for (const old of legend.querySelectorAll(":scope > :not(.tally, .crowding)")) old.remove();
    legend.prepend(...kinds);
    canvas.show(nodes, links);
    fill(cover, excuse);
    fill(tally, `${count(nodes.size, "entity", "entities")}, ${count(links.size, "link")}`);
    choose(selection ?? (exploration.start && { node: [...nodes.keys()][0] }));
  }

  /** `chosen` is `{node}`, `{link}` or null. */
  function choose(chosen) {
    selection =
      chosen && (exploration.nodes.has(chosen.node) || exploration.links.has(chosen.link)) ? chosen : null;
    keep({ entity: exploration.start, expanded: exploration.expanded, selection });
    canvas.select(selection);
    side.show(selection);
  }

  function expand(node) {
    choose({ node });
    if (exploration.expand(node)) return draw();
    toast(`The graph shows ${MOST_NODES} entities at most. Choose “Start here” to go on from this one.`);
  }

  function startFrom(name) {
    exploration.restart(name);
    canvas.reset();
    selection = null;
    return draw();
  }

  function refresh() {
    exploration.forget();
    side.forget();
    const moments = time.refresh().catch((error) => fill(cover, failure(error, refresh)));
    return Promise.all([draw(), find.refresh(), moments]);
  }

  const stage = h(
    "div.stage",
    canvas.element,
    cover,
    h(
      "div.zoom",
      iconButton("plus", "Zoom in", () => canvas.zoom(1)),
      iconButton("minus", "Zoom out", () => canvas.zoom(-1)),
      iconButton("fit", "Fit to view", () => canvas.fit()),
    ),
    legend,
  );
  const actions = h(
    "div.row.one-line",
    find.element,
    button("Overview", () => startFrom(null)),
  );
  const element = page(
    "Graph",
    "Who and what the memories mention, and how they are linked.",
    actions,
    h("div.card.explorer", stage, side.element, time.element),
  );
  element.classList.add("full");
  return { element, refresh };
}

/** An empty picture has several causes, and only one of them is that there are no entities. */
async function whyEmpty({ start, asOf }, onMove) {
  if (!start) {
    const [ever] = await get("graph/entities", { include_history: true, limit: 1 });
    if (!ever)
      return empty("graph", "No entities yet", "People, places and things appear here as memories mention them.");
    return empty("graph", asOf ? "No entity was current then" : "No entity is current", "Choose another time below.");
  }
  const found = await Promise.all([
    get("graph/entity", { name: start }),
    get("graph/timeline", { name: start, limit: PAST_MEMORIES_SHOWN }),
  ]).catch(unlessMissing);
  const [entity, memories] = found ?? [{ name: start }, []];
  if (!memories.length)
    return empty("graph", `No memory mentions ${entity.name}`, "Find another entity, or open the overview.");
  return empty(
    "graph",
    `Nothing ${asOf ? "from that time" : "current"} mentions ${entity.name}`,
    "These are the latest memories that do.",
    memoryList(memories.toReversed()),
    button("Show it as it was", () => onMove(memories.at(-1).at)),
  );
}
