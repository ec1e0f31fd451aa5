// The HTTP API, with this tab's key and namespace.

const ROLES = ["read", "write", "admin"];

/** `token` is the secret, and `key` what the server says that it allows. */
export const session = { token: null, key: null, namespace: null };

export const may = (role) => ROLES.indexOf(session.key.role) >= ROLES.indexOf(role);

export class ApiError extends Error {
  /** `status` is 0 when the server didn't answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const get = (path, query) => json("GET", path, query);
export const post = (path, body, query) => json("POST", path, query, body);
export const patch = (path, body) => json("PATCH", path, {}, body);

/** For the routes that belong to no namespace. */
export const getGlobal = (path) => get(path, { namespace: null });

/** The path of one record. An imported id may hold any character. */
export const pathOf = (kind, id, rest = "") => `${kind}/${encodeURIComponent(id)}${rest && "/"}${rest}`;

export const upload = async (path, query, file) => (await send("POST", path, query, file)).json();
export const download = async (path, query) => (await send("GET", path, query)).blob();

/** The memories with these ids that still exist. */
export async function memories(ids) {
  const found = await Promise.all(ids.map((id) => get(pathOf("memories", id)).catch(unlessMissing)));
  return found.filter(Boolean);
}

/** For `catch`: null in place of a 404. */
export function unlessMissing(error) {
  if (error.status === 404) return null;
  throw error;
}

async function json(method, path, query, body) {
  const content = body && new Blob([JSON.stringify(body)], { type: "application/json" });
  const response = await send(method, path, query, content);
  return response.status === 204 ? null : response.json();
}

async function send(method, path, query, body) {
  const given = Object.entries({ namespace: session.namespace, ...query });
  const pairs = given.flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  const headers = { Authorization: `Bearer ${session.token}` };
  const response = await fetch(`v1/${path}?${new URLSearchParams(pairs)}`, { method, headers, body }).catch(
    () => {
      throw new ApiError(0, "The server doesn't answer. Is “memory studio” still running?");
    },
  );
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  throw new ApiError(response.status, problem?.detail ?? `The server refused: ${response.statusText}.`);
}
