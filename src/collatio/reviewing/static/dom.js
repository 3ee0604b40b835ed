// Building elements. Strings always become text nodes, so no page's text can act as markup.

const ICONS = {
  back: "M19 12H5m6-6-6 6 6 6",
  left: "m14 6-6 6 6 6",
  right: "m10 6 6 6-6 6",
  up: "M12 19V5m-6 6 6-6 6 6",
  down: "M12 5v14m-6-6 6 6 6-6",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5m6 0h5v5m0 6v5h-5m-6 0H4v-5",
  undo: "M8 5 4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  redo: "m16 5 4 4-4 4m4-4H10a5 5 0 0 0 0 10h3",
  bin: "M5 7h14M9 7V4h6v3M7 7l1 13h8l1-13",
  tick: "m5 13 4 4L19 7",
  close: "m6 6 12 12M18 6 6 18",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0m12 5 4 4",
  clock: "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0m9-5v5l3 2",
  again: "M19 12a7 7 0 1 1-2-5l2 2m0-5v5h-5",
  quote: "M10 12H5V7h5v6q0 4-4 5m13-6h-5V7h5v6q0 4-4 5",
  save: "M12 4v11m-5-5 5 5 5-5M5 20h14",
  keys: "M3 7h18v11H3zm4 4h.1m3.3 0h.1m3.2 0h.1m3.2 0h.1M8 15h8",
  flag: "M6 21V4h12l-3 4 3 4H6",
  person: "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M5 21a7 6 0 0 1 14 0",
  pen: "m4 20 1-4L16 5l3 3L8 19z",
  image: "M4 5h16v14H4zm0 11 5-5 8 8m-3-3 2-2 4 4",
};

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const h = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

// A button that shows only its icon. It leaves the caret where it is.
export const tool = (name, label, onclick, key = "") =>
  h(
    "button",
    {
      type: "button",
      class: "tool",
      "aria-label": label,
      title: key ? `${label} (${key})` : label,
      onclick,
      onmousedown: keepFocus,
    },
    icon(name),
  );

export const keepFocus = (event) => event.preventDefault();

export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));

export const empty = (title, ...more) => h("div", { class: "empty" }, h("h2", {}, title), more);

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

let fading;
export function toast(...message) {
  const element = put(document.getElementById("toast"), h("div", {}, message));
  clearTimeout(fading);
  fading = setTimeout(() => put(element), 7000);
}

export function dialog(title, ...content) {
  const element = h(
    "dialog",
    { "aria-label": title, onclose: () => element.remove() },
    h(
      "header",
      {},
      h("h2", {}, title),
      tool("close", "Close", () => element.close()),
    ),
    content,
  );
  document.body.append(element);
  element.showModal();
  return element;
}

// A form that shows that it is busy, and then why it failed if it did.
export function form(label, fields, submit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const button = h("button", { class: "primary" }, label);
  const element = h("form", {}, fields, problem, button);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.ariaBusy === "true") return;
    put(problem);
    button.ariaBusy = "true";
    await submit(Object.fromEntries(new FormData(element))).catch((error) => put(problem, error.message));
    button.ariaBusy = "false";
  });
  return element;
}
