// Signs that keyboards lack. A click types one wherever the caret is.

import { h, keepFocus, put, toast } from "../dom.js";

// Each entry is the sign, a space, and its name.
const SIGNS = {
  Medieval: [
    "ꝑ per, par", "ꝓ pro", "ꝗ qui, quam", "ꝙ quod", "ꝯ con, com", "ꝰ -us", "ꝵ -rum", "ꝝ -rum, round",
    "ꝫ -et, -que", "ꝭ -is", "ꝟ ver, vir", "⁊ Tironian et", "ł l with stroke", "đ d with stroke",
    "ħ h with stroke", "ƀ b with stroke", "ẜ long s with stroke", "÷ est", "ſ long s", "ꝛ round r",
    "ę e caudata", "æ ae", "œ oe", "ß sharp s", "þ thorn", "ð eth", "ȝ yogh", "ƿ wynn", "¶ paragraph",
    "· middle point", "\u0303 stroke above", "\u0304 macron", "\u033e -er, -re", "\u1dd1 -ur",
    "\u0363 a above", "\u0364 e above", "\u0365 i above", "\u0366 o above", "\u0367 u above",
    "\u0368 c above", "\u036c r above", "\u036d t above",
  ],
  Arabic: [
    "ء hamza", "أ alif, hamza above", "إ alif, hamza below", "آ alif madda", "ٱ alif wasla",
    "ؤ waw with hamza", "ئ ya with hamza", "ى alif maqsura", "ة ta marbuta", "ٮ dotless ba", "ڡ dotless fa",
    "ٯ dotless qaf", "ں dotless nun", "ڢ Maghribi fa", "ڧ Maghribi qaf", "پ pe", "چ che", "ژ zhe", "گ gaf",
    "ک keheh", "ی Persian ya", "\u064e fatha", "\u064f damma", "\u0650 kasra", "\u0652 sukun",
    "\u0651 shadda", "\u064b fathatan", "\u064c dammatan", "\u064d kasratan", "\u0670 dagger alif",
    "، comma", "؛ semicolon", "؟ question mark", "۝ end of verse", "ﷺ salutation", "٠ 0", "١ 1", "٢ 2",
    "٣ 3", "٤ 4", "٥ 5", "٦ 6", "٧ 7", "٨ 8", "٩ 9",
  ],
  Editorial: [
    "[ lost, opens", "] lost, closes", "⟦ erased, opens", "⟧ erased, closes", "⟨ supplied, opens",
    "⟩ supplied, closes", "† crux", "… gap", "\u0323 uncertain letter", "— dash",
  ],
};

export function palette(first, page) {
  const keys = h("div", { class: "signs script" });
  const sets = h(
    "select",
    { "aria-label": "Set of signs", onchange: draw },
    Object.keys(SIGNS).map((name) => h("option", { selected: name === first }, name)),
  );
  let typing = null; // the line or box last typed in, with its caret, for those who come here by the Tab key

  function type(sign) {
    if (keys.contains(document.activeElement) || document.activeElement === sets) {
      typing?.field.focus();
      if (typing?.field.isContentEditable) getSelection().setBaseAndExtent(...typing.caret);
    }
    if (!document.execCommand("insertText", false, sign)) toast("First click where the sign should go.");
  }

  function draw() {
    const key = (entry) => {
      const [, sign, name] = entry.match(/^(.) (.*)/u);
      return h(
        "button",
        { title: name, "aria-label": name, onmousedown: keepFocus, onclick: () => type(sign) },
        /\p{M}/u.test(sign) ? `◌${sign}` : sign,
      );
    };
    keys.dir = sets.value === "Arabic" ? "rtl" : "ltr";
    put(keys, SIGNS[sets.value].map(key));
  }

  page.addEventListener("focusout", ({ target }) => {
    const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
    if (target.matches("[contenteditable], .card input"))
      typing = { field: target, caret: [anchorNode, anchorOffset, focusNode, focusOffset] };
  });
  draw();
  return h("section", { class: "palette", "aria-label": "Signs", hidden: true }, sets, keys);
}
