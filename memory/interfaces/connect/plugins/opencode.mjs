// Coherent Memory for OpenCode, which takes every export of this file for a plugin.
import { isMainThread } from "node:worker_threads";
import { hook, settings } from "./coherent-memory/hook.mjs";

export const CoherentMemory = async ({ client, directory }) => {
  const config = async (config) => {
    const server = { type: "local", command: [settings.server.command, ...settings.server.args] };
    config.mcp = { ...config.mcp, "coherent-memory": { ...server, ...config.mcp?.["coherent-memory"] } };
  };
  if (process.platform === "win32") return { config }; // the hooks need Unix sockets

  const sessions = new Map();
  // OpenCode doesn't wait for an event's handler, so what those send is waited for here.
  let unsent = Promise.resolve();
  const later = (work) => (unsent = unsent.then(work).catch((error) => tell(`Coherent Memory: ${error}`)));

  function tell(message) {
    if (isMainThread) console.error(message); // `opencode run` shows no toasts; the TUI runs us in a worker
    client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => console.error(message));
  }

  /** A subagent's work belongs to the session that the user began. */
  async function sessionOf(id) {
    if (sessions.has(id)) return sessions.get(id);
    const { data } = await client.session.get({ path: { id } }).catch(() => ({}));
    const root = data?.parentID ? (await sessionOf(data.parentID)).root : id;
    const session = { root, isUsers: Boolean(data) && root === id, running: new Map(), advice: new Map() };
    if (!data) tell("Coherent Memory: OpenCode did not say whose session this is, so it can make no rule.");
    else if (!sessions.has(id)) sessions.set(id, session);
    return sessions.get(id) ?? session;
  }

  async function send(moment, session, fields) {
    const reply = await hook(moment, { session: session.root, folder: directory, ...fields });
    if (reply.notice) tell(reply.notice);
    return reply;
  }

  async function outcome(session, callID, fields) {
    const reminders = session.running.get(callID);
    session.running.delete(callID);
    return joined(reminders, (await send("after_tool", session, fields)).context);
  }

  function end(id) {
    const session = sessions.get(id);
    sessions.delete(id);
    if (session?.isUsers) later(() => send("end", session));
  }

  return {
    config,

    "command.execute.before": async ({ sessionID }) => {
      (await sessionOf(sessionID)).isCommand = true; // a template, with the output of its shell commands
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      await unsent;
      const session = await sessionOf(sessionID);
      const written = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      const text = asTyped(joined(...written.map((part) => part.text)));
      const author = session.isUsers && !session.isCommand ? "user" : "agent";
      session.isCommand = false;
      if (session.root !== sessionID) {
        session.subagent = message.agent ?? "subagent";
        session.opening = (await send("subagent", session, { subagent: session.subagent, text })).context;
        return;
      }
      session.opening ??= (await send("start", session)).context;
      const { context } = text ? await send("prompt", session, { text, author }) : {};
      if (!context) return;
      const id = `${parts.at(-1).id}m`; // parts are ordered by their ids
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text: context });
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      await unsent;
      const opening = sessions.get(sessionID)?.opening;
      if (opening) system.push(joined(system.pop(), opening)); // some models take only one system message
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const session = await sessionOf(sessionID);
      const reply = await send("before_tool", session, call(tool, args));
      if (reply.decision) throw new Error(joined(reply.reason, reply.context));
      session.running.set(callID, reply.context);
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const output = result?.output ?? result?.content;
      const failed = tool === "bash" ? result?.metadata?.exit !== 0 : Boolean(result?.isError);
      const context = await outcome(await sessionOf(sessionID), callID, { ...call(tool, args), output, failed });
      if (!context || !result) return;
      if (Array.isArray(result.content)) result.content.push({ type: "text", text: context }); // an MCP tool
      else result.output = joined(result.output, context);
    },

    // A tool that throws has no "after". Its error is next seen here, on the way to the model.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const { type, tool, sessionID, callID, state } of messages.flatMap((message) => message.parts)) {
        const session = sessions.get(sessionID);
        if (type !== "tool" || state.status !== "error" || !session) continue;
        if (session.running.has(callID)) {
          const fields = { ...call(tool, state.input), output: state.error, failed: true };
          session.advice.set(callID, await outcome(session, callID, fields));
        }
        state.error = joined(state.error, session.advice.get(callID));
      }
    },

    "experimental.text.complete": async ({ sessionID, messageID }, { text }) => {
      const session = await sessionOf(sessionID);
      const earlier = session.said?.messageID === messageID ? session.said.text : "";
      session.said = { messageID, text: joined(earlier, text) };
    },

    event: async ({ event: { type, properties } }) => {
      const info = properties?.info;
      const session = sessions.get(properties?.sessionID ?? info?.sessionID);
      if (type === "session.deleted") end(info.id);
      else if (type === "session.idle") session?.running.clear();
      else if (type === "session.compacted" && session?.isUsers)
        later(async () => (session.opening = (await send("start", session, { compacted: true })).context));
      else if (type === "message.updated" && isAnswer(info) && session?.said?.messageID === info.id) {
        const fields = { text: session.said.text, subagent: session.subagent };
        session.said = undefined;
        later(() => send("answer", session, fields));
      }
    },

    dispose: async () => {
      [...sessions.keys()].forEach(end);
      await unsent;
    },
  };
};

/** `opencode run` puts quotes around an argument that has a space, and a quotation makes no rule. */
function asTyped(text) {
  const quoted = process.argv.filter((word) => word.includes(" "));
  return quoted.reduce((text, word) => text.replace(`"${word.replaceAll('"', '\\"')}"`, () => word), text);
}

function call(tool, args) {
  const { filePath, ...rest } = args ?? {};
  return { tool, arguments: filePath === undefined ? args : { file_path: filePath, ...rest } };
}

/** A compaction's summary is none: it repeats what was recalled. */
function isAnswer(message) {
  return message.time?.completed && message.finish && message.finish !== "tool-calls" && !message.summary;
}

function joined(...texts) {
  return texts.filter(Boolean).join("\n\n");
}
