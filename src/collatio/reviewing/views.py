"""A page as the app shows it."""

from typing import Any
from urllib.parse import urlencode

from collatio.page import Page
from collatio.reviewing import images
from collatio.reviewing.doubts import annotated, is_general, sentence
from collatio.reviewing.drafts import draft_of
from collatio.reviewing.saving import revision
from collatio.text.geometry import laid_out
from collatio.workspace import Workspace
from collatio.workspace.record import text_hash


def fingerprint(workspace: Workspace) -> str:
    """A tab left open must not write to another workspace that is later served at the same address."""
    return text_hash(str(workspace.path.resolve()))


def page_view(workspace: Workspace, page: Page) -> dict[str, Any]:
    return {**facts(workspace, page), "draft": annotated(draft_of(page), page)}


def facts(workspace: Workspace, page: Page) -> dict[str, Any]:
    """All but the text."""
    checked = bool(page.correction and page.correction.checked)
    referrals = [step.why for step in page.route if step.to == "person" and step.sent and not checked]
    notices = [flag.note or flag.kind for flag in page.flags if is_general(flag, page)]
    notices += [f"Sent to you: {why}" for why in referrals[-1:] if why]
    if page.status == "failed":
        notices.append(f"This page could not be read: {page.error}")
    if images.has_changed(workspace, page):
        notices.append("The scan has changed since it was read, so the text may not match it")
    picture = images.version(laid_out(page))
    return {
        **page.model_dump(include={"name", "label", "document", "status", "expected_cer"}),
        "workspace": fingerprint(workspace),
        "revision": revision(page),
        "image": "api/image?" + urlencode({"name": page.name, "version": picture}),
        "corrected": page.correction is not None,
        "checked": checked,
        "for_person": bool(referrals),
        "notices": list(dict.fromkeys(map(sentence, notices))),
    }
