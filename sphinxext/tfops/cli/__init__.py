"""The ``tfops`` command. Each subcommand's module is imported only when it runs."""

import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

from sphinxext.tfops.cli.arguments import parser
from sphinxext.tfops.cli.common import UNUSABLE, CommandError, complain

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A path that is not UTF-8 goes out as it came in.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    if argv is None:
        # The process is ours. It keeps most of its objects, so a search for garbage finds little.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    arguments = parser().parse_args(argv)
    command = importlib.import_module(f"{__name__}.{arguments.command}")
    try:
        output, status = command.run(arguments)
        _print(output)
    except CommandError as error:
        complain(str(error))
        return UNUSABLE
    except OSError as error:
        complain(f"{error.filename or 'the output'}: {error.strerror}")
        return UNUSABLE
    except KeyboardInterrupt:
        return _INTERRUPTED
    return int(status)


def _print(output: str) -> None:
    """A reader that has gone is no error: the exit status still gives the verdict."""
    try:
        print(output, end="", flush=True)
    except OSError as error:
        # Otherwise Python tries the rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise
