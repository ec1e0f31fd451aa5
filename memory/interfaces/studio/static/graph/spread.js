// Making room for names in a crowded picture. It moves entities as little as the crowd allows.

const ROUNDS = 300;
const PADDING = 1;
/** Flat boxes jam in stacks as tall as the stage, so each round is this much readier to push them sideways. */
const SIDEWAYS = 0.2;
/** Shares of the stage that boxes cover: from which they are evened out, and beyond which they can't be parted. */
const [LOOSE, FULL] = [0.15, 0.72];

const area = ({ halfWidth, halfHeight }) => 4 * halfWidth * halfHeight;
const total = (boxes) => boxes.reduce((sum, box) => sum + area(box), 0);

/**
 * A point on the stage for each entity, such that its dot and the name to its right touch no other.
 * Entities are `{at, reach, size}`, the foremost first. If the stage is too small, the last get no room for a name.
 */
export function spread(entities, stage) {
  const boxes = entities.map(({ at, reach }) => ({ ...at, halfWidth: reach, halfHeight: reach }));
  let room = FULL * stage.width * stage.height - total(boxes);
  entities.forEach(({ reach, size }, index) => {
    const named = { halfWidth: reach + size.halfWidth, halfHeight: Math.max(reach, size.halfHeight) };
    room -= area(named) - area(boxes[index]);
    if (room >= 0) Object.assign(boxes[index], named);
  });
  const density = total(boxes) / (stage.width * stage.height);
  evenOut(boxes, { x: 0, y: 0, ...stage }, Math.min(Math.max(density / LOOSE - 1, 0) / 2, 1));
  for (let round = 0; round < ROUNDS && part(boxes, stage, 1 + round * SIDEWAYS); round++);
  return boxes.map(({ x, y, halfWidth }, index) => ({ x: x - halfWidth + entities[index].reach, y }));
}

/** Halve the boxes and their cell again and again, and move each box by `share` of the way to its own cell. */
function evenOut(boxes, cell, share) {
  if (boxes.length === 1) {
    const [box] = boxes;
    box.x += (cell.x + cell.width / 2 - box.x) * share;
    box.y += (cell.y + cell.height / 2 - box.y) * share;
    return;
  }
  const mean = (half) => boxes.reduce((sum, box) => sum + box[half], 0) / boxes.length;
  // Large cells are kept square, so that neighbours stay near, and small ones take the shape of a name.
  const wideness = boxes.length > 8 ? 1 : mean("halfWidth") / mean("halfHeight");
  const [axis, side] = cell.width > cell.height * wideness ? ["x", "width"] : ["y", "height"];
  const first = boxes.toSorted((a, b) => a[axis] - b[axis]);
  const second = first.splice(boxes.length >> 1);
  const length = (cell[side] * total(first)) / total(boxes);
  evenOut(first, { ...cell, [side]: length }, share);
  evenOut(second, { ...cell, [axis]: cell[axis] + length, [side]: cell[side] - length }, share);
}

/** Push each overlapping pair apart the shorter way, within the stage, and say whether there was one. */
function part(boxes, { width, height }, sideways) {
  let hasMoved = false;
  for (const [index, a] of boxes.entries()) {
    for (let other = 0; other < index; other++) {
      const b = boxes[other];
      const across = a.halfWidth + b.halfWidth + PADDING - Math.abs(a.x - b.x);
      const down = a.halfHeight + b.halfHeight + PADDING - Math.abs(a.y - b.y);
      if (across <= 0 || down <= 0) continue;
      const [axis, depth] = across < down * sideways ? ["x", across] : ["y", down];
      const push = ((depth + PADDING) / 2) * (Math.sign(a[axis] - b[axis]) || 1);
      a[axis] += push;
      b[axis] -= push;
      hasMoved = true;
    }
  }
  for (const box of boxes) {
    box.x = Math.min(Math.max(box.x, box.halfWidth), width - box.halfWidth);
    box.y = Math.min(Math.max(box.y, box.halfHeight), height - box.halfHeight);
  }
  return hasMoved;
}
