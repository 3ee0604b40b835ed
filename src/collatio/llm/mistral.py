"""Mistral OCR. It takes no prompt and does not stream, so a whole answer counts as a normal stop."""

from collatio.llm.compatible import Compatible
from collatio.llm.request import Incoming, Request


class Mistral(Compatible):
    def _send(self, request: Request, incoming: Incoming) -> None:
        # Unless asked to set them apart, it leaves tables, headers and footers in the text.
        document = {"type": "image_url", "image_url": request.data_url}
        body = {"model": self.address.model, "document": document, **request.extra}
        page = self._whole("/ocr", body)["pages"][0]
        text = page["markdown"]
        for table in page.get("tables") or []:
            text = text.replace(f"[{table['id']}]({table['id']})", table["content"])
        incoming.usage = 0, 0
        incoming.text = "\n\n".join(filter(None, (page.get("header"), text, page.get("footer"))))
        incoming.end("stop", "complete")
