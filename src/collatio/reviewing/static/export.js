// Downloading pages in another format, with their corrections.

import { get, send } from "./api.js";
import { counted, dialog, field, form, h, put, toast } from "./dom.js";
import { flushAll } from "./page/saving.js";

export async function showExport(page) {
  const formats = await get("formats").catch((error) => toast(error.message));
  if (!formats) return;
  const choice = (name, options) => h("select", { name }, options.filter(Boolean).map(([value, words]) => h("option", { value }, words)));
  const about = h("span");
  const format = choice("format", Object.keys(formats).map((name) => [name, name]));
  const describe = () => put(about, formats[format.value]);
  format.addEventListener("change", describe);
  describe();
  const pages = choice("pages", [page && ["page", "This page"], page?.document && ["document", "This document"], ["all", "The whole collection"], ["checked", "The checked pages"]]);
  const by = choice("by", [["page", "One for each page"], ["document", "One for each document"]]);

  async function download(values) {
    await flushAll();
    const response = await send("export", { name: page?.name }, values);
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: decodeURIComponent(response.headers.get("Collatio-File")) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    box.close();
    const [done, skipped] = ["Pages", "Skipped"].map((name) => Number(response.headers.get(`Collatio-${name}`)));
    toast(`Exported ${counted(done, "page")}.`, skipped > 0 && ` Left out ${skipped}; the download says why.`);
  }

  const box = dialog("Export", form("Download", [field("Format", format, about), field("Pages", pages), field("Files", by)], download));
}
