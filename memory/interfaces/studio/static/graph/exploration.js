// Which part of the graph is shown: a start, and the entities that were expanded from it.

import { get, unlessMissing } from "../api.js";

export const MOST_NODES = 150;
const STARTING_NODES = 24;
const NODES_AN_EXPANSION = 12;

export class Exploration {
  /** Entities by key. */
  nodes = new Map();
  /** `{id, source, target, edges, weight, facts}` by id: all the edges between two entities, as one line. */
  links = new Map();
  #limits;
  #answers = new Map();

  /** `start` is an entity's name. Without one, it starts from the most central. */
  constructor(start, expanded, asOf) {
    this.start = start ?? null;
    this.asOf = asOf ?? null;
    this.#limits = new Map(expanded);
  }

  /** The expansions so far, as the constructor takes them. */
  get expanded() {
    return [...this.#limits];
  }

  restart(start) {
    this.start = start ?? null;
    this.#limits.clear();
  }

  moveTo(asOf) {
    this.asOf = asOf;
    this.forget();
  }

  /** Ask the server again on the next load. */
  forget() {
    this.#answers.clear();
  }

  /** Ask for more of an entity's neighbours than are shown. False when the picture is full. */
  expand(key) {
    if (this.nodes.size >= MOST_NODES) return false;
    const shown = Math.max(this.linksOf(key).length + 1, this.#limits.get(key) ?? 0);
    this.#limits.set(key, Math.min(shown + NODES_AN_EXPANSION, MOST_NODES));
    return true;
  }

  linksOf(key) {
    return [...this.links.values()].filter(({ source, target }) => source === key || target === key);
  }

  async load(isWanted) {
    const asked = [[this.start, STARTING_NODES], ...this.#limits];
    const parts = (await Promise.all(asked.map(([name, limit]) => this.#part(name, limit)))).filter(Boolean);
    if (!isWanted()) return;
    const known = parts.flatMap((part) => part.nodes).filter(({ mentions }) => mentions > 0);
    this.nodes = new Map([...new Map(known.map((node) => [node.key, node]))].slice(0, MOST_NODES));
    this.links = linksAmong(
      this.nodes,
      parts.flatMap((part) => part.edges),
    );
  }

  async #part(name, limit) {
    const query = { name, limit, as_of: this.asOf };
    const id = JSON.stringify(query);
    if (!this.#answers.has(id)) {
      this.#answers.set(id, get(name ? "graph/neighbours" : "graph/central", query).catch(unlessMissing));
    }
    return this.#answers.get(id);
  }
}

export const relationOf = (edge) => `${edge.negated ? "denied: " : ""}${edge.relation}`;

function linksAmong(nodes, edges) {
  const distinct = new Map(
    edges.map((edge) => [JSON.stringify([edge.source, edge.target, edge.relation, edge.negated]), edge]),
  );
  const links = new Map();
  for (const edge of distinct.values()) {
    const { source, target } = edge;
    if (source === target || !nodes.has(source) || !nodes.has(target)) continue;
    const id = JSON.stringify([source, target].sort());
    if (!links.has(id)) links.set(id, { id, source, target, edges: [], weight: 0, facts: [] });
    const link = links.get(id);
    link.edges.push(edge);
    link.weight += edge.weight;
    if (edge.kind === "fact") link.facts.push(edge);
  }
  return links;
}
