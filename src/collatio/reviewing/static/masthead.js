// The bar at the top of every view.

import { link } from "./api.js";
import { dialog, h, icon, tool } from "./dom.js";
import { showExport } from "./export.js";

const KEYS = [
  ["N  P", "Next and previous doubt. Inside a line: F8 and Shift F8"],
  ["Enter", "Accept the word as it stands, and go on"],
  ["1  2  3", "Accept that reading, and go on"],
  ["E", "Type the word yourself"],
  ["T", "Edit the whole line"],
  ["Esc", "Leave the line, so that these keys work"],
  ["↑  ↓", "Line above, line below"],
  ["Alt ↑  Alt ↓", "Move the line"],
  ["Ctrl Z  Ctrl Y", "Undo, redo (⌘ on a Mac)"],
  ["C", "Copy a citation of the line. Shift with a click or an arrow takes several"],
  ["+  −  0", "Zoom in, zoom out, whole page. Arrows pan a focused scan"],
  ["[  ]", "Previous and next page"],
  ["/", "Search"],
];

export function showKeys() {
  const row = ([keys, what]) => [
    h(
      "dt",
      {},
      keys.split("  ").map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, what),
  ];
  dialog("Keys", h("dl", { class: "keys" }, KEYS.map(row)));
}

export function masthead(query = "", page = null) {
  const input = h("input", {
    type: "search",
    value: query,
    dir: "auto",
    placeholder: "Search the collection",
    "aria-label": "Search the collection",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) location.hash = link("search", { q: input.value });
  };
  return h(
    "header",
    { class: "masthead" },
    h("a", { class: "wordmark", href: link("") }, h("img", { src: "static/icon.svg", alt: "" }), "Collatio"),
    h("form", { role: "search", onsubmit }, icon("search"), input),
    h("button", { onclick: () => showExport(page) }, icon("save"), "Export"),
    tool("keys", "Keys", showKeys, "?"),
  );
}
