"""``tfops dump``."""

from argparse import Namespace

from sphinxext.tfops.cli.common import OK, Result, about
from sphinxext.tfops.registry.dump import dump_library


def run(arguments: Namespace) -> Result:
    with about(arguments.path):
        return dump_library(arguments.path), OK
