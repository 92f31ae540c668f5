"""What the subcommands share."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry.model import Source
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.anchors import raw_ops_page
from sphinxext.tfops.render.content import Link, OpLinks
from sphinxext.tfops.render.escaping import visible

OK, REFUSED, UNUSABLE = 0, 1, 2
#: What to print, and the exit status.
Result = tuple[str, int]


class CommandError(Exception):
    pass


def complain(message: str) -> None:
    print(f"tfops: {visible(message)}", file=sys.stderr)


def json_text(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"


@contextmanager
def about(subject: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise CommandError(error.about(subject)) from None


def read_registry(paths: Sequence[Path], first: Sequence[Source] = ()) -> Registry:
    if not paths:
        return Registry(first)
    from sphinxext.tfops.registry.sources.read import read_layers

    registry, results = read_layers(paths, Registry(first))
    for path, result in zip(paths, results, strict=True):
        if isinstance(result, InputError):
            raise CommandError(result.about(path))
        for found in result.diagnostics:
            complain(InputError(found.message, found.line).about(found.path))
    return registry


def web_links(registry: Registry) -> OpLinks:
    return lambda name: Link(raw_ops_page(name)) if name in registry else None
