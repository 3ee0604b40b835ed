// The page view's keys. Those without Ctrl or Alt work only outside a line, where they would type.

export function listen({ sheet, scan, text, panels, turns, cite }, signal) {
  const { card, editor } = text;
  const doubt = (step) => () => {
    panels.choose(0);
    card.go(step);
  };
  const move = (step, extending) => () => {
    const { row, to = row ?? -1 } = sheet.at;
    if (sheet.rows[to + step])
      sheet.select(extending && row != null ? { row, to: to + step } : { row: to + step });
  };
  const plain = {
    n: doubt(1),
    p: doubt(-1),
    e: card.type,
    t: () => editor.focus(sheet.at.row ?? 0),
    c: cite,
    "+": scan.zoom.in,
    "=": scan.zoom.in,
    "-": scan.zoom.out,
    0: scan.zoom.whole,
    "[": () => turns[0].click(),
    "]": () => turns[1].click(),
  };

  function action(event) {
    const { target, shiftKey } = event;
    const key = latin(event);
    if (key === "f8") return doubt(shiftKey ? -1 : 1);
    if (key === "escape")
      return () => (scan.stopDrawing(), card.element.focus(), getSelection().removeAllRanges());
    if (target.closest("input, select")) return null;
    // AltGr comes as Ctrl and Alt together, and types a letter.
    if ((event.ctrlKey || event.metaKey) && !event.altKey)
      return { z: shiftKey ? sheet.redo : sheet.undo, y: sheet.redo }[key];
    const step = { arrowup: -1, arrowdown: 1 }[key];
    if (event.altKey) return step && (() => sheet.moveRow(step));
    if (target.isContentEditable) return null;
    const atRest = target === card.element || target === document.body;
    if (step) return atRest && move(step, shiftKey);
    if (key === "enter") return target === card.element && (() => card.choose(1));
    return /^[1-9]$/.test(key) ? () => card.element.offsetParent && card.choose(Number(key)) : plain[key];
  }

  const onkeydown = (event) => {
    const act =
      !event.defaultPrevented && !event.isComposing && !event.target.closest("dialog") && action(event);
    if (!act) return;
    event.preventDefault();
    act();
  };
  addEventListener("keydown", onkeydown, { signal });
}

// On an Arabic or Greek keyboard, the key in the same place.
const latin = ({ key = "", code }) =>
  (/^[ -~]+$/.test(key) && key !== "Dead" ? key : code.replace(/^(Key|Digit)/, "")).toLowerCase();
