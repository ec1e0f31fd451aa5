// Runs `memory hook` for a plugin, as `command.json` beside this file says.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";

export const settings = JSON.parse(readFileSync(new URL("./command.json", import.meta.url), "utf8"));

/**
 * The reply to an event: any of `context`, `decision`, `reason` and `notice`.
 * It never rejects. A failure comes back as a notice for the user, or as a denial.
 */
export async function hook(moment, fields) {
  try {
    return JSON.parse((await run(moment, JSON.stringify(fields))) || "{}");
  } catch (error) {
    return skipped(moment, error.message);
  }
}

/** The reply to an event that could not be handled. */
export function skipped(moment, cause) {
  if (moment !== "before_tool") return { notice: `Coherent Memory: the ${moment} hook was skipped: ${cause}` };
  if ((settings.on_skip || process.env.MEMORY_HOOK_ON_SKIP || "continue") === "continue")
    return { notice: `Coherent Memory: the check of this tool call was skipped: ${cause}` };
  return { decision: "deny", reason: `Coherent Memory: this call could not be checked, so it is denied: ${cause}` };
}

function run(moment, input) {
  const [program, ...words] = settings.command;
  const options = { timeout: settings.timeout * 1000, killSignal: "SIGKILL" };
  return new Promise((resolve, reject) => {
    const child = execFile(program, [...words, moment], options, (error, output, complaint) => {
      if (!error) return resolve(output.trim());
      const cause = error.killed ? `no answer in ${settings.timeout} s` : complaint?.trim().split("\n").at(-1);
      reject(new Error(cause || error.message));
    });
    // A process that ends unread breaks the pipe, and its exit tells why.
    child.stdin?.on("error", () => {}).end(input);
  });
}
