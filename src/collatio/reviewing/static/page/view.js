// One page: its scan beside its text, and the keys that work on both.

import { get, link } from "../api.js";
import { lastCollection } from "../collection.js";
import { h, icon, keepFocus, put, toast, tool } from "../dom.js";
import { masthead } from "../masthead.js";
import { badge, estimate, folio } from "../status.js";
import { copyCitation } from "./citation.js";
import { showHistory, showReadAgain } from "./history.js";
import { listen } from "./keys.js";
import { Saver, tryToFlush } from "./saving.js";
import { scanPane } from "./scan.js";
import { Sheet } from "./sheet.js";
import { tabs } from "./tabs.js";
import { transcription } from "./transcription.js";
import { wordsWithin } from "./words.js";

export async function pageView({ name, at }, show, signal) {
  await tryToFlush();
  const sheet = new Sheet(await get("page", { name }));
  const saver = new Saver(sheet);
  const scan = scanPane(sheet, () => dispatchEvent(new HashChangeEvent("hashchange")));
  const text = transcription(sheet, scan, signal);
  const panels = tabs(sheet, saver, text.element);
  const turns = [
    ["left", "Previous page", "["],
    ["right", "Next page", "]"],
  ].map(([sign, label, key]) =>
    h("a", { class: "button tool", "aria-label": label, title: `${label} (${key})` }, icon(sign)),
  );
  const cite = () => copyCitation(sheet, saver, text.editor.selection());
  show(
    folio(sheet.page),
    masthead("", sheet.page),
    h(
      "main",
      { class: "page" },
      pageBar(sheet, saver, turns, cite),
      scan.element,
      h("section", { class: "texts", "aria-label": "Text" }, notices(sheet), panels.element),
    ),
  );
  if (signal.aborted) return;

  listen({ sheet, scan, text, panels, turns, cite }, signal);
  addEventListener("focus", () => saver.refresh().catch(() => {}), { signal });
  // Apart from the page itself, as the first answer waits for the collection to be indexed.
  get("neighbours", { name }).then(
    (names) => names.forEach((name, side) => name && (turns[side].href = link("page", { name }))),
    () => {},
  );
  const found = (at?.split(",") ?? []).flatMap((span) => wordsWithin(sheet, ...span.split("-").map(Number)));
  text.editor.highlight(found);
  if (found.length) sheet.select(found[0]);
}

function pageBar(sheet, saver, turns, cite) {
  const [heading, standing] = [h("div", { class: "heading" }), h("div", { class: "standing" })];
  const saved = h("span", { class: "saved", role: "status" });
  const check = h("button", { class: "primary", onclick: reporting(toggle) });

  async function toggle() {
    sheet.change({ checked: !sheet.draft.checked });
    await saver.flush();
    if (!sheet.draft.checked) return;
    const [next] = (await get("pages", { show: "unchecked" })).rows.filter((row) => row.status !== "waiting");
    toast(
      next
        ? ["Checked. ", h("a", { href: link("page", { name: next.name }) }, "Go to the next page to check")]
        : "Checked. That was the last one.",
    );
  }

  function draw() {
    const { page, draft } = sheet;
    const source = [...new Set([page.document?.title, page.document?.shelfmark])].filter(Boolean).join(" · ");
    put(heading, h("h1", { title: page.name }, h("bdi", {}, folio(page))), h("p", {}, h("bdi", {}, source)));
    put(standing, badge(page), estimate(page));
    put(check, icon("tick"), draft.checked ? "Checked" : "Mark as checked");
    check.ariaPressed = String(draft.checked);
  }

  sheet.on("facts adopt change", draw);
  sheet.on("saving", ({ state, cause }) => {
    put(saved, { saving: "Saving…", saved: "Saved", failed: "Not saved" }[state]).dataset.state = state;
    if (cause) toast(`Not saved yet, so keep this tab open. ${cause}`);
  });
  draw();
  return h(
    "header",
    { class: "bar" },
    h(
      "a",
      {
        class: "button tool",
        href: lastCollection(),
        "aria-label": "Back to the collection",
        title: "Back to the collection",
      },
      icon("back"),
    ),
    heading,
    h("nav", { "aria-label": "Pages" }, turns),
    standing,
    saved,
    tool(
      "clock",
      "History",
      reporting(() => showHistory(sheet, saver)),
    ),
    tool(
      "again",
      "Read again",
      reporting(() => showReadAgain(sheet, saver)),
    ),
    h(
      "button",
      {
        class: "cite",
        "aria-label": "Copy citation",
        title: "Copy citation (C)",
        onmousedown: keepFocus,
        onclick: cite,
      },
      icon("quote"),
      h("span", {}, "Copy citation"),
    ),
    check,
  );
}

function notices(sheet) {
  const element = h("ul", { class: "notices" });
  const draw = () =>
    put(
      element,
      sheet.page.notices.map((notice) => h("li", {}, icon("flag"), notice)),
    );
  sheet.on("facts adopt", draw);
  return draw();
}

const reporting = (action) => () => action().catch((error) => toast(error.message));
