"""Talking to models: dialects, streaming, retries, pace and cost."""

from collatio.llm.client import Client
from collatio.llm.cost import Ledger, Prices, prices_of
from collatio.llm.journal import Journal
from collatio.llm.request import Backend, Blind, Rejected, Request, TooLarge

__all__ = [
    "Backend",
    "Blind",
    "Client",
    "Journal",
    "Ledger",
    "Prices",
    "Rejected",
    "Request",
    "TooLarge",
    "prices_of",
]
