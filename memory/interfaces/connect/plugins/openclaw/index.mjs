// Coherent Memory, in OpenClaw's memory slot.
import { afterCall, beforeCall, withAdvice } from "./calls.mjs";
import { settings } from "./hook.mjs";
import { noteMessage, noteSender } from "./senders.mjs";
import { TOOL_NAMES, guidance, toolsFor } from "./tools.mjs";
import { beginTurn, compacted, endSession, endTurn, noteSubagent } from "./turns.mjs";

export default {
  id: "coherent-memory",
  name: "Coherent Memory",
  kind: "memory",
  register(api) {
    // OpenClaw's own limit must not come first, or it and not `--on-skip` would decide a late check.
    const options = { timeoutMs: Math.min(settings.timeout * 3, 600) * 1000 };
    const on = (name, handler) => api.on(name, (event, ctx) => handler(api, event, ctx), options);

    api.on("reply_dispatch", noteMessage, { eligibleDispatchKinds: ["agent"] });
    api.on("subagent_spawned", noteSubagent);
    on("before_prompt_build", beginTurn);
    on("before_tool_call", beforeCall);
    on("after_tool_call", afterCall);
    on("agent_end", endTurn);
    on("after_compaction", compacted);
    on("session_end", endSession);
    api.registerAgentToolResultMiddleware((event, ctx) => withAdvice(api, event, ctx), {
      runtimes: ["openclaw", "codex"],
    });

    // What the slot's owner leaves unset stays memory-core's, such as the notes that it has written before a compaction.
    api.registerMemoryCapability({});
    api.registerMemoryPromptSupplement(guidance);
    api.registerTool(
      (ctx) => {
        noteSender(ctx);
        return toolsFor(ctx);
      },
      { names: TOOL_NAMES },
    );
  },
};
