"""A third party's engine that reads a page's grey level, and misbehaves while a file tells it to."""

import os
import time
from pathlib import Path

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
        deadline = time.monotonic() + 60
        while (self.control / f"hang-{page}").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        grey = scan.load().pixels[0, 0]
        return Reading(text="" if grey == 255 else f"grey {grey}")
