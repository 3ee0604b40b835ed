// Keeping a line's words, with their boxes and doubts, in step with its text while it is typed.

export const tokens = (text) =>
  [...text.matchAll(/\S+/g)].map((found) => ({
    text: found[0],
    start: found.index,
    end: found.index + found[0].length,
  }));

export const settled = ({ text, box, readings }) => ({ text, box, readings, source: "person" });

export function isRightToLeft(text) {
  const count = (letters) => text.match(letters)?.length ?? 0;
  return 2 * count(/[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}]/gu) > count(/\p{L}/gu);
}

export function bounds(points) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return points.length ? [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)] : null;
}

export const around = (boxes) => bounds(boxes.flatMap((box) => (box ? [box.slice(0, 2), box.slice(2)] : [])));

// `from` is the first word that changed, where that is known.
export function retyped(row, text, from = Infinity) {
  const [old, now] = [row.words, tokens(text)];
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < Math.min(most, from) && old[head].text === now[head].text) head++;
  while (head + tail < most && old.at(-1 - tail).text === now.at(-1 - tail).text) tail++;
  // Words that were typed just before share their room with those that follow.
  while (old.length !== now.length && head && !old[head - 1].readings) head--;
  const [gone, come] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const room =
    around(gone.map(({ box }) => box)) ??
    between(row, old[head - 1], old[head + gone.length], isRightToLeft(text));
  const middle = come.map((token, at) => {
    if (gone.length === come.length)
      return gone[at].text === token.text ? gone[at] : settled({ ...gone[at], text: token.text });
    return settled({ text: token.text, box: room ? share(room, token, come, isRightToLeft(text)) : null });
  });
  return { ...row, text, words: [...old.slice(0, head), ...middle, ...old.slice(old.length - tail)] };
}

function between(row, before, after, backwards) {
  const line = bounds(row.polygon);
  if (!line) return null;
  const [left, right] = (backwards ? [after, before] : [before, after]).map((word) => word?.box);
  const [, top, , bottom] = left ?? right ?? line;
  return bounds([
    [left?.[2] ?? line[0], top],
    [right?.[0] ?? line[2], bottom],
  ]);
}

function share([left, top, right, bottom], token, all, backwards) {
  const xs = [token.start, token.end].map((offset) => {
    const part = (offset - all[0].start) / (all.at(-1).end - all[0].start);
    return Math.round(left + (right - left) * (backwards ? 1 - part : part));
  });
  return [Math.min(...xs), top, Math.max(...xs), bottom];
}

// The row and word of every word that overlaps a span of the page's text.
export function wordsWithin(sheet, start, end) {
  const starts = sheet.starts();
  return sheet.rows.flatMap(({ text }, row) => {
    const offset = (at) => starts[row] + [...text.slice(0, at)].length;
    return tokens(text).flatMap((token, word) =>
      offset(token.start) < end && offset(token.end) > start ? [{ row, word }] : [],
    );
  });
}
