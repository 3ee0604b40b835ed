// The chosen word close up: its crop, each engine's reading of it, and a place to type it.

import { counted, h, keepFocus, put, toast } from "../dom.js";
import { bounds } from "./words.js";

const CROP = [720, 200]; // pixels of the canvas

export function doubtCard(sheet, scan) {
  const element = h("section", { class: "card", tabindex: -1, "aria-label": "The chosen word" });
  let choices = [];
  let cropped = {}; // kept while the word is typed

  function go(step) {
    const doubts = sheet.doubts();
    const { row = -1, word = -1 } = sheet.at;
    const ahead = (doubt) => step * (doubt.row - row || doubt.word - word) > 0;
    const next = step > 0 ? (doubts.find(ahead) ?? doubts[0]) : (doubts.findLast(ahead) ?? doubts.at(-1));
    element.focus({ preventScroll: true });
    getSelection().removeAllRanges();
    sheet.select(next ?? {});
    if (!next) toast("No doubts are left on this page.");
  }

  function accept(text) {
    if (!sheet.word || text == null) return;
    sheet.accept(text.trim());
    go(1);
  }

  function draw() {
    const { word } = sheet;
    const hadFocus = element.contains(document.activeElement);
    choices = word ? readings(word) : [];
    put(element, word ? closeUp(word) : overview());
    if (hadFocus) element.focus({ preventScroll: true });
  }

  function overview() {
    const { length } = sheet.doubts();
    const sample = (kind, words) => h("span", { class: `doubt ${kind}` }, words);
    if (!length) {
      const advice = sheet.draft.checked
        ? "It counts as ground truth for scoring and training."
        : "Read it through against the scan, then mark it as checked.";
      return h(
        "div",
        { class: "overview" },
        h("strong", {}, sheet.draft.checked ? "This page is checked" : "No words are in doubt"),
        h("p", {}, advice),
      );
    }
    return h(
      "div",
      { class: "overview" },
      h("strong", {}, `${counted(length, "word")} in doubt`),
      h(
        "p",
        {},
        "Press ",
        h("kbd", {}, "N"),
        " to go through them, or click any word in the text or on the scan.",
      ),
      h(
        "p",
        { class: "legend" },
        sample("unsure", "uncertain"),
        sample("unsupported", "not borne out by the ink"),
        sample("gap", "text may be missing"),
      ),
    );
  }

  function closeUp(word) {
    const dir = sheet.rows[sheet.at.row].direction ?? "auto";
    const choice = ([text, engines], at) =>
      h(
        "button",
        { class: "choice", onmousedown: keepFocus, onclick: () => accept(text) },
        h("kbd", {}, String(at + 1)),
        text ? h("bdi", { class: "script" }, text) : h("em", {}, "nothing"),
        h(
          "small",
          { title: engines.join(", ") },
          engines.join(", ") || (word.source === "person" ? "yours" : ""),
        ),
      );
    const input = h("input", {
      class: "script",
      value: word.text,
      dir,
      "aria-label": "Your reading",
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
    });
    const onsubmit = (event) => {
      event.preventDefault();
      accept(input.value);
    };
    const note =
      (!sheet.draft.checked && word.doubt?.note) ||
      (word.source === "person" ? "Settled by hand" : "Not in doubt");
    return [
      h(
        "figure",
        {},
        crop(word),
        h("figcaption", { role: "status" }, h("b", {}, `Line ${sheet.at.row + 1}`), " ", note),
      ),
      h(
        "div",
        { class: "choices" },
        h("div", {}, choices.map(choice)),
        h("form", { onsubmit }, h("kbd", {}, "E"), input, h("button", {}, "Accept")),
      ),
    ];
  }

  function crop(word) {
    const [box, { image }] = [word.doubt?.box ?? word.box ?? bounds(sheet.rows[sheet.at.row].polygon), scan];
    if (!box || !image.complete || !image.naturalWidth)
      return h("p", { class: "unplaced" }, box ? "" : "This word has no place on the scan");
    if (cropped.of === `${box} ${image.src}`) return cropped.canvas;
    const [width, height] = [box[2] - box[0], box[3] - box[1]];
    const scale = Math.min(CROP[0] / (1.3 * width + 1), CROP[1] / (1.6 * height + 1));
    const canvas = h("canvas", {
      width: CROP[0],
      height: CROP[1],
      role: "img",
      "aria-label": "The word on the scan",
    });
    const pen = canvas.getContext("2d");
    pen.setTransform(
      scale,
      0,
      0,
      scale,
      CROP[0] / 2 - scale * (box[0] + width / 2),
      CROP[1] / 2 - scale * (box[1] + height / 2),
    );
    pen.imageSmoothingQuality = "high";
    pen.drawImage(image, 0, 0, ...scan.size());
    pen.resetTransform();
    // The neighbours fade, so that nothing is drawn over the word itself.
    const side = (CROP[0] - scale * width) / 2 - 10;
    pen.fillStyle = "#fdfcf966";
    pen.fillRect(0, 0, side, CROP[1]);
    pen.fillRect(CROP[0] - side, 0, side, CROP[1]);
    cropped = { of: `${box} ${image.src}`, canvas };
    return canvas;
  }

  function type() {
    element.querySelector("input")?.focus();
    element.querySelector("input")?.select();
  }

  sheet.on("select change adopt image", draw);
  draw();
  return { element, go, type, choose: (number) => accept(choices[number - 1]?.[0]) };
}

// Each different reading with the engines that gave it, the present one first.
function readings(word) {
  const engines = new Map([[word.text, []]]);
  for (const [engine, text] of Object.entries(word.readings ?? {}))
    engines.set(text, [...(engines.get(text) ?? []), engine]);
  return [...engines].slice(0, 9);
}
