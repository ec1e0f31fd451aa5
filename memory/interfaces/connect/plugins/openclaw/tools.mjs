// The tools that a memory plugin gives the agent. Each is a call to `memory mcp`, so it has an agent's authority.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { settings } from "./hook.mjs";
import { forgetOpenings, latestTurn } from "./turns.mjs";

/** The first call may have to fetch the models. */
const PATIENCE_MILLISECONDS = 300_000;
const text = (description) => ({ type: "string", description });

// These are memory-lancedb's names. memory-core keeps `memory_search` and `memory_get`, for the notes in files.
const TOOLS = {
  memory_recall: {
    served: "recall",
    description: "Search long-term memory, before you answer anything that may depend on earlier conversations.",
    required: ["query"],
    properties: {
      query: text("A question or a few words. Names and dates help."),
      k: { type: "integer", description: "How many memories to give." },
      include_history: { type: "boolean", description: "Also give what is no longer true." },
    },
  },
  memory_store: {
    served: "remember",
    description: "Store a fact, preference or decision. When something has changed, state the new truth.",
    required: ["text"],
    properties: { text: text("One statement that makes sense alone. Use names, not pronouns.") },
  },
  memory_forget: {
    served: "forget",
    description: "Remove memories that the user wants gone. Only the user can remove a rule.",
    required: ["ids"],
    properties: { ids: { type: "array", items: text("An id from memory_recall.") } },
  },
};

export const TOOL_NAMES = Object.keys(TOOLS);

export function guidance({ availableTools }) {
  if (!availableTools.has("memory_recall")) return [];
  const advice = "What your owner tells you is remembered by itself. Use memory_recall for what was said before.";
  return ["## Coherent Memory", advice, ""];
}

export function toolsFor({ sessionKey }) {
  return Object.entries(TOOLS).map(([name, { served, description, required, properties }]) => ({
    name,
    label: name,
    description,
    parameters: { type: "object", properties, required, additionalProperties: false },
    async execute(_, params, signal) {
      const turn = latestTurn(sessionKey);
      if (!turn?.isPrivate) throw new Error("The memory is open only in its owner's private conversations.");
      const { content, isError } = await callServer(turn.place.namespace, served, params, signal);
      if (isError) throw new Error(content.map((part) => part.text).join("\n"));
      if (served === "forget") forgetOpenings();
      return { content, details: {} };
    },
  }));
}

async function callServer(namespace, name, params, signal) {
  // `--project` is there unless the user named a namespace. The variable wins here as it does for a hook.
  const chosen = `--namespace=${process.env.MEMORY_NAMESPACE || namespace}`;
  const words = settings.server.args.map((word) => (word === "--project" ? chosen : word));
  const server = spawn(settings.server.command, words, { signal, timeout: PATIENCE_MILLISECONDS });
  const closed = new Promise((resolve) => server.on("close", resolve));
  const tell = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let complaint = "";
  server.on("error", (error) => (complaint += `\n${error.message}`));
  server.stderr.on("data", (chunk) => (complaint += chunk));
  server.stdin.on("error", () => {}); // a server that ends unread breaks the pipe, and its complaint tells why

  const clientInfo = { name: "openclaw", version: "1" };
  tell({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
  try {
    for await (const line of createInterface({ input: server.stdout })) {
      const { id, result, error } = JSON.parse(line);
      if (error) throw new Error(error.message);
      if (id === 2) return result;
      if (id !== 1) continue;
      tell({ method: "notifications/initialized" });
      tell({ id: 2, method: "tools/call", params: { name, arguments: params } });
    }
  } finally {
    server.stdin.end();
  }
  await closed;
  throw new Error(`The memory gave no answer: ${complaint.trim().split("\n").at(-1) || "it was stopped"}`);
}
