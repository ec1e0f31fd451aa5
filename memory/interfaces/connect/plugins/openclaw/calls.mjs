// A tool call: its check, and its outcome.
import { skipped } from "./hook.mjs";
import { shared } from "./state.mjs";
import { TOOL_NAMES } from "./tools.mjs";
import { catchUp, joined, send, textOf, turnOf } from "./turns.mjs";

/** These only find or call another tool, whose own call comes here too. */
const GO_BETWEENS = ["tool_search", "tool_describe", "tool_call"];
/** These read old notes and transcripts, so keeping their output could bring back what was forgotten. */
const RECALLING = ["memory_search", "memory_get", "sessions_history", "sessions_search"];
const FILE_TOOLS = ["read", "write", "edit"];
const MOST_DESCRIBED = 512;
const NOT_SAID = "Coherent Memory: the owner's rules don't allow this call here.";

/** The calls that have been let through, and have no outcome yet. */
const running = shared("running");
/** The arguments of each command that has gone on in the background, by its process's name. */
const background = shared("background");

export async function beforeCall(api, event, ctx) {
  const { toolName, toolKind } = event;
  if (TOOL_NAMES.includes(toolName) || GO_BETWEENS.includes(toolName) || toolKind === "code_mode_exec") return;
  const reply = await checked(api, event, ctx);
  if (reply.decision === "deny") return { block: true, blockReason: joined(reply.reason, reply.context) };
  const letThrough = () => void running.set(keyOf(event, ctx), { reminders: reply.context });
  if (!reply.decision) return letThrough();
  const call = event.params?.command ?? JSON.stringify(event.params); // OpenClaw's question doesn't show it
  const reason = reply.reason.slice(0, Math.max(MOST_DESCRIBED / 2, MOST_DESCRIBED - call.length - 2));
  const description = joined(reason, call).slice(0, MOST_DESCRIBED);
  const onResolution = (decision) => void (decision === "allow-once" && letThrough());
  const allowedDecisions = ["allow-once", "deny"];
  return { requireApproval: { title: "A rule needs your consent", description, allowedDecisions, onResolution } };
}

/** OpenClaw doesn't wait for this, but only this sees a call that another tool made. */
export function afterCall(api, event, ctx) {
  const turn = turnOf(api, ctx);
  const outcome = keep(api, turn, event, ctx);
  turn.advice.push(outcome);
  return outcome;
}

/** A result on its way to the model, with any lessons and reminders. */
export async function withAdvice(api, { args, isError, ...event }, ctx) {
  const turn = turnOf(api, ctx);
  const earlier = await Promise.all(turn.advice.splice(0));
  const text = joined(...earlier, await keep(api, turn, { ...event, params: args, isError }, ctx));
  if (text) return { result: { ...event.result, content: [...event.result.content, { type: "text", text }] } };
}

async function checked(api, event, ctx) {
  try {
    const turn = turnOf(api, ctx);
    await Promise.all(turn.advice); // a rule may ask what came before
    await catchUp(api, turn);
    // Only a chat can show OpenClaw's question. Where others are present they might answer it, so a warning denies.
    const can_ask = !turn.isPrivate || Boolean(turn.owner && ctx.requester?.channel);
    const reply = await send(api, turn, "before_tool", { ...callOf(event.toolName, event.params), can_ask });
    if (turn.isPrivate || !reply.decision) return reply;
    api.logger.info(reply.reason);
    return { decision: "deny", reason: NOT_SAID };
  } catch (error) {
    const reply = skipped("before_tool", error.message);
    api.logger.warn(reply.notice ?? reply.reason);
    return reply;
  }
}

async function keep(api, turn, event, ctx) {
  const call = running.get(keyOf(event, ctx));
  if (!running.delete(keyOf(event, ctx))) return "";
  const outcome = turn.isKept && !RECALLING.includes(event.toolName) && outcomeOf(event);
  return joined(call.reminders, outcome && (await send(api, turn, "after_tool", outcome)).context);
}

/** A command that outlasts its call has its outcome in a later call to `process`. */
function outcomeOf({ toolName, params, result, error, isError }) {
  const { status, exitCode, sessionId, aggregated } = result?.details ?? {};
  if (["blocked", "approval-pending", "approval-unavailable"].includes(status)) return;
  if (status === "running" && toolName === "exec") return void background.set(sessionId, params);
  if (status === "running" && toolName === "process") return;
  const failed = Boolean(error || isError || exitCode) || status === "failed" || status === "error";
  const output = error ?? textOf(result?.content);
  const begun = toolName === "process" && status && background.get(sessionId);
  if (!begun) return { ...callOf(toolName, params), output, failed };
  background.delete(sessionId);
  return { ...callOf("exec", begun), output: aggregated ?? output, failed };
}

function callOf(tool, params) {
  if (tool === "exec") {
    const { title, ...rest } = params;
    return { tool, arguments: { ...rest, description: title } };
  }
  if (tool === "process") {
    const { data, text, literal, ...rest } = params; // typed into a process, which may be a shell
    return { tool, arguments: { ...rest, command: [data, text, literal].filter(Boolean).join("\n") || undefined } };
  }
  if (!FILE_TOOLS.includes(tool)) return { tool, arguments: params };
  const { path, ...rest } = params;
  return { tool, arguments: { file_path: path, ...rest } };
}

function keyOf({ toolCallId }, { runId }) {
  return JSON.stringify([runId, toolCallId]);
}
