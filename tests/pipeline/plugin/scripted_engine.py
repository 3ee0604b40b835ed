"""A third party's engine that reads a page's grey level, and misbehaves while a file tells it to."""

import os
import time
from pathlib import Path

from collatio.engines import Composite, Named
from collatio.errors import Deferred
from collatio.page import Reading


class Scripted:
    ink_check = False  # its pages bear no ink

    def __init__(self, argument, options):
        self.control = Path(argument)

    def settings(self, scan):
        return str(self.control)

    def read(self, scan):
        page = Path(scan.name).name
        with (self.control / "calls").open("a", encoding="utf-8") as calls:
            calls.write(f"{page} {os.getpid()} {os.environ['OMP_NUM_THREADS']}\n")
        print("noise on standard output")
        if (self.control / f"die-{page}").exists():
            os._exit(9)
        if (self.control / f"raise-{page}").exists():
            raise ZeroDivisionError("a fault in the engine")
        deadline = time.monotonic() + 600  # so that a failed test leaves nothing for ever
        while (self.control / f"hang-{page}").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        grey = scan.load().pixels[0, 0]
        return Reading(text="" if grey == 255 else f"grey {grey}")


class Later(Composite):
    """Has Scripted for a witness, and defers its own reply until the file `ready` is there."""

    def __init__(self, argument, options):
        self.witness, self.ready = Named("witness", Scripted(argument, options)), Path(argument) / "ready"

    def settings(self, scan):
        return "later"

    def begin(self, private_folder):
        self.asked = []

    def compose(self, scan, desk):
        text = desk.reading(self.witness, scan).text
        if not self.ready.exists():
            self.asked.append(scan.name)
            raise Deferred
        return Reading(text=text.upper())

    def end(self):
        return f"{len(self.asked)} pages are in a batch." if self.asked else None
