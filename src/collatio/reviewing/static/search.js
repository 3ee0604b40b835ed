// The pages that hold a word or phrase, each with its context.

import { get, link } from "./api.js";
import { pager } from "./collection.js";
import { counted, empty, h, icon } from "./dom.js";
import { masthead } from "./masthead.js";
import { tryToFlush } from "./page/saving.js";
import { badge, folio } from "./status.js";

const SHOWN = 3; // matches of one page

export async function searchView({ q = "", exact, from }, show) {
  const offset = Math.max(0, parseInt(from) || 0);
  await tryToFlush();
  const answer = await get("search", { q, fuzzy: !exact, offset });
  const near = h("input", {
    type: "checkbox",
    checked: !exact,
    onchange: () => (location.hash = link("search", { q, exact: near.checked ? null : 1 })),
  });
  const caveats = [
    answer.unreadable_pages > 0 &&
      h(
        "li",
        {},
        icon("flag"),
        h(
          "span",
          {},
          h("a", { href: link("", { show: "unreadable" }) }, counted(answer.unreadable_pages, "page")),
          " could not be read well enough for a miss there to mean anything.",
        ),
      ),
    answer.waiting_pages > 0 &&
      h("li", {}, icon("flag"), `Not read yet: ${counted(answer.waiting_pages, "page")}.`),
  ];
  show(
    q,
    masthead(q),
    h(
      "main",
      { class: "collection results" },
      h(
        "header",
        {},
        h(
          "h1",
          {},
          answer.complete ? "" : "At least ",
          counted(answer.total, "page"),
          " with ",
          h("q", { dir: "auto" }, q.replace(/^"([^"]*)"$/, "$1")),
        ),
        h("label", {}, near, "Include words that may be misread"),
      ),
      h("ul", { class: "notices" }, caveats),
      answer.hits.length
        ? h("ol", { class: "hits" }, answer.hits.map(hit))
        : empty(
            "Nothing found",
            h(
              "p",
              {},
              'All the words must be on one page. Put "a phrase" in quotes, and end a prefix* with a star.',
            ),
          ),
      pager(offset, answer.step, answer.total, (from) => link("search", { q, exact, from })),
    ),
  );
}

function hit(found) {
  const { page: name, matches } = found;
  const to = (first) =>
    link("page", {
      name,
      at: [...new Set([first, ...matches])].map(({ start, end }) => `${start}-${end}`).join(),
    });
  const line = (match) =>
    h(
      "a",
      { class: "match", href: to(match) },
      h("small", {}, `Line ${match.line}`),
      h("span", { class: "script", dir: "auto" }, match.before, h("mark", {}, match.text), match.after),
    );
  return h(
    "li",
    {},
    h(
      "h2",
      {},
      h("a", { href: to(matches[0]) }, h("bdi", {}, folio({ ...found, name }))),
      h(
        "small",
        {},
        h("bdi", {}, found.shelfmark || found.title),
        found.count > SHOWN && ` · ${found.count} times`,
      ),
      found.checked && badge(found),
      !found.exact && h("span", { class: "badge plain" }, "Near match"),
    ),
    matches.slice(0, SHOWN).map(line),
  );
}
