// A memory as it is shown in lists.

import { session } from "./api.js";
import { h } from "./dom.js";
import { clipped, day, endersOf, moment, statusOf } from "./format.js";
import { inspect } from "./inspector.js";
import { badge } from "./widgets.js";

const PREVIEW_CHARACTERS = 600;

/** The text, as a button that opens the inspector. `namespace` is given for a shared memory. */
export const memoryLink = (id, text, namespace) =>
  h(
    "button.text",
    { type: "button", dir: "auto", "data-item": true, onclick: () => inspect(id, namespace) },
    clipped(text, PREVIEW_CHARACTERS),
  );

export const isShared = ({ namespace }) => Boolean(namespace) && namespace !== session.namespace;

/** Nothing for the user's own words, nor for a turn whose speaker already says who it was. */
export function authorityBadge({ authority, memory_type, speaker }) {
  if (authority === "tool") return badge(memory_type === "episode" ? "tool output" : "untrusted", "warn");
  return authority === "agent" && !(memory_type === "episode" && speaker) && badge("agent's authority");
}

export function byline(memory) {
  const [status, { title }] = [statusOf(memory), memory.metadata];
  return h(
    "div.byline",
    badge(memory.memory_type, memory.memory_type),
    status !== "current" && badge(status, "warn"),
    endersOf(memory).length > 0 && badge("partly outdated", "warn"),
    status === "current" && memory.conflicts.length > 0 && badge("in conflict", "bad"),
    authorityBadge(memory),
    isShared(memory) && badge(`shared from ${memory.namespace}`),
    memory.speaker && h("bdi", memory.speaker),
    h("time", { datetime: memory.at, title: moment(memory.at) }, day(memory.at)),
    memory.session && h("bdi", typeof title === "string" ? title : memory.session),
    memory.tags.map((tag) => h("bdi", tag.startsWith("#") ? tag : `#${tag}`)),
  );
}

export const memoryItem = (memory, ...more) =>
  h("li", { "data-key": memory.id }, memoryLink(memory.id, memory.text), byline(memory), more);

export const memoryList = (memories) =>
  h(
    "ul.plain",
    memories.map((memory) => memoryItem(memory)),
  );
