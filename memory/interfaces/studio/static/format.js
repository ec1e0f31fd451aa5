// Values as words, in the reader's locale and time zone.

const format = (options) => new Intl.DateTimeFormat(undefined, { dateStyle: "medium", ...options });
const DATE = format({ timeZone: "UTC" });
const DAY_MS = 86_400_000;
const UNITS = ["bytes", "KiB", "MiB", "GiB"];

/** A date with no time is stored as midnight UTC, and is the same day wherever it is read. */
const isDate = (time) => Date.parse(time) % DAY_MS === 0;
const shownAs = (local) => (time) => (isDate(time) ? DATE : local).format(new Date(time));

export const day = shownAs(format());
export const moment = shownAs(format({ timeStyle: "short" }));
export const instant = shownAs(format({ timeStyle: "medium" }));
/** A date with no time has passed when the reader's own day of that name is over. */
export const hasPassed = (time) => new Date(isDate(time) ? `${time.slice(0, 10)}T24:00` : time) <= Date.now();
export const number = (value) => value.toLocaleString();
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const memoryCount = (n) => count(n, "memory", "memories");
export const words = (name) => name.replaceAll("_", " ");
export const clipped = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

export function bytes(size) {
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), UNITS.length - 1);
  return `${(size / 1024 ** power).toFixed(power && 1)} ${UNITS[power]}`;
}

/** The ids of the memories that ended a part of one which still holds. */
export const endersOf = (memory) =>
  statusOf(memory) === "current" ? [...new Set(Object.values(memory.details.ended ?? {}).map(({ by }) => by))] : [];

/** current, superseded, archived or ended. */
export function statusOf(memory) {
  if (memory.superseded_at) return "superseded";
  if (memory.archived) return "archived";
  const ended = [memory.valid_until, memory.expires_at].some((end) => end && new Date(end) <= Date.now());
  return ended ? "ended" : "current";
}
