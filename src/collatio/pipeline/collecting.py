"""Keeping Python's garbage collector out of the steps that go over every page."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """Such a step makes millions of lasting objects, which the collector would walk time and again."""
    if not gc.isenabled():  # whoever turned it off, perhaps another thread, turns it on again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
