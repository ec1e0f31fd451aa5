// Beside the graph: the declared relations, an entity's links and memories, or the memories behind a link.

import { get, memories, unlessMissing } from "../api.js";
import { memoryList } from "../cards.js";
import { h } from "../dom.js";
import { count, memoryCount, number } from "../format.js";
import { region } from "../region.js";
import { button, section } from "../widgets.js";
import { relationOf } from "./exploration.js";

const MEMORIES_SHOWN = 10;

const directed = (fact, entity) =>
  fact ? `${fact.source === entity.key ? "→" : "←"} ${relationOf(fact)}` : "together";

function aboutDefinition({ relation, subject, object, one, description, same_as, inverse, authority }) {
  const end = (kind, name) => ([name, "both"].includes(one) ? `one ${kind ?? "thing"}` : (kind ?? "anything"));
  const notes = [
    description,
    same_as.length > 0 && `also ${same_as.join(", ")}`,
    inverse.length > 0 && `the reverse of ${inverse.join(", ")}`,
    authority !== "user" && `${authority}'s authority`,
  ];
  return h(
    "li",
    h("p", `${end(subject, "subject")} `, h("strong", relation), ` ${end(object, "object")}`),
    notes.filter(Boolean).map((note) => h("p.muted.small", note)),
  );
}

export function panel(exploration, { onExpand, onSelect, onStart }) {
  const nameOf = (key) => exploration.nodes.get(key)?.name ?? key;
  let selection = null;
  let fetched = null;

  /** Drawing the graph selects again, which needn't ask the server again. */
  function once(id, load) {
    const stamp = JSON.stringify([id, exploration.asOf]);
    if (fetched?.stamp !== stamp) fetched = { stamp, answer: load() };
    return fetched.answer.catch((error) => {
      fetched = null;
      throw error;
    });
  }

  async function load() {
    const [entity, link] = [exploration.nodes.get(selection?.node), exploration.links.get(selection?.link)];
    if (link) {
      const ids = [...new Set(link.edges.flatMap((edge) => edge.memory_ids))].slice(0, MEMORIES_SHOWN);
      return { link, found: await once(ids, () => memories(ids)) };
    }
    if (!entity)
      return {
        entities: [...exploration.nodes.values()],
        definitions: await once(null, () => get("graph/definitions")),
      };
    const query = { name: entity.key, as_of: exploration.asOf, limit: MEMORIES_SHOWN };
    const links = exploration.linksOf(entity.key).sort((a, b) => b.weight - a.weight);
    return {
      entity,
      links,
      found: (await once(entity.key, () => get("graph/timeline", query).catch(unlessMissing))) ?? [],
    };
  }

  const choice = (label, note, onclick) =>
    h("li", h("button", { type: "button", onclick }, h("span", label), h("span.muted", note)));

  const overview = ({ entities, definitions }) => [
    h("p.muted", "Choose an entity to bring in its neighbours, or a line to read the memories behind it."),
    definitions.length > 0 &&
      section(
        "Declared relations",
        h("ul.plain.declared", { "aria-label": "Declared relations" }, definitions.map(aboutDefinition)),
      ),
    entities.length > 0 &&
      section(
        "Entities",
        h(
          "ul.choices",
          entities.map(({ key, name, mentions }) => choice(name, number(mentions), () => onExpand(key))),
        ),
      ),
  ];

  const aboutEntity = ({ entity, links, found }) => [
    h(
      "div",
      h("h3", entity.name),
      h("p.muted", `${entity.kind} · ${count(entity.mentions, "mention")}`),
      entity.aliases.length > 0 && h("p.muted", `also ${entity.aliases.join(", ")}`),
    ),
    h(
      "div.row",
      button("Expand", () => onExpand(entity.key)),
      button("Start here", () => onStart(entity.key)),
    ),
    links.length > 0 &&
      section(
        "Links",
        h(
          "ul.choices.short",
          links.map(({ id, source, target, facts }) =>
            choice(nameOf(source === entity.key ? target : source), directed(facts[0], entity), () =>
              onSelect({ link: id }),
            ),
          ),
        ),
      ),
    section("Latest memories", memoryList(found.toReversed())),
  ];

  const aboutLink = ({ link, found }) => [
    h(
      "div.row",
      [link.source, link.target].map((node) =>
        button(nameOf(node), () => onSelect({ node }), { class: "chip" }),
      ),
    ),
    h(
      "ul.plain",
      link.edges.map((edge) =>
        h(
          "li",
          h(
            "strong",
            edge.kind === "fact"
              ? `${nameOf(edge.source)} → ${relationOf(edge)} → ${nameOf(edge.target)}`
              : "Mentioned together",
          ),
          Object.entries(edge.properties).map(([name, value]) =>
            h("p.small.properties", `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`),
          ),
          h("p.muted.small", memoryCount(edge.weight)),
        ),
      ),
    ),
    section("Memories behind this link", memoryList(found)),
  ];

  const body = region(load, (data) =>
    h("div.stack", (data.link ? aboutLink : data.entity ? aboutEntity : overview)(data)),
  );
  return {
    element: h("aside.panel", { "aria-label": "Selection" }, body.element),
    forget: () => (fetched = null),
    show(chosen) {
      selection = chosen;
      body.refresh();
    },
  };
}
