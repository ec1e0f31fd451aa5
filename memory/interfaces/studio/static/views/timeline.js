// Sessions, and each one's turns in the order that they were said.

import { get, unlessMissing } from "../api.js";
import { authorityBadge, memoryLink } from "../cards.js";
import { h } from "../dom.js";
import { count, day, moment } from "../format.js";
import { firstPages, region } from "../region.js";
import { badge, button, empty, page } from "../widgets.js";

const SESSIONS_A_PAGE = 50;
const TURNS_A_PAGE = 200;

export function timeline(place, keep) {
  /** `from` is the offset of the first turn shown. Until it is known, that is the page with `turn` on it. */
  const at = { sessionPages: 1, turnPages: 1, from: place.turn ? null : 0, ...place };
  let isSeeking = at.from === null;

  const change = (changes) => {
    Object.assign(at, changes);
    keep(changes);
  };

  async function load() {
    const sessions = await firstPages(at.sessionPages, (offset) =>
      get("sessions", { limit: SESSIONS_A_PAGE, offset }),
    );
    if (!sessions.items.length) return { sessions };
    if (!at.session) change({ session: sessions.items[0].name });
    const { session, turn, turnPages } = at;
    const pageAt = (query) => get("sessions/turns", { session, limit: TURNS_A_PAGE, ...query });
    const holding = at.from === null && (await pageAt({ holding: turn }).catch(unlessMissing));
    const first = holding || (await pageAt({ offset: at.from }));
    if (session === at.session && at.from === null) change({ from: first.offset });
    const turns = await firstPages(turnPages, (offset) => (offset ? pageAt({ offset }) : first));
    return { sessions, session, about: first.session, turns, from: first.offset };
  }

  const moving = (changes) => () => (change(changes()), refresh());
  const choose = (session) => moving(() => ({ session, turn: null, from: 0, turnPages: 1 }))();
  const more = (label, changes) => button(label, moving(changes), { class: "more" });
  const body = region(load, ({ sessions, session, about, turns, from }) => {
    if (!sessions.items.length) {
      return empty(
        "timeline",
        "No sessions yet",
        "Turns appear here when an agent observes a conversation, or when you import a chat.",
      );
    }
    return h(
      "div.timeline",
      h(
        "nav.sessions",
        { "aria-label": "Sessions" },
        sessions.items.map((each) => sessionItem(each, session, choose)),
        sessions.more && more("Show more", () => ({ sessionPages: at.sessionPages + 1 })),
      ),
      h(
        "section.card.turns",
        { "aria-label": "Turns" },
        h("h3", { dir: "auto" }, about?.title ?? session),
        about?.title && h("p.muted.small", session),
        from > 0 &&
          more("Show earlier", () => ({ from: Math.max(from - TURNS_A_PAGE, 0), turnPages: at.turnPages + 1 })),
        turnList(turns.items, at.turn),
        turns.more && more("Show more", () => ({ turnPages: at.turnPages + 1 })),
      ),
    );
  });

  async function refresh() {
    const list = () => body.element.querySelector(".sessions");
    const scrolled = list()?.scrollTop ?? 0;
    await body.refresh();
    list()?.scrollTo(0, scrolled);
    const turn = isSeeking && body.element.querySelector(".turn[aria-current=true] button");
    if (!turn) return;
    isSeeking = false;
    turn.scrollIntoView({ block: "center" });
    turn.focus({ focusVisible: true });
  }

  return {
    element: page(
      "Timeline",
      "Each session, turn by turn. Open a turn to see what it led to.",
      null,
      body.element,
    ),
    refresh,
  };
}

const sessionItem = ({ name, title, turns, started_at, last_at }, chosen, choose) =>
  h(
    "div",
    { "data-key": `session ${name}` },
    h(
      "button",
      { type: "button", "aria-current": name === chosen, onclick: () => choose(name) },
      h("strong", { dir: "auto" }, title ?? name),
      h("span", `${[...new Set([started_at, last_at].map(day))].join(" to ")} · ${count(turns, "turn")}`),
    ),
  );

function turnList(turns, sought) {
  if (!turns.length) return h("p.muted", "This session holds no turns.");
  const speakers = [...new Set(turns.map(speakerOf))];
  return h(
    "ol",
    turns.map((turn, index) => {
      const when = moment(turn.at);
      return [
        (index === 0 || when !== moment(turns[index - 1].at)) &&
          h("li.moment", h("time", { datetime: turn.at }, when)),
        h(
          "li.turn",
          {
            "data-key": turn.id,
            "aria-current": turn.id === sought,
            class: `voice-${speakers.indexOf(speakerOf(turn)) % 3}`,
          },
          h("span.avatar", { "aria-hidden": true }, [...speakerOf(turn)][0].toUpperCase()),
          h(
            "div.row",
            h("strong", speakerOf(turn)),
            authorityBadge(turn),
            turn.outdated && badge("outdated", "warn"),
            turn.archived && badge("archived", "warn"),
          ),
          memoryLink(turn.id, turn.text),
        ),
      ];
    }),
  );
}

const speakerOf = (turn) => turn.speaker ?? turn.authority;
