// How far a page has come, in words and signs as well as colours.

import { h, icon } from "./dom.js";

function standing(page) {
  if (page.checked) return ["checked", "tick", "Checked"];
  if (page.status === "failed") return ["failed", "close", "Failed"];
  if (page.for_person) return ["flagged", "person", "Sent to you"];
  if (page.corrected) return ["edited", "pen", "Edited"];
  if (page.status === "flagged") return ["flagged", "flag", "Flagged"];
  return ["plain", null, { ok: "Read", blank: "Blank", waiting: "Not read yet" }[page.status]];
}

export function badge(page) {
  const [kind, sign, words] = standing(page);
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
