// From the day in a date field to the instant that `as_of` takes.

import { get } from "./api.js";

/**
 * The last instant of the reader's day, or null for an empty field. A date with no time is stored as midnight
 * UTC, which west of UTC falls on the day before. If the next day's date is in use, the day ends short of it.
 */
export async function endOfDay(value) {
  if (!value) return null;
  const [local, inUtc] = ["", "Z"].map((zone) => new Date(`${value}T23:59:59.999${zone}`));
  const nextDate = new Date(inUtc.getTime() + 1).toISOString();
  const isInUse = local > inUtc && (await get("moments", { since: nextDate, until: nextDate })).length > 0;
  return (isInUse ? inUtc : local).toISOString();
}
