// Draws the graph, and takes the pointer and the keyboard. Zooming spreads entities out and keeps their size.

import { fill, set, svg } from "../dom.js";
import { tonesOf } from "./kinds.js";
import { along, around, arrange, dotBox } from "./labels.js";
import { nearest, place } from "./layout.js";
import { drawLink, drawNode, stretchLink } from "./shapes.js";
import { spread } from "./spread.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1, "=": 1, "-": -1 };
const [ZOOM_STEP, LEAST_SCALE, MOST_SCALE, MOST_FITTED_SCALE] = [1.25, 0.1, 6, 1.5];
const [MARGIN, PAN_STEP, DRAG_FROM] = [64, 80, 4];
/** What the zoom buttons leave of the stage. */
const EDGES = { left: 8, top: 6, right: 52, bottom: 6 };
const zoomButtons = ({ width }) => ({ x: width - 26, y: 60, halfWidth: 26, halfHeight: 60 });
const ALL_RELATIONS_UP_TO = 40;

export class Canvas {
  #places = new Map();
  /** Where entities are drawn: at their places, unless those leave no room for their names. */
  #points = new Map();
  #nodes = new Map();
  #links = [];
  #selection = null;
  /** The point of the layout that is in the middle, and its scale. */
  #camera = { x: 0, y: 0, scale: 1 };
  #steered = false;
  #layers = { links: svg("g", { "aria-hidden": true }), relations: svg("g.relations", { "aria-hidden": true }), nodes: svg("g") };

