// Plays OpenClaw for the plugin beside it, with events in the shapes and the order that OpenClaw gives them.
import plugin from "./index.mjs";

export const logged = [];
export const entry = { sessionStartedAt: 1 };
export const on = {};
const log = (line) => logged.push(line);
plugin.register({
  logger: { info: log, warn: log },
  runtime: { agent: { resolveAgentWorkspaceDir: () => "/claw", session: { getSessionEntry: () => entry } } },
  on: (name, handler) => (on[name] = handler),
  registerAgentToolResultMiddleware: (handler) => (on.result = handler),
  registerTool: (factory) => (on.tools = factory),
  registerMemoryCapability() {},
  registerMemoryPromptSupplement() {},
});

let count = 0;
export const OWNER = { channel: "telegram", senderId: "1", isOwner: true };
export const GUEST = { channel: "telegram", senderId: "2", isOwner: false };

export function arrive(commandText, { channel, senderId, sessionKey = "agent:main:main", message }) {
  const ctx = { commandText, OriginatingChannel: channel, SenderId: senderId, ChatType: "direct", ...message };
  on.reply_dispatch({ ctx, sessionKey });
}

export async function turn(text, { isOwner, message, hasArrived, prompt = text, ...more } = {}) {
  const ctx = { runId: `r${count++}`, agentId: "main", sessionKey: "agent:main:main", sessionId: "s", trigger: "user", ...more };
  const { sessionKey, channel, senderId } = ctx;
  if (senderId && !hasArrived) arrive(text, { ...ctx, message });
  const tools = on.tools({ sessionKey, messageChannel: channel, requesterSenderId: senderId, senderIsOwner: isOwner });
  const build = () => on.before_prompt_build({ prompt, messages: [] }, ctx);
  const toolContext = { ...ctx, requester: { channel, senderId } };
  return {
    shown: await build(),
    build,
    use: (name, params) => tools.find((tool) => tool.name === name).execute("c", params).catch((error) => error.message),
    end: (answer) => on.agent_end({ success: true, messages: [{ role: "assistant", content: [{ type: "text", text: answer }] }] }, ctx),

    /** A refusal, or the text that the model is given. `inside` is for a call that `tool_call` makes. */
    async call(toolName, params, details = {}, { decision, inside } = {}) {
      const event = { toolName, params, toolCallId: `c${count++}` };
      const result = { content: [{ type: "text", text: "OUTPUT" }], details };
      const verdict = await on.before_tool_call(event, toolContext);
      verdict?.requireApproval?.onResolution(decision);
      if (verdict && decision !== "allow-once") {
        await on.after_tool_call({ ...event, error: "Not run." }, toolContext);
        return verdict;
      }
      if (inside) on.after_tool_call({ ...event, result }, toolContext);
      const outer = inside ? { toolName: "tool_call", toolCallId: "outer" } : event;
      const changed = await on.result({ ...outer, args: params, result, isError: false }, ctx);
      await on.after_tool_call({ ...outer, result }, toolContext);
      return (changed?.result ?? result).content.map((part) => part.text);
    },
  };
}
