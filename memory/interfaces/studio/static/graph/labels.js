// Where labels go. Each takes the first of its spots at which it touches no dot and no earlier label.

const LINE_HEIGHT = 14;
const GAP = 2;
const SIDES = [
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

/** Half the width and height of a text, in the page's font. A name is bold when it is chosen. */
export function sizeOf(text, pixels, weight = 400) {
  ruler.font = `${weight} ${pixels}px ${getComputedStyle(document.body).fontFamily}`;
  return { halfWidth: ruler.measureText(text).width / 2 + GAP, halfHeight: LINE_HEIGHT / 2 };
}

export const dotBox = ({ at, radius }) => ({ ...at, halfWidth: radius, halfHeight: radius });

/** A name goes beside its dot, and below it if it can. */
export const around = ({ at, radius }, size) =>
  SIDES.map(([x, y]) => ({
    x: at.x + x * (radius + size.halfWidth + (y ? -radius / 2 : GAP)),
    y: at.y + y * (radius + size.halfHeight + GAP),
    ...size,
  }));

/** A relation goes on its line, and in the middle if it can. */
export const along = (from, to, size) =>
  [0.5, 0.38, 0.62].map((share) => ({
    x: from.x + (to.x - from.x) * share,
    y: from.y + (to.y - from.y) * share,
    ...size,
  }));

/** For each list of spots, the first foremost: the one that it gets, or undefined if none is free. */
export function arrange(wishes, obstacles, { width, height }) {
  const taken = [...obstacles];
  const isInside = ({ x, y, halfWidth, halfHeight }) =>
    x >= halfWidth && y >= halfHeight && x + halfWidth <= width && y + halfHeight <= height;
  return wishes.map((spots) => {
    const spot = spots.find((each) => isInside(each) && !taken.some((other) => overlap(each, other)));
    if (spot) taken.push(spot);
    return spot;
  });
}

const overlap = (a, b) =>
  Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight && Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth;
