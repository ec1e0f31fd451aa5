// Where entities go: a force-directed layout after Fruchterman and Reingold (1991), with no randomness.

const SPACING = 110;
const ROUNDS = 200;
const GRAVITY = 1.1;
const WIDENESS = 1.3;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Give each key a point in `places`. Those that have one keep it, so the picture never jumps. */
export function place(places, keys, links) {
  const fresh = keys.filter((key) => !places.has(key));
  const neighbours = new Map(keys.map((key) => [key, []]));
  for (const { source, target } of links) {
    neighbours.get(source).push(target);
    neighbours.get(target).push(source);
  }
  for (const key of fresh) {
    const near = places.get(neighbours.get(key).find((other) => places.has(other))) ?? { x: 0, y: 0 };
    const angle = places.size * GOLDEN_ANGLE;
    places.set(key, { x: near.x + SPACING * Math.cos(angle), y: near.y + SPACING * Math.sin(angle) });
  }
  const points = keys.map((key) => places.get(key));
  const moving = fresh.map((key) => ({
    point: places.get(key),
    // Sharing the pull among a hub's links keeps a dense graph from collapsing into a ball.
    springs: neighbours.get(key).map((other) => ({
      to: places.get(other),
      strength: 1.4 / Math.min(neighbours.get(key).length, neighbours.get(other).length),
    })),
  }));
  for (let round = ROUNDS; round > 0; round--) {
    for (const { point, springs } of moving) nudge(point, points, springs, (SPACING * round) / ROUNDS / 2);
  }
}

function nudge(point, points, springs, furthest) {
  let [x, y] = [-point.x * GRAVITY, -point.y * GRAVITY * WIDENESS];
  for (const other of points) {
    const [dx, dy] = [point.x - other.x, point.y - other.y];
    const closeness = SPACING ** 2 / Math.max(dx * dx + dy * dy, 1);
    const push = closeness + 2 * closeness ** 3; // the second term keeps room for a label
    x += dx * push;
    y += dy * push;
  }
  for (const { to, strength } of springs) {
    const [dx, dy] = [to.x - point.x, to.y - point.y];
    const pull = (Math.hypot(dx, dy) / SPACING) * strength;
    x += dx * pull;
    y += dy * pull;
  }
  const share = Math.min(furthest / (Math.hypot(x, y) || 1), 0.2);
  point.x += x * share;
  point.y += y * share;
}

/** The key of the nearest point in a direction. Being off to the side counts as being further. */
export function nearest(points, from, [towardX, towardY]) {
  let [best, least] = [null, Infinity];
  for (const [key, { x, y }] of points) {
    const along = (x - from.x) * towardX + (y - from.y) * towardY;
    const cost = along + 2 * Math.abs((x - from.x) * towardY - (y - from.y) * towardX);
    if (along > 0 && cost < least) [best, least] = [key, cost];
  }
  return best;
}
