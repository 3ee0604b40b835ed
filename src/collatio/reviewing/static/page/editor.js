// The text, one editable element for each line.

import { h, put } from "../dom.js";
import { caretIn, setCaret } from "./caret.js";
import { isRightToLeft, tokens } from "./words.js";

const SAMPLE = 30; // lines that tell which way the page runs
const TEXTBOX = {
  contenteditable: "true",
  role: "textbox",
  tabindex: -1,
  spellcheck: "false",
  autocapitalize: "off",
  autocorrect: "off",
  translate: "no",
};

const directionOf = (text) => (isRightToLeft(text) ? "rtl" : "ltr");

export function editor(sheet, signal) {
  const element = h("ol", { class: "lines script", "aria-label": "Transcription" });
  const items = new Map(); // by row id
  const indexOf = (node) => [...element.children].indexOf(node.closest("li"));
  const textAt = (row) => element.children[row]?.firstChild;
  const wordAt = ({ row, word }) => textAt(row)?.children[word];
  let composing = null; // redrawing this line would break an accent or a word that an input method is building

  function draw() {
    const focused = element.contains(document.activeElement) && document.activeElement;
    const caret = focused && caretIn(focused);
    const sample = sheet.rows.slice(0, SAMPLE).map((row) => row.text);
    const dir = directionOf(sample.join(""));
    if (element.dir !== dir) element.dir = dir;
    element.classList.toggle("vouched", sheet.draft.checked);
    const ids = new Set(sheet.rows.map((row) => row.id));
    for (const [id, item] of items) if (!ids.has(id) && items.delete(id)) item.remove();
    let redrawn = false;
    sheet.rows.forEach((row, index) => {
      if (!items.has(row.id)) items.set(row.id, h("li", {}, h("div", TEXTBOX)));
      const item = items.get(row.id);
      const text = item.firstChild;
      if (element.children[index] !== item) element.insertBefore(item, element.children[index] ?? null);
      if (item.index !== index) [item.index, text.ariaLabel] = [index, `Line ${index + 1}`];
      if (item.row === row || text === composing) return;
      item.row = row;
      item.classList.toggle(
        "apart",
        index > 0 && (row.gap.includes("\n\n") || row.region !== sheet.rows[index - 1].region),
      );
      item.classList.toggle("cell", !row.gap.includes("\n"));
      text.dir = row.direction ?? (row.text ? directionOf(row.text) : element.dir);
      put(text, spans(row));
      redrawn ||= text === focused;
    });
    if (focused && !focused.isConnected) focus(sheet.at.row);
    else if (caret && (redrawn || document.activeElement !== focused)) {
      focused.focus();
      setCaret(focused, ...caret);
    }
    mark({});
  }

  function single(name, ...chosen) {
    for (const old of element.querySelectorAll(`.${name}`)) old.classList.remove(name);
    for (const each of chosen) each?.classList.add(name);
  }

  function mark({ from }) {
    const { row, to = row } = sheet.at;
    const rows = row == null ? [] : [...element.children].slice(Math.min(row, to), Math.max(row, to) + 1);
    single("current", ...rows);
    single("chosen", wordAt(sheet.at));
    // One stop for the Tab key, however long the page.
    element.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    textAt(row ?? 0)?.setAttribute("tabindex", 0);
    if (from !== "text" && rows.length === 1) rows[0].scrollIntoView({ block: "nearest" });
  }

  function focus(row, offset = tokens(sheet.rows[row]?.text ?? "")[sheet.at.word]?.end ?? 0) {
    const text = textAt(row);
    text?.focus();
    if (text) setCaret(text, offset);
  }

  function followCaret() {
    const text = document.activeElement;
    const caret = element.contains(text) && caretIn(text);
    if (!caret) return;
    const [row, word] = [
      indexOf(text),
      tokens(text.textContent).findIndex(({ end }) => end >= caret[0] + (caret[1] > caret[0])),
    ];
    if (row !== sheet.at.row || word !== sheet.at.word) sheet.select({ row, word }, "text");
  }

  const typed = ({ target }) => sheet.type(indexOf(target), target.textContent.replace(/\n/g, " "));
  const handlers = {
    input: typed,
    compositionstart: ({ target }) => (composing = target),
    compositionend(event) {
      composing = null;
      typed(event);
      draw();
    },
    beforeinput(event) {
      const type = event.inputType;
      if (/^(history|format|insertParagraph|insertLineBreak|insertFromDrop|deleteByDrag)/.test(type))
        event.preventDefault();
      if (type === "historyUndo") sheet.undo();
      if (type === "historyRedo") sheet.redo();
    },
    paste(event) {
      event.preventDefault();
      document.execCommand(
        "insertText",
        false,
        event.clipboardData.getData("text/plain").replace(/\s*[\r\n]\s*/g, " "),
      );
    },
    keydown(event) {
      const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
      if (!step || event.isComposing || event.altKey || (event.key !== "Enter" && wrapsOn(step))) return;
      event.preventDefault();
      focus(indexOf(event.target) + step, event.key === "Enter" ? 0 : caretIn(event.target)?.[0]);
    },
    mousedown(event) {
      const row = indexOf(event.target);
      if (row < 0) return;
      const extends_ = event.shiftKey && sheet.at.row != null && row !== sheet.at.row;
      if (!extends_ && event.target.tagName !== "LI") return;
      event.preventDefault();
      document.activeElement.blur();
      getSelection().removeAllRanges();
      sheet.select(extends_ ? { row: sheet.at.row, to: row } : { row }, "text");
    },
    mouseover({ target }) {
      const row = indexOf(target);
      sheet.emit("hover", row < 0 ? {} : { row, word: [...textAt(row).children].indexOf(target) });
    },
    mouseleave: () => sheet.emit("hover"),
  };
  for (const [type, handler] of Object.entries(handlers)) element.addEventListener(type, handler);
  document.addEventListener("selectionchange", followCaret, { signal });
  sheet.on("change adopt", draw);
  sheet.on("select", mark);
  sheet.on("hover", (at) => single("hovered", element.children[at.row], wordAt(at)));
  draw();

  return {
    element,
    focus,
    highlight: (places) => single("found", ...places.map(wordAt)),
    selection: () => (textAt(sheet.at.row) ? caretIn(textAt(sheet.at.row)) : null),
  };
}

function spans({ text, words }) {
  let end = 0;
  const parts = tokens(text).map((token, at) => {
    const { doubt, source } = words[at] ?? {};
    const space = text.slice(end, token.start);
    end = token.end;
    return [
      space,
      h(
        "span",
        { class: doubt ? `doubt ${doubt.kind}` : source === "person" && "settled", title: doubt?.note },
        token.text,
      ),
    ];
  });
  return [parts, text.slice(end)];
}

// Whether a long line is wrapped, and has more of itself above or below the caret.
function wrapsOn(step) {
  const [caret] = getSelection().getRangeAt(0).getClientRects();
  const line = document.activeElement.getBoundingClientRect();
  return caret && (step < 0 ? caret.top - line.top : line.bottom - caret.bottom) > caret.height;
}
