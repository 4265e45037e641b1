"""Whole-process time and memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

from tests.support import ROOT


@dataclass
class Cost:
    seconds: float
    megabytes: float


def reporter(*arguments):
    return [sys.executable, "-m", "reporter", *arguments, "--out", "{out}"]


def once(command):
    """`{out}` stands for a new, empty folder, so that nothing is left from an earlier run."""
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(part).replace("{out}", out) for part in command], stdout=log, stderr=log, cwd=ROOT
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def side_by_side(commands, repeats):
    """The median cost of each command, taken in turns."""
    rounds = [[once(command) for command in commands] for _ in range(repeats)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]
