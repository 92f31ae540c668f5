import subprocess
import sys

import pytest

# In a process of its own, since an earlier build in this one would have done any harm already.
BUILD = """
import gc, sys
from sphinx.cmd.build import main

def state():
    return gc.isenabled(), gc.get_threshold()

before = state()
assert main(["-qW", *sys.argv[1:]]) == 0
assert state() == before, (before, state())
"""


def test_a_build_leaves_the_garbage_collector_as_it_was(project):
    project.page("index", project.directive("tf-op", "Relu"))
    subprocess.run([sys.executable, "-c", BUILD, project.source, project.root / "out"], check=True)


def built_in_a_process(project, *lines):
    """`lines` end conf.py. Gives what the process printed."""
    project.page("index", project.directive("tf-op", "Relu"))
    with (project.source / "conf.py").open("a") as settings:
        settings.write("\n".join(lines))
    command = [sys.executable, "-m", "sphinx", "-q", project.source, project.root / "out"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_last_searches_are_spared(project):
    report = "atexit.register(lambda: print(gc.get_freeze_count() > 10_000))"
    assert built_in_a_process(project, "import atexit, gc", report) == "True\n"


@pytest.mark.parametrize(
    "left",
    [
        "app.log = open(app.srcdir / 'log', 'w'); app.log.write('kept')",
        "app.log = Closing(str(app.srcdir / 'log'))",
    ],
)
def test_what_another_extension_leaves_open_is_still_finished(project, left):
    built_in_a_process(
        project,
        "class Closing(str):",
        "    def __del__(self, open=__import__('io').FileIO):",
        "        open(self, 'w').write(b'kept')",
        f"def setup(app): {left}",
    )
    assert (project.source / "log").read_text() == "kept"
