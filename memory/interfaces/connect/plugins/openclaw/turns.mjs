// A turn of the agent: whose it is, what it is shown, and what is kept of it.
import { hook } from "./hook.mjs";
import { earlyMessages, isFromPerson, messagesFor, senderOf } from "./senders.mjs";
import { shared } from "./state.mjs";

/** The main session may never start again, and its opening would keep a rule that has been lifted. */
const OPENING_MILLISECONDS = 3_600_000;
const SILENCE = "NO_REPLY";
const CRON_SESSION = /^agent:[^:]+:cron:/;
const INCOGNITO_SESSION = /^agent:[^:]+:[^:]+:incognito-/;

const [byRun, bySession, parents, openings] = ["runs", "sessions", "parents", "openings"].map(shared);

export const latestTurn = (sessionKey) => bySession.get(sessionKey);
export const forgetOpenings = () => openings.clear();
export const joined = (...texts) => texts.filter(Boolean).join("\n\n");

export function noteSubagent({ childSessionKey }, { requesterSessionKey }) {
  parents.set(childSessionKey, bySession.get(requesterSessionKey));
}

/** A retry builds the prompt again, and must not store it again. */
export async function beginTurn(api, event, ctx) {
  const turn = (ctx.runId && byRun.get(ctx.runId)) || newTurn(api, ctx);
  byRun.set(ctx.runId, turn);
  bySession.set(ctx.sessionKey, turn);
  return (turn.context ??= contextFor(api, turn, event, ctx));
}

/** A call from outside any turn that we saw is checked, and shown nothing. */
export function turnOf(api, ctx) {
  return (ctx.runId && byRun.get(ctx.runId)) || strangersTurn(api, ctx);
}

export async function endTurn(api, { success, messages }, ctx) {
  const turn = turnOf(api, ctx);
  await Promise.all(turn.advice.splice(0));
  const last = messages.at(-1);
  const text = success && last?.role === "assistant" ? textOf(last.content).trim() : "";
  if (turn.isOwners && turn.isKept && text && text !== SILENCE)
    await send(api, turn, "answer", { text, subagent: turn.subagent });
}

/** A session that only ever compacts must be consolidated too. */
export async function compacted(api, _, ctx) {
  const turn = bySession.get(ctx.sessionKey);
  if (!turn || turn.subagent) return;
  openings.set(turn.place.session, { compacted: true });
  if (turn.isKept) await send(api, turn, "end");
}

export async function endSession(api, { sessionKey }) {
  const turn = bySession.get(sessionKey);
  if (turn?.isKept && !turn.subagent) await send(api, turn, "end");
}

/** What the owner has sent since the turn began, which may be a rule for its next call. */
export async function catchUp(api, turn) {
  if (turn.owner) turn.advice.push(await hear(api, turn, earlyMessages(turn.owner)));
}

/** The reply, whose context is dropped unless only the owner will see what comes of it. */
export async function send(api, turn, moment, fields) {
  const reply = await hook(moment, { ...turn.place, ...fields });
  if (reply.notice) api.logger.warn(reply.notice);
  const notice = reply.notice && `Tell the user: ${reply.notice}`; // nobody in a chat reads the log
  return { ...reply, context: turn.isPrivate ? joined(reply.context, notice) : "" };
}

export function textOf(content) {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return joined(...content.filter((part) => part.type === "text").map((part) => part.text));
}

/**
 * `isPrivate`: it may be shown memories. `isOwners`: it is work that the owner asked for, so its answer is kept.
 * `owner`: the sender, if the owner's own message began it.
 */
function newTurn(api, ctx) {
  const turn = strangersTurn(api, ctx);
  const sender = senderOf(ctx.sessionKey, ctx.channel, ctx.senderId);
  const parent = parents.get(ctx.sessionKey);
  const asker = parent ?? parents.get(ctx.inputProvenance?.sourceSessionKey); // a subagent reports back
  if (asker && !ctx.senderId) {
    const isPrivate = asker.isPrivate && !sender.inGroup;
    const inherited = { ...turn, isPrivate, isOwners: asker.isOwners, isKept: asker.isKept && turn.isKept };
    if (!parent) return inherited;
    const place = { ...parent.place, folder: turn.place.folder };
    // Another agent has a memory of its own.
    return { ...inherited, subagent: "subagent", place: place.namespace === turn.place.namespace ? place : turn.place };
  }
  if (ctx.trigger === "heartbeat" || (ctx.trigger === "cron" && CRON_SESSION.test(ctx.sessionKey)))
    return { ...turn, isPrivate: !sender.inGroup };
  if (ctx.trigger !== "user" || !isFromPerson(ctx.inputProvenance)) return turn;
  if (sender.isOwner) return { ...turn, owner: sender, isOwners: true, isPrivate: !sender.inGroup };
  if (!sender.isTold) api.logger.info(whyNothingIsKept(sender, ctx));
  Object.assign(sender, { isTold: true, waiting: [] });
  return turn;
}

function whyNothingIsKept(sender, { channel, senderId }) {
  const cause =
    sender.isOwner === undefined
      ? "the tool policy leaves out all the memory's tools"
      : "OpenClaw does not count this sender as its owner (commands.ownerAllowFrom)";
  return `Coherent Memory: nothing is recalled for ${channel}:${senderId}, and their words are not kept: ${cause}.`;
}

function strangersTurn(api, { agentId = "main", sessionKey, sessionId, workspaceDir }) {
  const home = api.runtime.agent.resolveAgentWorkspaceDir(api.config, agentId);
  // `/new` keeps a session's id.
  const began = sessionKey && api.runtime.agent.session.getSessionEntry({ agentId, sessionKey })?.sessionStartedAt;
  const place = {
    session: [sessionId ?? sessionKey ?? "openclaw", began].filter(Boolean).join("-"),
    namespace: agentId === "main" ? "default" : `openclaw:${agentId}`,
    folder: workspaceDir ?? home,
    project: workspaceDir ?? home,
    home,
  };
  return { place, isPrivate: false, isOwners: false, isKept: !INCOGNITO_SESSION.test(sessionKey), advice: [] };
}

async function contextFor(api, turn, event, ctx) {
  const opening = turn.isPrivate ? await openingFor(api, turn, event) : "";
  const recalled = turn.owner ? await hear(api, turn, messagesFor(turn.owner, event, ctx)) : "";
  return { appendSystemContext: opening || undefined, prependContext: recalled || undefined };
}

/** OpenClaw builds the system prompt anew for each turn. The same text keeps the provider's cache. */
async function openingFor(api, turn, { prompt }) {
  if (turn.subagent) return (await send(api, turn, "subagent", { subagent: turn.subagent, text: prompt })).context;
  const { text, until, compacted } = openings.get(turn.place.session) ?? {};
  if (until > Date.now()) return text;
  const { context, notice } = await send(api, turn, "start", { compacted });
  if (!notice) openings.set(turn.place.session, { text: context, until: Date.now() + OPENING_MILLISECONDS, compacted });
  return context;
}

async function hear(api, turn, messages) {
  const contexts = [];
  for (const message of messages)
    if (message.text && turn.isKept) contexts.push((await send(api, turn, "prompt", message)).context);
  return joined(...new Set(contexts));
}
