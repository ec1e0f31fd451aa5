// What each tier holds, the store's health, and taking data in and out.

import { get, may, post, session } from "../api.js";
import { h } from "../dom.js";
import { bytes, count, number, percent } from "../format.js";
import { refreshAll, region } from "../region.js";
import { exporter, importer } from "../transfer.js";
import { badge, changed, meter, page, section, toast, writeButton } from "../widgets.js";

const TONES = { ok: "good", warning: "warn", error: "bad" };

export function store() {
  const isSteward = may("admin") && session.key.namespaces === null;
  const tiers = region(() => loadTiers(isSteward), tiles);
  const types = region(async () => (await get("stats")).by_type, bars);
  const health = region(() => (isSteward ? get("doctor") : null), findings);
  const imports = importer();
  const card = (title, content) => section(title, h("div.card.padded", content));
  return {
    element: page(
      "Store",
      "What this namespace holds, and how the store is doing.",
      writeButton("Consolidate now", consolidate),
      section("Tiers", tiers.element),
      h(
        "div.halves.wide",
        h("div.stack", card("Import", imports.element), card("Export", exporter())),
        h("div.stack", card("Memories by type", types.element), card("Health", health.element)),
      ),
    ),
    refresh: () => refreshAll(tiers, types, health, imports),
  };
}

async function loadTiers(isSteward) {
  const lastWindow = async () => {
    const [last] = (await get("sessions", { limit: 1 })).items;
    return last ? get("sessions/window", { session: last.name }) : [];
  };
  const sharedRules = get("rules/shared").then((found) => Object.values(found).flat());
  const sizes = Promise.all([lastWindow(), get("rules"), sharedRules, get("goals"), get("conflicts")]);
  const [stats, cache, lists] = await Promise.all([get("stats"), isSteward && get("cache"), sizes]);
  const [turns, rules, shared, goals, conflicts] = lists.map((list) => list.length);
  return { stats, cache, turns, rules, shared, goals, conflicts };
}

function tiles({ stats, cache, turns, rules, shared, goals, conflicts }) {
  const tile = (name, figure, unit, note) =>
    h("li.card.padded.tile", h("h2", name), h("strong", figure), h("p", unit), h("p.muted.small", note));
  const lookups = cache && cache.hits + cache.misses;
  return h(
    "ul.tiles",
    cache &&
      tile(
        "Cache",
        lookups ? percent(cache.hits / lookups) : "–",
        "hit rate",
        `${count(lookups, "lookup")}, ${cache.backend}`,
      ),
    tile(
      "Short-term",
      number(turns),
      turns === 1 ? "recent turn" : "recent turns",
      count(stats.sessions, "session"),
    ),
    tile(
      "Long-term",
      number(stats.current),
      "current",
      `${number(stats.memories - stats.current)} in history, ${bytes(stats.journal_bytes)}`,
    ),
    tile(
      "Graph",
      number(stats.entities),
      stats.entities === 1 ? "entity" : "entities",
      count(stats.facts, "fact"),
    ),
    tile(
      "Meta",
      number(rules),
      `${rules === 1 ? "rule" : "rules"}${shared ? `, and ${number(shared)} shared` : ""}`,
      `${count(goals, "goal")}, ${count(conflicts, "conflict")}`,
    ),
  );
}

function bars(byType) {
  const rows = Object.entries(byType).sort((a, b) => b[1] - a[1]);
  if (!rows.length) return h("p.muted", "Nothing yet. Import a file to begin.");
  return h(
    "ul.bars",
    rows.map(([type, size]) =>
      h("li", { class: type }, h("span", type), meter(size / rows[0][1]), h("span", number(size))),
    ),
  );
}

function findings(found) {
  if (!found)
    return h("p.muted", "This tells of the whole store, so it needs an admin key for all namespaces.");
  return h(
    "ul.findings",
    found.map(({ part, level, detail }) =>
      h("li", h("span", part), h("span.muted.small", detail), badge(level, TONES[level])),
    ),
  );
}

async function consolidate() {
  const { turns, errors, ...report } = await post("consolidate");
  const done = ["promoted", "learned", "superseded", "merged", "archived", "forgotten", "expired"]
    .filter((kind) => report[kind].length)
    .map((kind) => `${number(report[kind].length)} ${kind}`);
  changed(`Read ${count(turns, "turn")}${done.length ? `: ${done.join(", ")}` : ""}.`);
  if (errors.length) toast(`Consolidation failed in part: ${errors.join("; ")}`, "bad");
}
