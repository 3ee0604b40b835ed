// The texts that are made from the transcription. A click on a passage shows it on the scan.

import { get } from "../api.js";
import { empty, h, icon } from "../dom.js";
import { wordsWithin } from "./words.js";

const notice = (text) => h("ul", { class: "notices" }, h("li", {}, icon("flag"), text));

function linked(sheet, start, end) {
  return () => {
    const words = wordsWithin(sheet, start, end);
    if (words.length) sheet.select({ row: words[0].row, to: words.at(-1).row });
  };
}

export async function expanded(sheet) {
  const { text, layer } = await get("expansion", { name: sheet.page.name });
  if (!layer.spans.length)
    return empty("Nothing to expand", h("p", {}, "No Latin abbreviation was found on this page."));
  const letters = [...text];
  const lines = [{ start: 0, parts: [] }];
  let done = 0;
  const copy = (end) => {
    for (; done < end; done++) {
      if (letters[done] === "\n") lines.push({ start: done + 1, parts: [] });
      else lines.at(-1).parts.push(letters[done]);
    }
  };
  for (const span of layer.spans) {
    copy(span.start);
    lines.at(-1).parts.push(expansion(span, letters.slice(span.start, span.end).join("")));
    const broken = letters.slice(span.start, span.end).indexOf("\n");
    done = span.end;
    if (broken < 0) continue;
    // A word that was broken goes whole on its first line, with its punctuation.
    while (/\p{P}/u.test(letters[done] ?? "")) copy(done + 1);
    lines.push({ start: span.start + broken + 1, parts: [] });
    if (letters[done] === " ") done++;
  }
  copy(letters.length);
  const item = ({ start, parts }, at) =>
    letters[start] !== "\n" &&
    h("li", { onclick: linked(sheet, start, lines[at + 1]?.start ?? letters.length) }, h("div", {}, parts));
  return [
    h(
      "p",
      { class: "about" },
      "Abbreviations resolved by rule. ",
      h("i", { class: "supplied" }, "Supplied letters"),
      " are in italics, and ",
      h("span", { class: "doubt unsure" }, "uncertain words"),
      " are underlined.",
    ),
    h("ol", { class: "lines script" }, lines.map(item)),
  ];
}

function expansion({ text, supplied, alternatives, note }, written) {
  const letters = [...text].map((letter, at) =>
    supplied.some(([start, end]) => start <= at && at < end) ? h("i", { class: "supplied" }, letter) : letter,
  );
  const title = [`Written ${written}`, alternatives.length && `or ${alternatives.join(", ")}`, note]
    .filter(Boolean)
    .join("; ");
  return h(
    "span",
    { title, class: (alternatives.length > 0 || note.includes("no known word")) && "doubt unsure" },
    letters,
  );
}

export async function translated(sheet) {
  const { text, layers } = await get("translations", { name: sheet.page.name });
  if (!Object.keys(layers).length) {
    return empty(
      "No translation yet",
      h("p", {}, "To make one, run this in a terminal, with your workspace for OUT:"),
      h("code", {}, "collatio translate OUT"),
    );
  }
  const { gloss, ...translations } = layers;
  const letters = [...text];
  const part = (about, layer, render) => [
    h("p", { class: "about" }, about),
    layer.stale && notice("The transcription has changed since this was made. Run collatio translate again."),
    !layer.spans.length && layer.flags.map((flag) => notice(flag.note || flag.kind)),
    // The spans of a stale layer point into a text that is gone.
    layer.stale || !layer.spans.length
      ? layer !== gloss && h("p", { class: "passage script", dir: "auto" }, layer.text)
      : render(sheet, letters, layer),
  ];
  return [
    Object.values(translations).map((layer) =>
      part(`Machine translation by ${layer.engine}, not checked by a person.`, layer, passages),
    ),
    gloss && part("A word-by-word gloss from the dictionary. It is no translation.", gloss, interlinear),
  ];
}

function passages(sheet, letters, { spans, flags }) {
  return spans.map(({ start, end, text, note }) => {
    const doubts = flags
      .filter((flag) => flag.start < end && start < flag.end)
      .map((flag) => flag.note || flag.kind);
    return h(
      "div",
      { class: "passage script", onclick: linked(sheet, start, end) },
      h("p", { class: "source", dir: "auto" }, letters.slice(start, end).join("")),
      h("p", { dir: "auto" }, text),
      [...new Set([note, ...doubts])].filter(Boolean).map(notice),
    );
  });
}

function interlinear(sheet, letters, { spans }) {
  const lines = [];
  spans.forEach(({ start, end, text, alternatives }, at) => {
    if (!at || letters.slice(spans[at - 1].start, start).includes("\n")) lines.push([]);
    const [, lemma, meaning] = text.match(/^(\S+) \(.*?\): (.*)/) ?? [text, "", text];
    const about = { title: [text, ...alternatives].join("\n"), onclick: linked(sheet, start, end) };
    lines
      .at(-1)
      .push(
        h(
          "div",
          about,
          h("p", { class: "script" }, letters.slice(start, end).join("")),
          h("i", {}, lemma),
          h("p", {}, meaning.replaceAll("/", ", ")),
        ),
      );
  });
  return lines.map((words) => h("div", { class: "interlinear" }, words));
}
