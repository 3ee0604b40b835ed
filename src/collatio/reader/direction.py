"""Between the order in which an Arabic line's characters stand and the order in which they are read."""

import re

# Latin phrases and numbers run from left to right within the line.
_LEFT_TO_RIGHT = re.compile(r"[A-Za-z](?:[A-Za-z .'-]*[A-Za-z])?|\d+(?:[.:/]\d+)*")


def other_order(text: str) -> list[int]:
    """The indices that take a right-to-left line from logical order to left-to-right order, or back."""
    order = list(range(len(text)))
    for run in _LEFT_TO_RIGHT.finditer(text):
        order[run.start() : run.end()] = order[run.start() : run.end()][::-1]
    return order[::-1]
