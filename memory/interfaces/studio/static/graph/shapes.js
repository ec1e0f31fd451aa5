// The SVG of one entity and of one link.

import { set, svg } from "../dom.js";
import { clipped, count } from "../format.js";
import { relationOf } from "./exploration.js";
import { sizeOf } from "./labels.js";

const [NAME_PIXELS, RELATION_PIXELS] = [12, 11];
const [HEAD_LENGTH, HEAD_HALF_WIDTH, HEAD_GAP] = [7, 3.5, 1];

export function drawNode({ key, name, kind, mentions }, most, isTarget, tone) {
  const [radius, text] = [3 + 8 * Math.sqrt(mentions / most), clipped(name, 26)];
  const label = svg("text", text);
  const about = {
    role: "button",
    tabindex: -1,
    "aria-label": `${name}, ${kind}, ${count(mentions, "mention")}`,
  };
  const element = svg(
    "g.node",
    { class: tone, "data-entity": key, ...about },
    svg("circle.halo", { r: radius + 4 }),
    svg("circle.dot", { r: radius }),
    label,
  );
  const reach = radius + (isTarget ? HEAD_LENGTH - HEAD_GAP : 1);
  return { key, element, label, radius, reach, size: sizeOf(text, NAME_PIXELS) };
}

/** A link has an arrowhead at each entity that one of its facts points to. */
export function drawLink(link) {
  const lines = [
    svg("line.reach"),
    svg("line.stroke", { "stroke-width": Math.min(1 + Math.log2(link.weight) / 3, 3) }),
  ];
  const heads = new Map(link.facts.map(({ target }) => [target, svg("path.head")]));
  const [first, ...others] = link.facts.map(relationOf);
  const text = first ? `${clipped(first, 22)}${others.length ? ` +${others.length}` : ""}` : "";
  const label = svg("text", text);
  const element = svg("g.link", { class: !first && "together", "data-link": link.id }, lines, [...heads.values()]);
  return { link, element, lines, heads, label, size: text && sizeOf(text, RELATION_PIXELS) };
}

/** Draw a link between two entities, whose `at` are their places on the screen. */
export function stretchLink({ lines, heads }, source, target) {
  for (const line of lines) set(line, { x1: source.at.x, y1: source.at.y, x2: target.at.x, y2: target.at.y });
  for (const [key, head] of heads) {
    const [from, to] = key === target.key ? [source, target] : [target, source];
    const angle = (Math.atan2(to.at.y - from.at.y, to.at.x - from.at.x) * 180) / Math.PI;
    set(head, {
      d: `M${-to.radius - HEAD_GAP} 0l${-HEAD_LENGTH} ${-HEAD_HALF_WIDTH}v${2 * HEAD_HALF_WIDTH}z`,
      transform: `translate(${to.at.x} ${to.at.y}) rotate(${angle})`,
    });
  }
}
