// Recall, with the signals behind each hit. With no query, the newest memories.

import { get, pathOf, post } from "../api.js";
import { byline, isShared, memoryItem, memoryLink } from "../cards.js";
import { endOfDay } from "../days.js";
import { fill, h, set, styled } from "../dom.js";
import { TYPES, addMemory, tagsIn } from "../editing.js";
import { words } from "../format.js";
import { icon } from "../icons.js";
import { firstPages, refreshAll, region } from "../region.js";
import { button, checkbox, empty, field, go, page, select, toast, writeButton } from "../widgets.js";

const PAGE = 20;
const MOST_HITS = 1000;
const TYPING_MS = 250;

/** There are some thirty signals, so the bar draws them by family. Any other counts as "standing". */
const FAMILIES = {
  words: ["keywords", "coverage", "phrase"],
  meaning: ["meaning", "other_words", "focus", "rerank"],
  context: [
    "topic",
    "topic_meaning",
    "follow_up",
    "thread",
    "reaction",
    "neighbours",
    "reply_meaning",
    "reply_keywords",
    "session_meaning",
    "session_keywords",
    "standalone",
    "opening",
    "substance",
  ],
  who: ["speaker", "own_words", "own_claim", "entities"],
  when: ["gives_time", "said_then", "happened_then", "recency", "succession"],
  standing: [],
};
const familyOf = (signal) =>
  Object.keys(FAMILIES).find((name) => FAMILIES[name].includes(signal)) ?? "standing";

export function search(place, keep) {
  const query = h("input", {
    type: "search",
    value: place.query,
    "aria-label": "Search memories",
    placeholder: "Ask a question, or type a few words",
    dir: "auto",
  });
  const filters = filterControls(place.filters ?? {});
  const votes = new Map();
  let pages = place.pages ?? 1;
  let typing;

  const results = region(
    async () => find(query.value.trim(), await filters.values(), pages),
    (found) => [
      found.items.length ? list(found, votes) : nothing(found),
      found.more && button("Show more", () => (keep({ pages: ++pages }), results.refresh()), { class: "more" }),
    ],
  );
  const restart = (delay) => (event) => {
    event.preventDefault();
    clearTimeout(typing);
    pages = 1;
    typing = setTimeout(() => {
      keep({ query: query.value, filters: filters.typed(), pages });
      results.refresh();
    }, delay);
  };
  const controls = h(
    "form.stack",
    { role: "search", oninput: restart(TYPING_MS), onsubmit: restart(0) },
    h("div.search-box", icon("search"), query, h("kbd", { "aria-hidden": true }, "/")),
    filters.element,
    h("button", { hidden: true }),
  );
  const add = writeButton([icon("plus"), "New memory"], () => addMemory(), "primary");
  return {
    element: page("Search", "What an agent would recall, and why.", add, controls, results.element),
    refresh: () => refreshAll(results, filters),
    focus: () => (query.focus(), query.select()),
  };
}

function filterControls(given) {
  const type = select([["", "Any"], ...TYPES], given.type);
  const tags = h("input", { placeholder: "Any", value: given.tags });
  const session = h("input", { placeholder: "Any", value: given.session, list: "sessions" });
  const asOf = h("input", { type: "date", min: "1000-01-01", max: "8999-12-31", value: given.asOf });
  const history = h("input", { checked: given.history });
  const sessions = h("datalist", { id: "sessions" });
  return {
    element: h(
      "div.filters",
      field("Type", type),
      field("Tags", tags),
      field("Session", session),
      field("As of", asOf),
      checkbox("Include history", history),
      sessions,
    ),
    typed: () => ({
      type: type.value,
      tags: tags.value,
      session: session.value,
      asOf: asOf.value,
      history: history.checked,
    }),
    values: async () => ({
      memory_types: type.value ? [type.value] : undefined,
      tags: tagsIn(tags.value).length ? tagsIn(tags.value) : undefined,
      session: session.value.trim() || undefined,
      as_of: (asOf.validity.valid && (await endOfDay(asOf.value))) || undefined,
      include_history: history.checked || undefined,
    }),
    // The results beside it report a failure.
    refresh: () => get("sessions").then(({ items }) => fill(sessions, items.map(suggestion)), String),
  };
}

const suggestion = ({ name, title }) => h("option", { value: name, label: title });

