// Where labels go. Each takes the first of its spots at which it touches no dot and no earlier label.

const LINE_HEIGHT = 14;
const GAP = 2;
const SIDES = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
];
/** Boxes that only touch may seem to overlap by a rounding error. */
const SLACK = 0.01;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** Half the width and height of a text, in the page's font. */
export function sizeOf(text, pixels) {
  ruler.font = `${pixels}px ${getComputedStyle(document.body).fontFamily}`;
  return { halfWidth: ruler.measureText(text).width / 2 + GAP, halfHeight: LINE_HEIGHT / 2 };
}

/** `reach` is a dot's radius, with room for its arrowheads. */
export const dotBox = ({ at, reach }) => ({ ...at, halfWidth: reach, halfHeight: reach });

/** A name goes beside its dot, and to its right if it can. */
export const around = ({ at, reach }, size) =>
  SIDES.map(([x, y]) => ({
    x: at.x + x * (reach + size.halfWidth),
    y: at.y + y * (reach + size.halfHeight),
    ...size,
  }));

/** A relation goes on its line, and in the middle if it can. */
export const along = (from, to, size) =>
  [0.5, 0.38, 0.62].map((share) => ({
    x: from.x + (to.x - from.x) * share,
    y: from.y + (to.y - from.y) * share,
    ...size,
  }));

/**
 * For each `{spots, rank}`: the spot that it gets, or undefined if none is free. A lower rank chooses first.
 * Within a rank, no label falls back on a spot that is another's first choice.
 */
export function arrange(labels, obstacles, { width, height }) {
  const [taken, found] = [[...obstacles], new Map()];
  const isInside = ({ x, y, halfWidth, halfHeight }) =>
    x >= halfWidth && y >= halfHeight && x + halfWidth <= width && y + halfHeight <= height;
  function settle(label, spots) {
    const spot = spots.find((each) => isInside(each) && !taken.some((other) => overlap(each, other)));
    if (!spot) return;
    found.set(label, spot);
    taken.push(spot);
  }
  for (const peers of Object.values(Object.groupBy(labels, ({ rank = 0 }) => rank))) {
    for (const label of peers) settle(label, label.spots.slice(0, 1));
    for (const label of peers) if (!found.has(label)) settle(label, label.spots.slice(1));
  }
  return labels.map((label) => found.get(label));
}

const overlap = (a, b) =>
  Math.abs(a.y - b.y) + SLACK < a.halfHeight + b.halfHeight &&
  Math.abs(a.x - b.x) + SLACK < a.halfWidth + b.halfWidth;
