// What stands in for a scan that cannot be shown.

import { post } from "../api.js";
import { counted, empty, field, form, h, toast } from "../dom.js";

export function missingImage(page, error, reload) {
  const cause = h("p", { role: "alert" }, error.message);
  if (error.status !== 410) return empty("The scan cannot be shown", cause);
  const input = h("input", { name: "folder", required: true, spellcheck: "false" });
  const relink = async (values) => {
    const { relinked } = await post("relink", { name: page.name }, values);
    toast(`Found the scans of ${counted(relinked, "page")}.`);
    reload();
  };
  const hint = "Other pages that moved with it are relinked too. Each image is checked by its content.";
  return empty(
    "The scan has moved",
    cause,
    form("Relink", field("The folder that holds it now", input, hint), relink),
  );
}
