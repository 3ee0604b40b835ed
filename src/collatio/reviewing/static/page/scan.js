// The scan, with the chosen line and word outlined. Doubts are not drawn on it, where they could pass for ink.

import { request } from "../api.js";
import { h, put, svg, tool } from "../dom.js";
import { missingImage } from "./relink.js";
import { Viewport } from "./viewport.js";
import { around, bounds } from "./words.js";

export function scanPane(sheet, reload) {
  const image = h("img", { alt: "", draggable: "false" });
  const [outlines, marks, hover] = ["outlines", "marks", "hover"].map((name) => svg("g", { class: name }));
  const overlay = svg("svg", { "aria-hidden": "true" }, hover, marks, outlines);
  const stage = h("div", { class: "stage" }, image, overlay);
  const frame = h(
    "div",
    {
      class: "frame",
      tabindex: 0,
      role: "img",
      "aria-label": "The scan. Arrow keys pan it, and plus and minus zoom.",
    },
    stage,
  );
  const hint = h("p", { class: "hint", role: "status" });
  const viewport = new Viewport(frame, stage, (event) => sheet.select(under(event), "scan"));
  const zoom = {
    in: () => viewport.zoom(1.5),
    out: () => viewport.zoom(1 / 1.5),
    whole: () => viewport.showWhole(),
  };
  const tools = h(
    "div",
    { class: "zoom" },
    tool("plus", "Zoom in", zoom.in, "+"),
    tool("minus", "Zoom out", zoom.out, "−"),
    tool("fit", "Whole page", zoom.whole, "0"),
  );
  const element = h("section", { class: "scan", "aria-label": "Scan" }, frame, hint, tools);
  let drawn = [];
  let outlining; // the id of the row whose box is awaited

  function under(event) {
    const row = [...outlines.children].indexOf(document.elementFromPoint(event.clientX, event.clientY));
    if (row < 0) return {};
    const [x] = viewport.onScan(event);
    const gaps = sheet.rows[row].words.map(({ box }) => (box ? Math.max(box[0] - x, x - box[2]) : Infinity));
    return gaps.some(isFinite) ? { row, word: gaps.indexOf(Math.min(...gaps)) } : { row };
  }

  const polygon = (row) => svg("polygon", { points: row.polygon.join(" ") });
  const rectangle = ([x, y, right, bottom]) =>
    svg("rect", { x, y, width: Math.max(0, right - x), height: Math.max(0, bottom - y) });
  const boxAt = ({ row, word }) => sheet.rows[row]?.words[word]?.box;

  function shapes(at) {
    const { row, to = row } = at;
    const rows = row == null ? [] : sheet.rows.slice(Math.min(row, to), Math.max(row, to) + 1);
    return [rows.map(polygon), boxAt(at) && rectangle(boxAt(at))];
  }

  function draw() {
    if (drawn.length !== sheet.rows.length || sheet.rows.some((row, at) => row.polygon !== drawn[at].polygon))
      put(outlines, sheet.rows.map(polygon));
    drawn = sheet.rows;
    put(marks, shapes(sheet.at));
  }

  function follow({ from }) {
    put(marks, shapes(sheet.at));
    const box = boxAt(sheet.at) ?? bounds(sheet.rows[sheet.at.row]?.polygon ?? []);
    if (box && from !== "scan") viewport.reveal(box);
  }

  function frameText() {
    viewport.size = sheet.draft.size ?? [image.naturalWidth || 1000, image.naturalHeight || 1400];
    [stage.style.width, stage.style.height] = viewport.size.map((side) => `${side}px`);
    overlay.setAttribute("viewBox", `0 0 ${viewport.size.join(" ")}`);
    viewport.showWidth(around(sheet.rows.map((row) => bounds(row.polygon))) ?? [0, 0, viewport.size[0]]);
    if (sheet.at.row != null) follow({});
  }

  function load() {
    if (image.getAttribute("src") !== sheet.page.image) image.src = sheet.page.image;
  }

  // The next drag on the scan outlines the row. Escape, or choosing another row, gives that up.
  function askForOutline() {
    outlining = sheet.rows[sheet.at.row].id;
    put(hint, "Drag a box round the new line, or just type it");
    frame.classList.add("drawing");
    viewport.drawing = (corners, done) => {
      put(marks, rectangle(bounds(corners)));
      if (!done) return;
      stopDrawing();
      sheet.outline(sheet.at.row, bounds(corners));
      sheet.emit("outlined");
    };
  }

  function stopDrawing() {
    viewport.drawing = null;
    frame.classList.remove("drawing");
    put(hint);
  }

  image.onload = () => {
    stage.classList.add("loaded");
    if (String(sheet.draft.size) !== String(viewport.size)) frameText();
    sheet.emit("image");
  };
  image.onerror = () =>
    request(image.src).catch((error) => put(element, missingImage(sheet.page, error, reload)));
  frame.addEventListener("mousemove", (event) => event.buttons || sheet.emit("hover", under(event)));
  frame.addEventListener("mouseleave", () => sheet.emit("hover"));
  let width = 0;
  new ResizeObserver(() => {
    // A tablet's keyboard changes only the height, and should not undo the zoom.
    if (frame.clientWidth !== width) frameText();
    width = frame.clientWidth;
  }).observe(frame);
  sheet.on("change adopt", draw);
  sheet.on("adopt facts", load);
  sheet.on("select", follow);
  sheet.on("select change", () => outlining === sheet.rows[sheet.at.row]?.id || stopDrawing());
  sheet.on("hover", (at) => put(hover, shapes(at)));
  draw();
  load();
  return { element, image, zoom, askForOutline, stopDrawing, size: () => viewport.size };
}
