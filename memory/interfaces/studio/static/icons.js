// Line icons on a grid of 20.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  search: `${ring(9, 9, 5.5)}M13 13l4 4`,
  graph: `${ring(5, 14.5, 2.2)}${ring(9, 5, 2.2)}${ring(15.5, 13, 2.2)}M6 12.3l2-5M10.5 6.8l3.5 4.4M7.3 14.2l6-.9`,
  timeline: `${ring(10, 10, 7)}M10 6v4l3 2`,
  conflicts: "M3 7h12M12 4l3 3-3 3M17 13H5M8 10l-3 3 3 3",
  rules: "M10 2.5l6 2.5v5c0 3.5-2.5 6-6 7.5-3.5-1.5-6-4-6-7.5V5zM7.5 10l2 2 3-4",
  goals: "M5 17.5V3M5 4h11l-2.5 3.5L16 11H5",
  store: "M4 5c0-3 12-3 12 0S4 8 4 5v10c0 3 12 3 12 0V5M4 10c0 3 12 3 12 0",
  plus: "M10 4v12M4 10h12",
  minus: "M4 10h12",
  earlier: "M12 5l-5 5 5 5",
  later: "M8 5l5 5-5 5",
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  close: "M5 5l10 10M15 5L5 15",
  theme: `${ring(10, 10, 7)}M10 3v14M10 7h6M10 10h7M10 13h6`,
  keyboard: "M2.5 5.5h15v9h-15zM6 8.5h.1M10 8.5h.1M14 8.5h.1M7 11.5h6",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
