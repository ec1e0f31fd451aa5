// Changing whether a memory counts: forgetting, reinstating and trusting it.

import { get, pathOf, post, session } from "./api.js";
import { review } from "./dialogs.js";
import { h } from "./dom.js";
import { clipped, endersOf, memoryCount, statusOf } from "./format.js";
import { badge, button, changed, checkbox, needs, section, submit, writeButton } from "./widgets.js";

const CONSEQUENCES = {
  forgotten: "Also forgotten",
  reworded: "These lose its words",
  unlinked: "These lose their link to it: a parent, a dependency or a conflict",
};

const quoted = (text) => h("blockquote", { dir: "auto" }, clipped(text, 300));
const textOf = async ({ id }) => (await get(pathOf("memories", id))).text;

export async function forgetMemory(memory, then) {
  const purge = h("input");
  const load = async () => {
    const others = get("forget/preview", { ids: memory.id, purge: purge.checked });
    return Promise.all([textOf(memory), others.then((found) => found.map(consequence))]);
  };
  review({
    title: "Forget this memory?",
    shown: await load(),
    load,
    draw: ([text, others]) => [
      quoted(text),
      Object.entries(CONSEQUENCES).map(([change, title]) => {
        const some = others.filter((each) => each.change === change);
        return some.length > 0 && section(title, h("ul.plain.effects", some.map(consequenceItem)));
      }),
      h(
        "p.muted",
        others.length ? `This changes ${memoryCount(others.length)} besides.` : "No other memory changes.",
        " What is forgotten is no longer recalled or enforced. This can't be undone.",
      ),
    ],
    controls: checkbox("Also wipe its bytes from the store", purge),
    confirm: submit("Forget", { class: "danger" }),
    async work() {
      await post("forget", { ids: [memory.id], purge: purge.checked });
      then();
      return purge.checked ? "Forgotten and wiped." : "Forgotten.";
    },
  });
}

const consequence = ({ change, memory, text }) => ({
  change,
  text: memory.text,
  becomes: text,
  type: memory.memory_type,
  status: memory.revision_of ? "earlier wording" : statusOf(memory),
});

const consequenceItem = ({ text, becomes, type, status }) =>
  h(
    "li",
    h("p", { dir: "auto" }, clipped(text, 300)),
    becomes && h("p.muted", { dir: "auto" }, `Becomes: ${clipped(becomes, 300)}`),
    h("div.byline", badge(type, type), status !== "current" && badge(status, "warn")),
  );

export const canReinstate = (memory) =>
  Boolean(memory.superseded_at || memory.archived || endersOf(memory).length) && !memory.revision_of;

export const reinstateButton = (memory) =>
  writeButton("Reinstate", async () => {
    const back = await post(pathOf("memories", memory.id, "reinstate"));
    if (statusOf(back) !== "current") changed("Reinstated, but its end date has passed.");
    else if (endersOf(back).length) changed("It is current again, but for a part that ended earlier.");
    else changed(back.conflicts.length ? "It is current again, and in conflict." : "It is current again.");
  });

/** A turn records who spoke, so it keeps its authority. */
export const canTrust = (memory) =>
  memory.authority !== "user" && memory.memory_type !== "episode" && !memory.revision_of;

const setTrust = ({ id }, trusted) => post(pathOf("memories", id, "trust"), { trusted });
const needsUser = () =>
  session.key.authority === "user"
    ? needs("write")
    : { disabled: true, title: "This needs a key with user authority." };

export function trustButton(memory, style) {
  const open = async () =>
    review({
      title: "Trust this memory?",
      shown: await textOf(memory),
      load: () => textOf(memory),
      draw: (text) => [
        h("blockquote.full-text", { dir: "auto" }, text),
        h(
          "p.muted",
          `${memory.authority === "tool" ? "A tool or a file" : "An agent or a file"} said this. `,
          "Trusted, it counts as your own words: a rule is enforced, and a goal guides the agent.",
        ),
      ],
      confirm: submit("Trust"),
      async work() {
        await setTrust(memory, true);
        return () => changed("Trusted.", () => setTrust(memory, false));
      },
    });
  return button("Trust", open, { class: style, ...needsUser() });
}

export const distrustButton = (memory) =>
  button(
    "Stop trusting",
    () => setTrust(memory, false).then(() => changed("No longer trusted.", () => setTrust(memory, true))),
    needsUser(),
  );