async function find(query, filters, pages) {
  const found = await (query ? hits(query, filters, pages) : newest(filters, pages));
  if (found.items.length) return found;
  const ever = await get("memories", { include_history: true, limit: 1 });
  const { include_history, ...narrowing } = filters;
  return { ...found, isEmpty: !ever.items.length, isNarrowed: Boolean(query) || Object.values(narrowing).some(Boolean) };
}

const newest = (filters, pages) =>
  firstPages(pages, (offset) => get("memories", { ...filters, limit: PAGE, offset }));

async function hits(query, filters, pages) {
  // Looking is not using: a search here must not change what an agent recalls.
  const k = Math.min(pages * PAGE, MOST_HITS);
  const { hits: items } = await post("recall", { query, k, ...filters, reinforce: false });
  return { ranked: true, items, more: items.length === k && k < MOST_HITS };
}

function list({ items, ranked }, votes) {
  if (!ranked)
    return [
      h("h2", "Newest first"),
      h(
        "ul.card.rows",
        { "aria-label": "Memories" },
        items.map((each) => memoryItem(each)),
      ),
    ];
  const legend = h(
    "div.legend",
    Object.keys(FAMILIES).map((name) => h("span", { class: name }, name)),
  );
  return [
    h("div.row.apart", h("h2", "Best first"), legend),
    h(
      "ol.card.rows",
      { "aria-label": "Hits" },
      items.map((each) => hit(each, votes)),
    ),
  ];
}

function nothing({ isEmpty, isNarrowed }) {
  if (!isEmpty)
    return isNarrowed
      ? empty("search", "Nothing matches", "Try other words, loosen a filter, or include history.")
      : empty("search", "Nothing is current", "Include history to see what has ended or was replaced.");
  return empty(
    "search",
    "Nothing is remembered here yet",
    "Add a memory, import your notes and chats, or pick another namespace.",
    h(
      "div.row",
      writeButton("Add a memory", () => addMemory()),
      button("Import files", () => go("store")),
    ),
  );
}

function hit(found, votes) {
  const signals = Object.entries(found.why)
    .filter(([, share]) => Math.abs(share) >= 0.0005)
    .sort((a, b) => b[1] - a[1]);
  return h(
    "li.hit",
    { "data-key": found.id },
    memoryLink(found.id, found.text, found.namespace),
    h("div.score", { title: "Score, from 0 to 1" }, scoreBar(found.score, signals), found.score.toFixed(2)),
    byline(found),
    !isShared(found) && feedback(found.id, votes),
    h(
      "details",
      h(
        "summary",
        `Why: ${signals
          .slice(0, 3)
          .map(([name]) => words(name))
          .join(", ")}`,
      ),
      signalTable(signals),
    ),
  );
}

/** As long as the score, and divided among the families that raised it. */
function scoreBar(score, signals) {
  const raised = signals.filter(([, share]) => share > 0);
  const sum = (some) => some.reduce((total, [, share]) => total + share, 0);
  return h(
    "span.score-bar",
    { "aria-hidden": true },
    Object.keys(FAMILIES).map((name) => {
      const part = sum(raised.filter(([signal]) => familyOf(signal) === name));
      return part > 0 && styled(h("span", { class: name }), { share: (score * part) / sum(raised) });
    }),
  );
}

function signalTable(signals) {
  const largest = Math.max(...signals.map(([, share]) => Math.abs(share)));
  return h(
    "ul.signals",
    signals.map(([name, share]) =>
      h(
        "li",
        { class: share < 0 ? "penalty" : familyOf(name) },
        h("span", words(name)),
        styled(h("span.meter"), { share: Math.abs(share) / largest }),
        h("span", `${share < 0 ? "−" : "+"}${Math.abs(share).toFixed(3)}`),
      ),
    ),
  );
}

/** The server counts votes and can't take one back, so each hit takes one for each visit to the view. */
function feedback(id, votes) {
  const mark = () =>
    buttons.forEach((each, index) =>
      set(each, { "aria-pressed": votes.get(id) === !index, "aria-disabled": votes.has(id) }),
    );
  const vote = (useful) => async () => {
    if (votes.has(id)) return;
    await post(pathOf("memories", id, "feedback"), { useful });
    votes.set(id, useful);
    mark();
    toast(useful ? "Marked as useful. That strengthens it." : "Marked as not useful. That weakens it.");
  };
  const buttons = [
    writeButton("Useful", vote(true), "quiet small"),
    writeButton("Not useful", vote(false), "quiet small"),
  ];
  mark();
  return h("div.votes", buttons);
}