  constructor(listeners) {
    this.listeners = listeners;
    this.element = svg(
      "svg.canvas",
      {
        role: "application",
        "aria-label": "Entity graph. Arrow keys move between entities, and Enter expands one.",
        onkeydown: (event) => this.#press(event),
        onpointerdown: (event) => this.#grab(event),
      },
      ...Object.values(this.#layers),
    );
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => (this.#steered ? this.#paint() : this.fit())).observe(this.element);
  }

  /** Lay the next graph out afresh. */
  reset() {
    [this.#places, this.#steered] = [new Map(), false];
  }

  show(entities, links) {
    const focused = this.element.contains(document.activeElement) && document.activeElement.dataset.entity;
    if (![...entities.keys()].some((key) => this.#places.has(key))) this.reset();
    place(this.#places, [...entities.keys()], links.values());
    const most = Math.max(...[...entities.values()].map(({ mentions }) => mentions), 12);
    const ranked = [...entities.values()].sort((a, b) => b.mentions - a.mentions);
    const targets = new Set([...links.values()].flatMap(({ facts }) => facts.map(({ target }) => target)));
    const isSame = entities.size === this.#points.size && ranked.every(({ key }) => this.#points.has(key));
    const tones = tonesOf(ranked);
    const drawn = (each) => drawNode(each, most, targets.has(each.key), tones.get(each.kind));
    this.#nodes = new Map(ranked.map((each) => [each.key, drawn(each)]));
    this.#links = [...links.values()].map(drawLink);
    fill(
      this.#layers.nodes,
      [...this.#nodes.values()].map(({ element }) => element),
    );
    fill(
      this.#layers.links,
      this.#links.map(({ element }) => element),
    );
    fill(
      this.#layers.relations,
      this.#links.map(({ label }) => label),
    );
    this.element.classList.toggle("dense", links.size > 2.5 * entities.size);
    if (this.#steered && !isSame) this.#layOut();
    if (this.#steered) this.#paint();
    else this.fit();
    if (focused) (this.#nodes.get(focused) ?? [...this.#nodes.values()][0])?.element.focus();
  }

  select(selection) {
    this.#selection = selection;
    const stop = selection?.node ?? [...this.#nodes.keys()][0];
    const near = new Set([selection?.node]);
    for (const { link, element } of this.#links) {
      const isNear = this.#touches(link);
      element.classList.toggle("near", isNear);
      if (isNear) near.add(link.source).add(link.target);
    }
    for (const [key, node] of this.#nodes) {
      node.element.classList.toggle("near", (node.near = near.has(key)));
      set(node.element, { tabindex: key === stop ? 0 : -1, "aria-current": key === selection?.node });
    }
    this.element.classList.toggle("selecting", Boolean(selection));
    this.#paint();
  }

  fit() {
    this.#camera = this.#layOut();
    this.#steered = false;
    this.#paint();
  }

  /** Settle where entities are drawn, and give the camera that shows them all. */
  #layOut() {
    const { clientWidth, clientHeight } = this.element;
    this.#points = new Map([...this.#nodes.keys()].map((key) => [key, this.#places.get(key)]));
    const points = [...this.#points.values()];
    if (!points.length || !clientWidth) return this.#camera;
    const [across, down] = ["x", "y"].map((axis) => extent(points.map((point) => point[axis])));
    const scale = Math.min(
      (clientWidth - 2 * MARGIN) / across.size,
      (clientHeight - 2 * MARGIN) / down.size,
      MOST_FITTED_SCALE,
    );
    const camera = { x: across.middle, y: down.middle, scale: Math.max(scale, LEAST_SCALE) };
    const stage = { width: clientWidth - EDGES.left - EDGES.right, height: clientHeight - EDGES.top - EDGES.bottom };
    const middle = { x: clientWidth / 2 - EDGES.left, y: clientHeight / 2 - EDGES.top };
    const nodes = [...this.#nodes.values()].map((node, index) => ({
      ...node,
      at: projected(points[index], camera, middle),
    }));
    const wishes = nodes.map((node) => ({ spots: around(node, node.size) }));
    if (arrange(wishes, nodes.map(dotBox), stage).every(Boolean)) return camera;
    const back = { ...middle, scale: 1 / camera.scale };
    spread(nodes, stage).forEach((at, index) => this.#points.set(nodes[index].key, projected(at, back, camera)));
    return camera;
  }

  /** Zoom by some steps, around a point that is given from the middle. */
  zoom(steps, x = 0, y = 0) {
    const before = this.#camera.scale;
    this.#camera.scale = Math.min(Math.max(before * ZOOM_STEP ** steps, LEAST_SCALE), MOST_SCALE);
    const growth = this.#camera.scale / before - 1;
    this.#pan(x * growth, y * growth);
  }

  #pan(x, y) {
    this.#camera.x += x / this.#camera.scale;
    this.#camera.y += y / this.#camera.scale;
    this.#steered = true;
    this.#paint();
  }

  #touches({ id, source, target }) {
    return id === this.#selection?.link || [source, target].includes(this.#selection?.node);
  }

  #paint() {
    const middle = { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 };
    for (const node of this.#nodes.values()) {
      node.at = projected(this.#points.get(node.key), this.#camera, middle);
      set(node.element, { transform: `translate(${node.at.x} ${node.at.y})` });
    }
    for (const drawn of this.#links) stretchLink(drawn, ...this.#endsOf(drawn.link));
    this.#paintLabels();
  }

  #endsOf({ source, target }) {
    return [this.#nodes.get(source), this.#nodes.get(target)];
  }

  /** Names go before relations, and what is chosen before the rest. A label with no room is left out. */
  #paintLabels() {
    const nodes = [...this.#nodes.values()];
    const names = nodes.map((node) => {
      const isChosen = node.key === this.#selection?.node;
      const spots = around(node, node.size);
      return { element: node.label, origin: node.at, spots, rank: isChosen ? 0 : node.near ? 1 : 2 };
    });
    const relations = this.#links.map(({ link, label, size }) => {
      const [from, to] = this.#endsOf(link).map(({ at }) => at);
      const isWanted = this.#selection ? this.#touches(link) : this.#links.length <= ALL_RELATIONS_UP_TO;
      const spots = size && isWanted ? along(from, to, size) : [];
      return { element: label, origin: { x: 0, y: 0 }, spots, rank: 3 };
    });
    const [labels, stage] = [[...names, ...relations], this.element.getBoundingClientRect()];
    const found = arrange(labels, [...nodes.map(dotBox), zoomButtons(stage)], stage);
    const isInView = ({ x, y }) => x > 0 && y > 0 && x < stage.width && y < stage.height;
    this.listeners.onCrowding(nodes.filter(({ at }, index) => !found[index] && isInView(at)).length);
    labels.forEach(({ element, origin, spots }, index) => {
      const spot = found[index] ?? spots[0];
      element.classList.toggle("crowded", !found[index]);
      if (spot) set(element, { x: spot.x - origin.x, y: spot.y - origin.y });
    });
  }

  #wheel(event) {
    event.preventDefault();
    const box = this.element.getBoundingClientRect();
    const steps = Math.max(Math.min(-event.deltaY / 60, 1), -1);
    this.zoom(steps, event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2);
  }

  /** A drag moves an entity or the whole picture. A press that goes nowhere is a click. */
  #grab(down) {
    if (down.button !== 0) return;
    const { entity, link } = down.target.closest("[data-entity], [data-link]")?.dataset ?? {};
    const held = new AbortController();
    const on = (name, listener) => this.element.addEventListener(name, listener, { signal: held.signal });
    let last = down;
    this.element.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (last === down && Math.hypot(x, y) < DRAG_FROM) return;
      last = event;
      const point = this.#points.get(entity);
      if (!point) return this.#pan(-x, -y);
      point.x += x / this.#camera.scale;
      point.y += y / this.#camera.scale;
      this.#pan(0, 0);
    });
    on("pointerup", () => {
      if (last !== down) return;
      if (entity) this.listeners.onExpand(entity);
      else this.listeners.onSelect(link ? { link } : null);
    });
    on("lostpointercapture", () => held.abort());
  }

  #press(event) {
    const { entity } = event.target.dataset;
    const arrow = ARROWS[event.key];
    if (!entity || event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow && event.shiftKey) this.#pan(arrow[0] * PAN_STEP, arrow[1] * PAN_STEP);
    else if (arrow) this.#walk(entity, arrow);
    else if (event.key === "Enter" || event.key === " ") this.listeners.onExpand(entity);
    else if (event.key === "Escape") this.listeners.onSelect(null);
    else if (event.key in ZOOMS) this.zoom(ZOOMS[event.key]);
    else if (event.key === "0") this.fit();
    else return;
    event.preventDefault();
  }

  #walk(from, direction) {
    const key = nearest(this.#points, this.#points.get(from), direction) ?? from;
    const { at, element } = this.#nodes.get(key);
    const beyond = (value, size) => value - Math.min(Math.max(value, MARGIN / 2), size - MARGIN / 2);
    const [x, y] = [beyond(at.x, this.element.clientWidth), beyond(at.y, this.element.clientHeight)];
    if (x || y) this.#pan(x, y);
    this.listeners.onSelect({ node: key });
    element.focus();
  }
}

/** A point as a camera sees it, when the camera's own point is drawn at `middle`. */
const projected = (point, { x, y, scale }, middle) => ({
  x: middle.x + (point.x - x) * scale,
  y: middle.y + (point.y - y) * scale,
});

function extent(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return { middle: (least + most) / 2, size: most - least || 1 };
}
