// Autosave. An edit is sent with the state that it began from, so that the server can merge it with another's.

import { get, post } from "../api.js";
import { dialog, h, toast } from "../dom.js";

const [PAUSE, RETRY] = [400, 3000]; // milliseconds
const TAB = crypto.randomUUID();
const STASH = "collatio-unsaved";
const unsaved = new Set();

export class Saver {
  #timer;
  #sending = Promise.resolve();

  constructor(sheet) {
    this.sheet = sheet;
    const rebase = () => ([this.base, this.revision] = [sheet.draft, sheet.page.revision]);
    rebase();
    sheet.on("adopt", rebase);
    sheet.on("change", () => {
      unsaved.add(this);
      sheet.emit("saving", { state: "saving" });
      this.#later(PAUSE);
    });
  }

  get edit() {
    const { page, draft } = this.sheet;
    return [
      { name: page.name, workspace: page.workspace },
      { revision: this.revision, base: this.base, draft, tab: TAB, kind: this.kind },
    ];
  }

  // Rejects if the edit could not be saved. It is then tried again.
  flush() {
    return (this.#sending = this.#sending.catch(() => {}).then(() => this.#send()));
  }

  // Show what another tab or a run has written meanwhile.
  async refresh(always = false) {
    await this.flush();
    const { draft } = this.sheet;
    const page = await get("page", { name: this.sheet.page.name });
    if (draft !== this.sheet.draft) return;
    if (always || page.revision !== this.revision) return this.sheet.adopt(page);
    this.sheet.page = page;
    this.sheet.emit("facts");
  }

  #later(wait) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush().catch(() => {}), wait);
  }

  async #send() {
    const { sheet } = this;
    while (unsaved.has(this)) {
      const sent = sheet.draft;
      const answer = await post("page", ...this.edit).catch((error) => {
        sheet.emit("saving", { state: "failed", cause: error.message });
        this.#later(RETRY);
        throw error;
      });
      // If typing has gone on, the merged text cannot be shown yet, and the next save is merged again.
      [this.base, this.revision, this.kind] = [sent, answer.merged ? "" : answer.page.revision, undefined];
      if (answer.displaced.length) tellOfClash(answer.displaced);
      if (sheet.draft !== sent) continue;
      unsaved.delete(this);
      if (answer.merged) {
        sheet.adopt(answer.page);
        toast("This page was also edited elsewhere. Both edits are kept.");
      }
      sheet.page = answer.page;
      sheet.emit("facts");
      sheet.emit("saving", { state: "saved" });
    }
  }
}

function tellOfClash(lines) {
  const advice =
    "The same words were changed elsewhere at the same time. Yours stand. The other wording is kept in History:";
  dialog(
    "Two edits met",
    h("p", {}, advice),
    lines.map((line) => h("blockquote", { class: "script", dir: "auto" }, line)),
  );
}

export const flushAll = () => Promise.all([...unsaved].map((saver) => saver.flush()));

// For going on to another view. An edit that fails keeps being tried, and says so.
export const tryToFlush = () => flushAll().catch(() => {});

// Send what a reload cut short.
export async function resume() {
  const left = [];
  for (const edit of JSON.parse(sessionStorage.getItem(STASH) ?? "[]")) {
    await post("page", ...edit).catch((error) => {
      left.push(edit);
      toast(`An edit to ${edit[0].name} is not saved yet: ${error.message}`);
    });
  }
  const stash = (more) => sessionStorage.setItem(STASH, JSON.stringify([...left, ...more]));
  stash([]);
  addEventListener("pagehide", () => stash([...unsaved].map((saver) => saver.edit)));
  addEventListener("pageshow", () => stash([]));
}

addEventListener("blur", tryToFlush);
addEventListener("beforeunload", (event) => {
  if (!unsaved.size) return;
  tryToFlush();
  event.preventDefault();
});
