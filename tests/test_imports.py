"""Imports are late, so which module is loaded first depends on what a user does."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "module",
    ["sphinx.page_content", "graph.analysis", "graph.checks", "graph.compat.xla", "graph.diff"],
)
def test_a_module_can_be_the_first_to_be_imported(module):
    subprocess.run([sys.executable, "-c", f"import sphinxext.tfops.{module}"], check=True)
