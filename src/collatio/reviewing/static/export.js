// Downloading pages in another format, with their corrections.

import { get, send } from "./api.js";
import { dialog, field, form, h, put, toast } from "./dom.js";
import { flushAll } from "./page/saving.js";

export async function showExport(page) {
  const formats = await get("formats").catch((error) => toast(error.message));
  if (!formats) return;
  const options = (entries) => entries.filter(Boolean).map(([value, words]) => h("option", { value }, words));
  const by = h("select", { name: "by" });
  const offerUnits = () =>
    put(by, options(formats[format.value].by.map((unit) => [unit, `One for each ${unit}`])));
  const format = h(
    "select",
    { name: "format", autofocus: true, onchange: offerUnits },
    options(Object.entries(formats).map(([name, { about }]) => [name, `${about} (${name})`])),
  );
  offerUnits();
  const pages = h(
    "select",
    { name: "pages" },
    options([
      page && ["page", "This page"],
      page?.document && ["document", "This document"],
      ["all", "The whole collection"],
      ["checked", "The checked pages"],
    ]),
  );

  async function download(values) {
    await flushAll();
    const response = await send("export", { name: page?.name }, values);
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: decodeURIComponent(response.headers.get("Collatio-File")) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    box.close();
    toast(decodeURIComponent(response.headers.get("Collatio-Note")));
  }

  const box = dialog(
    "Export",
    form("Download", [field("Format", format), field("Pages", pages), field("Files", by)], download),
  );
}
