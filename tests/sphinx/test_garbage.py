import subprocess
import sys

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
