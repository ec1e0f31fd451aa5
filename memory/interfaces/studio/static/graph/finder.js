// Finding an entity by name: the matches are listed, and only an exact name opens by itself.

import { get } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { region } from "../region.js";
import { form } from "../widgets.js";

const MATCHES_SHOWN = 12;
const TYPING_MS = 200;

export function finder(exploration, onChoose) {
  const input = h("input", {
    type: "search",
    required: true,
    autocomplete: "off",
    "aria-label": "Find an entity",
    placeholder: "Find an entity",
  });
  const matches = region(find, list);
  let typing;

  async function find() {
    const search = input.value.trim();
    if (!search) return { found: [] };
    const query = { search, limit: MATCHES_SHOWN + 1 };
    const [shown, ever] = await Promise.all([
      get("graph/entities", { ...query, as_of: exploration.asOf }),
      get("graph/entities", { ...query, include_history: true }),
    ]);
    const held = (key) => shown.find((each) => each.key === key)?.mentions ?? 0;
    // With both lists cut short, one that is missing from the first may only be further down it.
    const known = shown.length > MATCHES_SHOWN ? [...ever.slice(0, 1).filter(isNamed), ...shown] : ever;
    const found = new Map(known.map((each) => [each.key, { ...each, mentions: held(each.key) }]));
    return { search, found: [...found.values()], when: exploration.asOf ? "not at that time" : "in the past" };
  }

  const isNamed = ({ name, aliases }) =>
    [name, ...aliases].some((each) => !each.localeCompare(input.value.trim(), "en", { sensitivity: "base" }));

  function list({ search, found, when }) {
    if (!search) return null;
    if (!found.length) return h("p.muted", { role: "status" }, `No entity has “${search}” in its name.`);
    const choice = ({ key, name, mentions }) =>
      h(
        "li",
        { "data-key": key },
        h(
          "button",
          { type: "button", onclick: () => choose(key) },
          h("span", name),
          h("span.muted", mentions ? count(mentions, "mention") : when),
        ),
      );
    return [
      h("ul.choices", { "aria-label": "Matches" }, found.slice(0, MATCHES_SHOWN).map(choice)),
      found.length > MATCHES_SHOWN && h("p.muted.small", "There are more. Type more of the name."),
    ];
  }

  function choose(key) {
    clearTimeout(typing);
    input.value = "";
    matches.refresh();
    return onChoose(key);
  }

  async function submit() {
    const exact = (await find()).found.filter(isNamed);
    await (exact.length === 1 ? choose(exact[0].key) : matches.refresh());
  }

  function step(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const stops = [...element.querySelectorAll("input, button")];
    stops[stops.indexOf(event.target) + by]?.focus();
  }

  const element = form("finder", submit, input, matches.element);
  element.addEventListener("keydown", step);
  // Safari gives a pressed button no focus, which would hide the list before the click.
  matches.element.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(matches.refresh, TYPING_MS);
  });
  return { element, refresh: matches.refresh };
}
