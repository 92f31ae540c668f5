"""Compares the prose read from Go wrappers with the api_def files that they were made from.

Each text of each op in both is counted once, under the first kind of difference that fits it.
"""

import argparse
import difflib
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Prose, Source
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.registry.sources.read import read_source

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_LIST_MARKER = re.compile(r"^\s*([-*+]|\d+[.)])\s", re.MULTILINE)


def texts(prose: Prose) -> dict[str, str]:
    found = {"summary": prose.summary, "description": prose.description}
    for role, members in (
        ("input", prose.inputs),
        ("output", prose.outputs),
        ("attr", prose.attrs),
    ):
        found |= {f"{role} {name}": text for name, text in members.items()}
    return found


def words(text: str) -> list[str]:
    return _LIST_MARKER.sub("", text).split()


def blocks(text: str) -> list[tuple[str, str]]:
    return [(token.tag, token.content) for token in _MARKDOWN.parse(text) if not token.hidden]


def as_rendered(text: str) -> object:
    return [(tag, body if tag == "code" else body.split()) for tag, body in blocks(text)]


def words_by_block(text: str) -> object:
    return [(tag, words(body)) for tag, body in blocks(text)]


def words_of_code(text: str) -> object:
    return [word for tag, body in blocks(text) if tag == "code" for word in body.split()]


def layout_difference(go: str, api_def: str) -> str:
    """How two texts with the same words differ for a reader."""
    for view, kind in (
        (as_rendered, "same when rendered"),
        (words_by_block, "spacing inside code"),
        (words_of_code, "breaks between paragraphs or list items"),
    ):
        if view(go) == view(api_def):
            return kind
    return "text in one, code in the other"


def difference(op_name: str, field: str, go: str, api_def: str) -> str:
    if go == api_def:
        return "identical"
    if not go:
        op = bundled.op(op_name)
        inferred = {f"attr {it}" for it in governing_attrs(op, inputs_only=True)} if op else ()
        return "attribute that Go infers" if field in inferred else "only in api_def"
    if not api_def:
        return "only in Go"
    return layout_difference(go, api_def) if words(go) == words(api_def) else "other words"


def compare(go: Source, api_def: Source) -> Iterator[tuple[str, str, str, str]]:
    """For each text: the kind of difference, where the text belongs, and its two versions."""
    for name in sorted(go.prose.keys() & api_def.prose.keys()):
        ours, theirs = texts(go.prose[name]), texts(api_def.prose[name])
        for field in {**ours, **theirs}:
            pair = ours.get(field, ""), theirs.get(field, "")
            if any(pair):
                yield difference(name, field, *pair), f"{name} {field}", *pair


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wrappers", type=Path, help="a wrappers.go")
    parser.add_argument("api_def", type=Path, help="a folder of api_def files")
    parser.add_argument("--show", metavar="KIND", help="print the differences of this kind")
    arguments = parser.parse_args()
    sources = []
    for path in (arguments.wrappers, arguments.api_def):
        try:
            sources.append(read_source(path, bundled.op))
        except InputError as error:
            parser.error(error.about(path))
    go, api_def = sources

    places = defaultdict(list)
    for kind, place, ours, theirs in compare(go, api_def):
        places[kind].append(place)
        if kind == arguments.show:
            lines = theirs.split("\n"), ours.split("\n")
            diff = difflib.unified_diff(*lines, f"api_def {place}", f"Go {place}", n=1, lineterm="")
            print(*diff, sep="\n")
    both = go.prose.keys() & api_def.prose.keys()
    print(f"{len(go.prose)} ops in Go, {len(api_def.prose)} in api_def, {len(both)} in both")
    for kind, found in sorted(places.items(), key=lambda item: -len(item[1])):
        print(f"{len(found):6}  {kind} (such as {found[0]})")


if __name__ == "__main__":
    main()
