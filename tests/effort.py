"""Bounds what the product spends, with no clock: by counting its work, or by capping a process."""

import subprocess
import sys

import pytest


class Meter:
    """Counts the lines of Python that calls within it run, each turn of a loop included."""

    def __init__(self):
        self.lines = 0

    def __enter__(self):
        self._earlier = sys.gettrace()
        sys.settrace(self._count)
        return self

    def __exit__(self, *error):
        sys.settrace(self._earlier)

    def _count(self, frame, event, argument):
        self.lines += 1
        return self._count


def lines_run(job, *arguments, **options):
    with Meter() as meter:
        job(*arguments, **options)
    return meter.lines


def capped_tfops(*arguments):
    """Runs the command in 600 MiB of address space and 30 seconds of CPU time."""
    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    command = [sys.executable, "-m", "sphinxext.tfops", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
