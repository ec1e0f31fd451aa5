// The colour of each kind of entity. A kind of the user's own takes one that no shown built-in kind has.

const BUILT_IN = ["person", "place", "organisation", "work", "technical", "name", "concept"];
const TO_LEND = ["technical", "organisation", "name", "place", "work", "person"];

/** A map from each of these entities' kinds to the class that colours it, in the legend's order. */
export function tonesOf(entities) {
  const kinds = new Set([...entities].map(({ kind }) => kind));
  const free = TO_LEND.filter((kind) => !kinds.has(kind));
  const own = [...kinds].filter((kind) => !BUILT_IN.includes(kind)).sort();
  const spare = (n) => free[n] ?? `own-${(n - free.length) % 3}`;
  return new Map([
    ...own.map((kind, n) => [kind, spare(n)]),
    ...BUILT_IN.filter((kind) => kinds.has(kind)).map((kind) => [kind, kind]),
  ]);
}
