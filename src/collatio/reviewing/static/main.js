// Shows the view that the address names.

import { link } from "./api.js";
import { collectionView } from "./collection.js";
import { empty, h, put } from "./dom.js";
import { masthead, showKeys } from "./masthead.js";
import { resume } from "./page/saving.js";
import { pageView } from "./page/view.js";
import { searchView } from "./search.js";

const VIEWS = { "": collectionView, search: searchView, page: pageView };
let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, name = "", query] = location.hash.match(/^#\/(\w*)\??(.*)/) ?? [];
  const show = (title, ...content) => {
    if (signal.aborted) return;
    document.title = `${title} · Collatio`;
    put(document.getElementById("app"), content);
    scrollTo(0, 0);
  };
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  try {
    await (VIEWS[name] ?? collectionView)(Object.fromEntries(new URLSearchParams(query)), show, signal);
  } catch (error) {
    const home = h("a", { href: link("") }, "Back to the collection");
    show(
      "Not shown",
      masthead(),
      h("main", {}, empty("This cannot be shown", h("p", { role: "alert" }, error.message), home)),
    );
  }
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  if (event.target.closest("input, select, dialog, [contenteditable]")) return;
  if (event.key === "?") showKeys();
  else if (event.key === "/") document.querySelector("[role=search] input")?.focus();
  else return;
  event.preventDefault();
});
// The token has become a cookie, and must not be copied with a link to a page.
history.replaceState(null, "", location.pathname + location.hash);
await resume();
route();
