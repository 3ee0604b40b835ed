// How far a page has come, in words and signs as well as colours.

import { h, icon } from "./dom.js";

export function badge(page) {
  const [kind, sign, words] = page.checked
    ? ["checked", "tick", "Checked"]
    : page.status === "failed"
      ? ["failed", "close", "Failed"]
      : page.for_person
        ? ["flagged", "person", "Sent to you"]
        : page.corrected
          ? ["edited", "pen", "Edited"]
          : page.status === "flagged"
            ? ["flagged", "flag", "Flagged"]
            : ["plain", null, { ok: "Read", blank: "Blank", waiting: "Not read yet" }[page.status]];
  return h("span", { class: `badge ${kind}` }, sign && icon(sign), words);
}

export function estimate({ expected_cer: rate }) {
  if (rate == null) return null;
  const percent = rate < 0.01 ? "< 1%" : `≈ ${Math.round(100 * rate)}%`;
  return h(
    "span",
    { class: "estimate", title: "The estimated share of wrong characters" },
    gauge(Math.max(0.08, rate / 0.3), rate < 0.05 ? "green" : rate < 0.17 ? "amber" : "red"),
    `${percent} wrong`,
  );
}

export function gauge(share, colour = "green") {
  const element = h("span", { class: "gauge" });
  element.style.cssText = `--share: ${100 * share}%; --tint: var(--${colour})`;
  return element;
}

export const folio = (page) => page.label || page.name.split("/").pop();
