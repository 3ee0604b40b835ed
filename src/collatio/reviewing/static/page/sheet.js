// The page being edited. Rows are never changed in place, so that undo is a stack of earlier drafts.

import { retyped, settled, tokens } from "./words.js";

const BURST = 1500; // milliseconds within which keystrokes in one line undo together
let lastId = 0;

// What is left of the gaps around a deleted row: a cell keeps its row and column, and a paragraph its start.
function joinedGap(before, after) {
  if (!after.includes("\n")) return before + after.replaceAll(" ", "");
  return before.includes("\n\n") ? after.replace(/\n+/, "\n\n") : after;
}

export class Sheet extends EventTarget {
  at = {}; // the chosen row and word, and `to`, the last of several rows
  #past = [];
  #future = [];
  #burst = {};

  constructor(page) {
    super();
    this.adopt(page);
  }

  get rows() {
    return this.draft.rows;
  }

  get word() {
    return this.rows[this.at.row]?.words[this.at.word];
  }

  on(types, listener) {
    for (const type of types.split(" ")) this.addEventListener(type, ({ detail }) => listener(detail ?? {}));
  }

  emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  // Take the server's state. Undo must not reach back past someone else's edit.
  adopt(page) {
    const key = (row) => String(row.polygon) || row.text;
    const ids = new Map(this.draft?.rows.map((row) => [key(row), row.id]));
    const known = (row) => {
      const id = ids.get(key(row)) ?? ++lastId;
      ids.delete(key(row));
      return { ...row, id };
    };
    const chosen = this.draft?.rows[this.at.row]?.id;
    this.page = page;
    this.draft = { ...page.draft, rows: page.draft.rows.map(known) };
    [this.#past, this.#future] = [[], []];
    const row = this.rows.findIndex(({ id }) => id === chosen);
    this.at = row < 0 ? {} : { row, word: this.at.word };
    this.emit("adopt");
  }

  select(at, from) {
    this.at = at;
    this.emit("select", { from });
  }

  change(changes, at = this.at, burst = null) {
    if (!burst || burst !== this.#burst.name || Date.now() > this.#burst.until)
      this.#past.push([this.draft, this.at]);
    this.#burst = { name: burst, until: Date.now() + BURST };
    this.#future = [];
    this.#become({ ...this.draft, ...changes }, at);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  undo = () => this.#step(this.#past, this.#future);
  redo = () => this.#step(this.#future, this.#past);

  #step(from, to) {
    if (!from.length) return;
    to.push([this.draft, this.at]);
    this.#burst = {};
    this.#become(...from.pop());
  }

  #become(draft, at) {
    [this.draft, this.at] = [draft, at];
    this.emit("change");
  }

  restore(draft) {
    this.change({ ...draft, rows: draft.rows.map((row) => ({ ...row, id: ++lastId })) }, {});
  }

  type(index, text) {
    const row = this.rows[index];
    if (text !== row.text) this.change({ rows: this.rows.with(index, retyped(row, text)) }, this.at, row.id);
  }

  // Put `text` for the chosen word, which is then in doubt no longer.
  accept(text) {
    const { row, word } = this.at;
    const { start, end } = tokens(this.rows[row].text)[word];
    const old = this.rows[row];
    const spaced = text
      ? old.text.slice(0, start) + text + old.text.slice(end)
      : (old.text.slice(0, start) + old.text.slice(end).trimStart()).trimEnd();
    const changed =
      spaced === old.text
        ? { ...old, words: old.words.with(word, settled(this.word)) }
        : retyped(old, spaced, word);
    this.change({ rows: this.rows.with(row, changed) }, { row, word: word + tokens(text).length - 1 });
  }

  addRow() {
    const index = (this.at.row ?? this.rows.length - 1) + 1;
    const { region, direction } = this.rows[index - 1] ?? {};
    const row = { id: ++lastId, text: "", gap: "\n", polygon: [], words: [], region, direction };
    this.change({ rows: this.rows.toSpliced(index, 0, row) }, { row: index });
  }

  outline(index, [left, top, right, bottom]) {
    const polygon = [
      [left, top],
      [right, top],
      [right, bottom],
      [left, bottom],
    ];
    this.change({ rows: this.rows.with(index, { ...this.rows[index], polygon, baseline: [] }) });
  }

  deleteRow() {
    const { row, to = row } = this.at;
    if (row == null) return;
    const [first, rows] = [Math.min(row, to), [...this.rows]];
    const gone = rows.splice(first, Math.abs(to - row) + 1);
    const next = rows[first];
    if (next) rows[first] = { ...next, gap: [...gone, next].map(({ gap }) => gap).reduce(joinedGap) };
    this.change({ rows }, rows.length ? { row: Math.min(first, rows.length - 1) } : {});
  }

  // The gaps stay where they are, so that paragraphs and a table's columns keep their shape.
  moveRow(step) {
    const { row, word } = this.at;
    const [one, other] = [this.rows[row], this.rows[row + step]];
    if (!one || !other) return;
    const rows = this.rows
      .with(row, { ...other, gap: one.gap, cell: one.cell, region: one.cell ? one.region : other.region })
      .with(row + step, { ...one, gap: other.gap, cell: other.cell, region: other.region });
    this.change({ rows }, { row: row + step, word });
  }

  doubts() {
    if (this.draft.checked) return [];
    return this.rows.flatMap((line, row) =>
      line.words.flatMap(({ doubt }, word) => (doubt ? [{ row, word }] : [])),
    );
  }

  // Where each row starts in the page's text, in code points, as the server counts them.
  starts() {
    let end = 0;
    return this.rows.map(({ gap, text }) => {
      if (!text.trim()) return end;
      const start = end + (end ? gap : gap.replace(/^\n+/, "")).length;
      end = start + [...text.trim().normalize()].length;
      return start;
    });
  }
}
