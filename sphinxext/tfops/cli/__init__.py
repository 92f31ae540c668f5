"""The ``tfops`` command. Each subcommand's module is imported only when it runs."""

import importlib
import io
import os
import sys
from collections.abc import Sequence

from sphinxext.tfops.cli.arguments import parser
from sphinxext.tfops.cli.common import UNUSABLE, CommandError, complain


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = parser().parse_args(argv)
    command = importlib.import_module(f"{__name__}.{arguments.command}")
    try:
        output, status = command.run(arguments)
    except CommandError as error:
        complain(str(error))
        return UNUSABLE
    try:
        sys.stdout.write(output)
        sys.stdout.flush()
    except BrokenPipeError:
        # Otherwise Python reports the closed pipe again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return int(status)
