// Every page as a card, the worst first, a screenful at a time.

import { address, get, link } from "./api.js";
import { counted, empty, h, icon, number, put } from "./dom.js";
import { masthead } from "./masthead.js";
import { tryToFlush } from "./page/saving.js";
import { badge, estimate, folio, gauge } from "./status.js";

const FILTERS = {
  all: "All",
  unchecked: "To check",
  for_person: "Sent to you",
  flagged: "Flagged",
  unreadable: "Poorly read",
  failed: "Failed",
  waiting: "Not read yet",
  checked: "Checked",
};
const SORTS = [
  ["worst", "Worst first"],
  ["order", "In page order"],
];

let last = link("");
export const lastCollection = () => last;

export async function collectionView({ from, ...asked }, show, signal) {
  const offset = Math.max(0, parseInt(from) || 0);
  const { show: filter = "all", sort, document, named } = asked;
  const patience = empty(
    "Listing the pages",
    h("p", {}, "The first time, a large collection takes a few minutes."),
  );
  const slow = setTimeout(() => show("Collection", masthead(), h("main", {}, patience)), 700);
  const [found, documents] = await tryToFlush()
    .then(() =>
      Promise.all([get("pages", { show: filter, sort, document, named, offset }), get("documents")]),
    )
    .finally(() => clearTimeout(slow));
  const counts = {
    ...found.counts,
    all: found.counts.total,
    unchecked: found.counts.total - found.counts.checked,
  };
  const to = (values) => link("", { ...asked, ...values });
  last = to({ from });

  const chip = ([key, words]) =>
    (key === filter || counts[key] > 0) &&
    h(
      "a",
      { href: to({ show: key }), "aria-current": key === filter && "true" },
      words,
      h("span", {}, number(counts[key])),
    );
  const onchange = ({ target }) => (location.hash = to({ [target.name]: target.value }));
  const choice = (name, label, options) =>
    h(
      "select",
      { name, "aria-label": label, onchange },
      options.map(([value, words]) => h("option", { value, selected: value === asked[name] }, words)),
    );
  const volumes = documents.map(({ document, title, shelfmark }) => [document, shelfmark || title]);
  const cards = h("ul", { class: "cards" }, found.rows.map(card));
  show(
    found.title,
    masthead(),
    h(
      "main",
      { class: "collection" },
      h(
        "header",
        {},
        h("h1", {}, h("bdi", {}, found.title)),
        h(
          "p",
          {},
          gauge(counts.checked / (counts.all || 1)),
          `${number(counts.checked)} of ${counted(counts.all, "page")} checked`,
        ),
      ),
      h(
        "div",
        { class: "filters" },
        h("nav", { "aria-label": "Show" }, Object.entries(FILTERS).map(chip)),
        h("input", {
          name: "named",
          value: named,
          placeholder: "Name or folio",
          "aria-label": "Find a page by name or folio",
          onchange,
        }),
        volumes.length > 1 && choice("document", "Document", [["", "All documents"], ...volumes]),
        choice("sort", "Order", SORTS),
      ),
      found.rows.length ? cards : empty("No pages here"),
      pager(offset, found.step, found.total, (from) => to({ from })),
    ),
  );
  loadThumbnails([...cards.querySelectorAll("img")], signal);
}

function card(page) {
  const image = h("img", { alt: "", "data-src": address("thumbnail", { name: page.name }) });
  return h(
    "li",
    {},
    h(
      "a",
      { href: link("page", { name: page.name }), title: page.failure ?? page.name },
      h("span", { class: "thumbnail" }, image),
      h("strong", {}, h("bdi", {}, folio(page))),
      h("small", {}, h("bdi", {}, page.shelfmark || page.title)),
      h("span", { class: "state" }, badge(page), estimate(page)),
    ),
  );
}

// Two at a time, or large scans would take all of the browser's connections and hold up the page that is clicked.
function loadThumbnails(images, signal) {
  const next = () => {
    const image = !signal.aborted && images.shift();
    if (!image) return;
    image.onload = next;
    image.onerror = () => {
      put(image.parentElement, icon("image"), "No image");
      next();
    };
    image.src = image.dataset.src;
  };
  next();
  next();
}

export function pager(offset, step, total, to) {
  if (!offset && total <= step) return null;
  return h(
    "nav",
    { class: "pager", "aria-label": "More" },
    h("a", { class: "button", href: offset > 0 && to(Math.max(0, offset - step)) }, icon("left"), "Previous"),
    `${number(Math.min(offset + 1, total))}–${number(Math.min(offset + step, total))} of ${number(total)}`,
    h("a", { class: "button", href: offset + step < total && to(offset + step) }, "Next", icon("right")),
  );
}
