"""The local web app in which a person checks, corrects, searches and exports a workspace."""

from collatio.reviewing.server import Review, review

__all__ = ["Review", "review"]
