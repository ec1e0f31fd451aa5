// Who wrote to the agent, and what they typed. No one event of OpenClaw's says both.
import { shared } from "./state.mjs";

const MOST_WAITING = 20;
const COMMAND = /^\/[\w-]+(?:[\s@:]|$)/;
/** Telegram's plugin joins forwarded messages that come together, and then marks them only in the text. */
const FORWARDED = /^\[Forwarded from /m;
const GROUP_SESSION = /^agent:[^:]+:(?:[^:]+:){0,2}(?:group|channel):/;

const senders = shared("senders");

/** OpenClaw makes a turn's tools before its prompt, and tells only their maker whether the owner is speaking. */
export function noteSender(ctx) {
  senderOf(ctx.sessionKey, ctx.messageChannel, ctx.requesterSenderId).isOwner = ctx.senderIsOwner === true;
}

/** The message as it arrived. A prompt may also hold attachments' text and other people's messages. */
export function noteMessage({ ctx: message, sessionKey }) {
  const channel = message.OriginatingChannel ?? message.Surface ?? message.Provider;
  const sender = senderOf(sessionKey ?? message.SessionKey, channel, message.SenderId);
  const text = message.commandText ?? "";
  const isForwarded = message.ForwardedFrom || FORWARDED.test(message.agentText);
  const isTyped = !isForwarded && !message.SenderIsBot && isFromPerson(message.InputProvenance);
  // A group can share the main session, and the next turn answers all that waits.
  sender.inGroup = (message.ChatType ?? "direct") !== "direct" || (sender.inGroup && sender.waiting.length > 0);
  sender.waiting.push({ text: COMMAND.test(text) ? "" : text, author: isTyped ? "user" : "tool" });
  sender.waiting.splice(0, sender.waiting.length - MOST_WAITING);
}

export function senderOf(sessionKey, channel, id) {
  const key = JSON.stringify([sessionKey, channel?.toLowerCase(), id]);
  const sender = senders.get(key) ?? { inGroup: GROUP_SESSION.test(sessionKey), waiting: [], early: [] };
  senders.set(key, sender);
  return sender;
}

/** The messages that a turn answers. The command line's have no arrival, and are the prompt itself. */
export function messagesFor(sender, event, ctx) {
  if (sender.waiting.length) {
    sender.early = sender.waiting.slice(1);
    return sender.waiting.splice(0);
  }
  const text = event.currentUserMessage ?? event.prompt;
  const taken = sender.early.findIndex((message) => message.text && text.includes(message.text));
  if (taken < 0) return [{ text, author: !ctx.senderId || ctx.channel === "webchat" ? "user" : "agent" }];
  sender.early.splice(taken, 1);
  return [];
}

/** Those that came in mid-turn. OpenClaw may steer the turn with them, or give each a turn of its own later. */
export function earlyMessages(sender) {
  sender.early.push(...sender.waiting);
  return sender.waiting.splice(0);
}

export function isFromPerson(provenance) {
  return (provenance?.kind ?? "external_user") === "external_user";
}
