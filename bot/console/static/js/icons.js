import { svg } from "./dom.js";

const PATHS = {
  talk: "M4 5h16v11H10l-4 4v-4H4z",
  room: "M9.5 4 7.5 20M16.5 4l-2 16M4.5 9h16M3.5 15h16",
  dialogues: "M3 4h13v9H8l-3 3v-3H3zM19 9h2v9h-2v3l-3-3h-6v-2",
  decisions: "M5 4h14v16H5zM8.5 12l2.5 2.5 4.5-5",
  questions: "M8.5 8.5a3.5 3.5 0 1 1 5.5 2.9c-1.2.8-2 1.5-2 3.1M12 18.5v.5",
  digests: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
  councils: "M10 3h4v4h-4zM3 17h4v4H3zM10 17h4v4h-4zM17 17h4v4h-4zM12 7v10M5 17v-5h14v5",
  shelf: "M3 20h18M5 20V6h4v14M9 20V4h4v16M14.5 7l3.5-1 3 13.5",
  journals: "M5 3h14v18H5zM9 3v18M12.5 8h3M12.5 12h3",
  experiments: "M9 3h6M10 3v6L4.5 20h15L14 9V3M7.5 15h9",
  pause: "M8.5 5v14M15.5 5v14",
  play: "M7 5l12 7-12 7z",
  more: "M5 6l6 6-6 6M13 6l6 6-6 6",
  analyse: "M4 20h16M7 16v-5M12 16V5M17 16V9",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  send: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  back: "M19 12H5M11 6l-6 6 6 6",
  close: "M6 6l12 12M18 6 6 18",
  menu: "M4 7h16M4 12h16M4 17h16",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l4.5 4.5",
  theme: "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17zM12 3.5v17M12 9l5-3M12 14l8-4.5M12 19l8-4.5",
  cast: "M9 4a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM2.5 20a6.5 6.5 0 0 1 13 0M16 4.5a3.5 3.5 0 0 1 0 6M18.5 14.5a6.5 6.5 0 0 1 3 5.5",
  file: "M6 3h8l4 4v14H6zM14 3v4h4M9 12h6M9 16h6",
  attach: "M19 11l-7.5 7.5a4.6 4.6 0 0 1-6.5-6.5l8-8a3.1 3.1 0 0 1 4.4 4.4l-8 8a1.5 1.5 0 0 1-2.2-2.2L14.5 7",
  steer: "M5 21V4M5 5h13l-3 4 3 4H5",
};

export function icon(name) {
  const d = PATHS[name];
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d }));
}
