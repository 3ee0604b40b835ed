"""From a diplomatic text to one that more people can read: expansion, gloss and translation."""
