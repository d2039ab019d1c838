"""Whole processes, by the clock and by peak memory."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

AUDITCTL = [sys.executable, "-m", "auditctl"]


class Cost(NamedTuple):
    seconds: float
    mebibytes: int
    exit_code: int

    def __str__(self):
        return f"{self.seconds:6.2f} s {self.mebibytes:5} MiB"


def apart(function, *arguments):
    """In another process, because a command inherits this one's peak memory."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def measure(*command, runs=1):
    """The best of so many runs. Memory is that of the largest process."""

    costs = []
    for _ in range(runs):
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        costs.append(Cost(time.perf_counter() - began, usage.ru_maxrss // 1024, process.returncode))
    return min(costs)
