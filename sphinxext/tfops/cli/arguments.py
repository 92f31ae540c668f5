"""The command line's arguments and help."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sphinxext.tfops import __version__
from sphinxext.tfops.options import DIFF_OPTIONS, GRAPH_OPTIONS, RUNTIME_CHOICES, Option, text

_COMMANDS = {
    "check": (
        "Say whether TensorFlow would load a graph, and what it needs.",
        """\
  tfops check saved_model/
  tfops check frozen.pb --target-version 2.4 --source my_ops.cc --json
  tfops check saved_model/ --runtimes tflite,onnx

exit status:
  0  each loader of the file's format would take it
  1  one would refuse, or the target version or a runtime would
  2  not a readable graph, or a target version that is not on record""",
    ),
    "show": (
        "Print a graph as an annotated list, or write it as an HTML page.",
        """\
  tfops show saved_model/ --signature serving_default
  tfops show frozen.pb --view model --include 'conv1/*'
  tfops show frozen.pb -o page/""",
    ),
    "diff": (
        "Say what changed between two models, and whether it breaks their callers.",
        """\
  tfops diff models/1 models/2
  tfops diff old.pb new.pb --json

exit status:
  0  nothing changed
  1  something did
  2  not a readable graph""",
    ),
    "op": (
        "Print an op's entry.",
        """\
  tfops op Conv2D
  tfops op ZeroOut --source zero_out.cc""",
    ),
    "dump": (
        "Print a compiled library's ops as a text OpList. This loads the library into TensorFlow.",
        "  tfops dump my_ops.so > my_ops.pbtxt",
    ),
}


def _parsed(parse: Callable[[str], object], value: str) -> object:
    try:
        return parse(value)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _path(value: str) -> Path:
    """Empty, as from a shell variable that is not set, it would mean the current folder."""
    _parsed(text, value)
    return Path(value)


def _add_option(command: argparse.ArgumentParser, name: str, option: Option) -> None:
    shared = {"dest": name, "default": argparse.SUPPRESS, "help": option.help.replace("`", "")}
    if option.parse is None:
        command.add_argument(f"--{name}", action="store_true", **shared)  # type: ignore[arg-type]
    else:
        command.add_argument(
            f"--{name}",
            # An option that takes a list, such as GLOBS, may be repeated.
            action="extend" if option.metavar.endswith("S") else "store",
            type=partial(_parsed, option.parse),
            metavar=option.metavar,
            **shared,  # type: ignore[arg-type]
        )


def parser() -> argparse.ArgumentParser:
    examples = "\n".join(usage.splitlines()[0] for _, usage in _COMMANDS.values())
    main = argparse.ArgumentParser(
        prog="tfops",
        description="Read TensorFlow graphs and ops without TensorFlow.",
        epilog=f"examples:\n{examples}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    main.add_argument("--version", action="version", version=f"tfops {__version__}")
    subparsers = main.add_subparsers(dest="command", required=True, metavar="COMMAND")
    check, show, diff, op, dump = (
        subparsers.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=f"examples:\n{usage}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        for name, (summary, usage) in _COMMANDS.items()
    )
    for command in (check, show):
        command.add_argument("path", type=_path, metavar="PATH", help="A graph's file or folder.")
    for name in ("old", "new"):
        diff.add_argument(name, type=_path, metavar=name.upper(), help=f"The {name} graph.")
    for name, option in DIFF_OPTIONS.items():
        _add_option(diff, name, option)
    diff.add_argument("--json", action="store_true", help="Print JSON.")
    op.add_argument("name", metavar="NAME", help="The op's name, or a Python function's.")
    dump.add_argument("path", type=_path, metavar="LIB", help="A custom-op library.")
    for command in (check, show, diff, op):
        command.add_argument(
            "--source",
            action="append",
            default=[],
            type=_path,
            metavar="PATH",
            help="A file or folder that defines more ops. May be repeated; later ones win.",
        )
    for name in ("tags", "runtimes", *RUNTIME_CHOICES):
        _add_option(check, name, GRAPH_OPTIONS[name])
    check.add_argument(
        "--target-version", metavar="RELEASE", help="Also check against this release."
    )
    check.add_argument("--json", action="store_true", help="Print JSON.")
    for name, option in GRAPH_OPTIONS.items():
        _add_option(show, name, option)
    show.add_argument(
        "--python",
        action="store_true",
        default=argparse.SUPPRESS,
        help="PATH is Python code that sets 'graph'.",
    )
    show.add_argument("--caption", default="", metavar="TEXT", help="A line above the graph.")
    form = show.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="Print JSON.")
    form.add_argument("-o", "--output", type=_path, metavar="DIR", help="Write DIR/index.html.")
    return main
