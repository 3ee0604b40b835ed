"""Stands for `vllm serve`. Takes a port, and a file for the ids of its two processes."""

import os
import runpy
import subprocess
import sys
import time
from pathlib import Path

STANDIN = runpy.run_path(Path(__file__).parents[1] / "models" / "standin.py")


class Served(STANDIN["StandIn"]):
    def server_bind(self):
        self.server_address = ("127.0.0.1", int(sys.argv[1]))
        super().server_bind()


child = subprocess.Popen(["sleep", "600"])
with Path(sys.argv[2]).open("a") as ids:
    ids.write(f"{os.getpid()} {child.pid}\n")
time.sleep(0.5)
Served().say(STANDIN["Answer"]("served", usage=(10, 2)))
time.sleep(600)
