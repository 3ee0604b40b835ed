// Earlier states of the page and each engine's reading, to compare with the present text and go back to.

import { get, post } from "../api.js";
import { dialog, field, form, h, put, toast } from "../dom.js";

const KINDS = {
  edited: "Edited",
  checked: "Marked as checked",
  restored: "Restored",
  merged: "Merged with another edit",
  found: "Edited outside the app",
};

export async function showHistory(sheet, saver) {
  await saver.flush();
  const { name } = sheet.page;
  const versions = await get("versions", { name });
  const preview = h("div", { class: "preview" });
  let chosen;

  async function choose(id) {
    chosen = id;
    put(preview);
    const version = await get("version", { name, which: id }).catch((error) => toast(error.message));
    if (!version || chosen !== id) return; // a slow answer must not pass for the version chosen since
    const { draft, difference } = version;
    const restore = async () => {
      saver.kind = "restored";
      sheet.restore(draft);
      await saver.flush();
      box.close();
    };
    const same = difference.every(([tag]) => tag === "span");
    put(
      preview,
      h(
        "p",
        {},
        same
          ? "The same words as now."
          : [
              "Restoring it takes out ",
              h("del", {}, "these words"),
              " and puts in ",
              h("ins", {}, "these"),
              ".",
            ],
      ),
      h(
        "div",
        { class: "difference script", dir: "auto", tabindex: 0 },
        difference.map(([tag, text]) => h(tag, {}, text)),
      ),
      form("Restore this version", [], restore),
    );
  }

  const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const entry = ({ id, kind, time, engine }, at) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "version", checked: at === 0, onchange: () => choose(id) }),
      h("span", {}, engine ? `Read by ${engine}` : KINDS[kind], time && h("small", {}, when(time))),
    );
  const box = dialog(
    "History",
    versions.length
      ? h(
          "div",
          { class: "history" },
          h("div", { role: "radiogroup", "aria-label": "Versions" }, versions.map(entry)),
          preview,
        )
      : h("p", {}, "This page has no text yet."),
  );
  if (versions.length) await choose(versions[0].id);
}

export async function showReadAgain(sheet, saver) {
  const { name } = sheet.page;
  const engines = await get("engines", { name });
  const input = h("input", {
    name: "engine",
    required: true,
    autofocus: true,
    spellcheck: "false",
    autocapitalize: "off",
    placeholder: "such as ollama:MODEL",
  });
  const offers = h(
    "p",
    { class: "offers" },
    engines.map((engine) => h("button", { type: "button", onclick: () => (input.value = engine) }, engine)),
  );
  const read = async (values) => {
    await saver.flush();
    await post("read", { name }, values);
    await saver.refresh(true);
    box.close();
    if (sheet.page.corrected)
      toast("Your text is kept. The new reading is offered for each word, and whole in History.");
  };
  const hint = "Any engine that transcribe takes. A hosted model is sent this page, and may charge for it.";
  const language = field(
    "Language, if the engine needs it",
    h("input", { name: "lang", placeholder: "such as lat or ara", autocapitalize: "off" }),
  );
  const box = dialog(
    "Read this page again",
    form("Read", [field("Engine", input, hint), offers, language], read),
  );
}
