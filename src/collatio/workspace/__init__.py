"""Durable results: a folder of plain files that stays useful without Collatio."""

from collatio.workspace.names import Applicant
from collatio.workspace.store import Workspace
from collatio.workspace.summary import Overview, Summary, status

__all__ = ["Applicant", "Overview", "Summary", "Workspace", "status"]
