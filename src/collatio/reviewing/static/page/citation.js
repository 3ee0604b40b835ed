// Copying the selected words, or the chosen lines, with their source.

import { get } from "../api.js";
import { dialog, h, toast } from "../dom.js";

export async function copyCitation(sheet, saver, selection) {
  const { row, to = row } = sheet.at;
  if (row == null)
    return toast("First click a line, or select some words. Shift and a click takes several lines.");
  const [first, last, starts] = [Math.min(row, to), Math.max(row, to), sheet.starts()];
  const offset = (index, units) =>
    starts[index] + [...sheet.rows[index].text.slice(0, units).trimStart().normalize()].length;
  const [from, until] =
    selection && selection[0] < selection[1] ? selection : [0, sheet.rows[last].text.trimEnd().length];
  try {
    await saver.flush();
    const citation = await get("citation", {
      name: sheet.page.name,
      start: offset(first, from),
      end: offset(last, until),
    });
    // Safari lets a page write to the clipboard only in the instant of a click.
    await navigator.clipboard.writeText(citation).then(
      () => toast("Copied: ", h("bdi", { class: "script", dir: "ltr" }, citation)),
      () => dialog("Citation", h("blockquote", { class: "script whole" }, citation)),
    );
  } catch (error) {
    toast(error.message);
  }
}
