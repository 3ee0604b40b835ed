// The tabs beside the scan. All but the first are made afresh when chosen, from the text as it then is.

import { empty, h, put } from "../dom.js";
import { catalogue } from "./catalogue.js";
import { expanded, translated } from "./layers.js";

export function tabs(sheet, saver, diplomatic) {
  const makers = { Diplomatic: null, Expanded: expanded, Translation: translated, Catalogue: catalogue };
  const other = h("div", { class: "layer", tabindex: 0 });
  const buttons = Object.keys(makers).map((name, at) =>
    h("button", { role: "tab", onclick: () => choose(at) }, name),
  );
  const panel = h("div", { role: "tabpanel" }, diplomatic, other);
  let chosen;

  async function choose(at) {
    const [name, make] = Object.entries(makers)[(chosen = at)];
    buttons.forEach(
      (button, index) =>
        ([button.ariaSelected, button.tabIndex] = [String(index === at), index === at ? 0 : -1]),
    );
    [diplomatic.hidden, other.hidden, panel.ariaLabel] = [at > 0, at === 0, name];
    put(other);
    if (!make) return;
    const content = await saver
      .flush()
      .then(() => make(sheet, saver))
      .catch((error) => empty("This cannot be shown", h("p", {}, error.message)));
    if (chosen === at) put(other, content);
  }

  function onkeydown({ key }) {
    const step = { ArrowLeft: buttons.length - 1, ArrowRight: 1 }[key];
    if (!step) return;
    choose((chosen + step) % buttons.length);
    buttons[chosen].focus();
  }

  choose(0);
  return {
    element: [h("div", { role: "tablist", "aria-label": "Layers", onkeydown }, buttons), panel],
    choose,
  };
}
