// The diplomatic tab: the tools, the lines, the signs and the chosen word.

import { h, keepFocus, number, put, tool } from "../dom.js";
import { doubtCard } from "./doubts.js";
import { editor as makeEditor } from "./editor.js";
import { palette } from "./palette.js";

export function transcription(sheet, scan, signal) {
  const [editor, card] = [makeEditor(sheet, signal), doubtCard(sheet, scan)];
  const element = h("div", { class: "transcription" });
  const signs = palette(editor.element.dir === "rtl" ? "Arabic" : "Medieval", element);

  function addLine() {
    sheet.addRow();
    editor.focus(sheet.at.row, 0);
    scan.askForOutline();
  }

  const count = h("span", { class: "count" });
  const next = h(
    "button",
    { class: "next", title: "Next doubt (N)", onclick: () => card.go(1) },
    "Next doubt",
    count,
  );
  const [undo, redo] = [
    tool("undo", "Undo", sheet.undo, "Ctrl Z"),
    tool("redo", "Redo", sheet.redo, "Ctrl Y"),
  ];
  const forLine = [
    tool("up", "Move line up", () => sheet.moveRow(-1), "Alt ↑"),
    tool("down", "Move line down", () => sheet.moveRow(1), "Alt ↓"),
    tool("bin", "Delete line", () => sheet.deleteRow()),
  ];
  const toggleSigns = () => (opener.ariaExpanded = String(!signs.toggleAttribute("hidden")));
  const opener = h(
    "button",
    { class: "quiet", "aria-expanded": "false", onmousedown: keepFocus, onclick: toggleSigns },
    h("span", { class: "script", "aria-hidden": "true" }, "¶"),
    "Signs",
  );

  function draw() {
    const { length } = sheet.doubts();
    put(count, number(length));
    [next.disabled, undo.disabled, redo.disabled] = [!length, !sheet.canUndo, !sheet.canRedo];
    for (const each of forLine) each.disabled = sheet.at.row == null;
  }

  sheet.on("change adopt select", draw);
  sheet.on("outlined", () => editor.focus(sheet.at.row, Infinity));
  draw();
  const tools = h(
    "div",
    { class: "tools" },
    next,
    h("span", {}, undo, redo),
    h("span", {}, tool("plus", "Add a line below", addLine), forLine),
    opener,
  );
  return { element: put(element, tools, signs, editor.element, card.element), editor, card };
}
