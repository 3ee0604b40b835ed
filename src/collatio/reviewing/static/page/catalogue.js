// What citations and exports say of the page and its document, and the catalogue record with its evidence.

import { get, link, post } from "../api.js";
import { field, form, h, toast } from "../dom.js";

const FIELDS = [
  "title",
  "author",
  "scribe",
  "place",
  "date",
  "year",
  "hijri_year",
  "language",
  "script",
  "style",
  "subject",
];
const NAMES = { year: "Year (CE)", hijri_year: "Year (AH)" };
const capital = (word) => word[0].toUpperCase() + word.slice(1);

export async function catalogue(sheet, saver) {
  const { name, label, document: about } = sheet.page;
  const record = await get("catalogue", { name });
  const input = (key, value) => h("input", { name: key, value: value ?? "", dir: "auto" });
  const save = async (values) => {
    await post("description", { name }, values);
    await saver.refresh();
    toast("Saved. Citations and exports now use it.");
  };
  const fields = [
    field("Folio or page", input("label", label), "Of this page, such as 12v"),
    field("Shelfmark", input("shelfmark", about?.shelfmark), "This and the rest apply to the whole document"),
    field("Title", input("title", about?.title)),
    field("Rights", input("rights", about?.rights)),
  ];
  return h(
    "div",
    { class: "catalogue" },
    h("h2", {}, "For citations"),
    form("Save", h("div", { class: "pairs" }, fields), save),
    h("h2", {}, "Catalogue record"),
    record
      ? entries(record)
      : h("p", {}, "None yet. ", h("code", {}, "collatio catalogue OUT"), " makes one from the text."),
  );
}

function entries(record) {
  const quote = (evidence) =>
    evidence &&
    h(
      "a",
      {
        class: "evidence",
        href: link("page", { name: evidence.page, at: `${evidence.start}-${evidence.end}` }),
      },
      h("q", { class: "script", dir: "auto" }, evidence.words),
      ` ${evidence.page}, line ${evidence.line}`,
    );
  const entry = (key, value, ...more) => [
    h("dt", {}, NAMES[key] ?? capital(key)),
    h("dd", {}, h("bdi", {}, String(value)), more),
  ];
  const known = FIELDS.filter((key) => record[key] != null);
  return [
    record.stale && h("p", {}, "The text has changed since this record was made."),
    known.length
      ? h(
          "dl",
          {},
          known.map((key) => entry(key, named(key, record[key]), quote(record.evidence[key]))),
        )
      : h("p", {}, "The text supports no entry."),
    record.held.length > 0 && [
      h("h2", {}, "Unconfirmed"),
      h(
        "dl",
        {},
        record.held.map((claim) =>
          entry(claim.field, claim.value, h("small", {}, claim.doubt), quote(claim.evidence)),
        ),
      ),
    ],
  ];
}

function named(type, code) {
  try {
    return new Intl.DisplayNames("en", { type }).of(code);
  } catch {
    return code; // neither a language nor a script
  }
}
