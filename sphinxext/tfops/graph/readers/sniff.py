"""Tells a file's format from its content, and hands it to that format's reader."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from sphinxext.tfops.errors import ChoiceError, InputError
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.readers import events, mistakes
from sphinxext.tfops.graph.readers.convert import Parsed
from sphinxext.tfops.proto import slim, wire

_HEAD_BYTES = 1 << 16
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FIRST_WORD = re.compile(r"(?:\s|#[^\n]*+)*+(\w+|.|$)", re.DOTALL)
_MESSAGE_BY_FIRST_WORD = {
    **dict.fromkeys(("node", "versions", "version", "library", "debug_info"), "GraphDef"),
    **dict.fromkeys(("saved_model_schema_version", "meta_graphs"), "SavedModel"),
    **dict.fromkeys(("meta_info_def", "graph_def", "signature_def", "saver_def"), "MetaGraphDef"),
}
# Where each message keeps its GraphDef, as field numbers.
_GRAPH_PATHS = {"GraphDef": (), "MetaGraphDef": (2,), "SavedModel": (2, 2)}
_SAVED_MODEL_START = b"\x08\x01\x12"


def parse_file(path: Path, tags: Sequence[str] | None) -> Parsed:
    whole = wire.Span(0, path.stat().st_size)
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if events.is_event_file(head):
            return _with_tags(events.parse_events(file, whole), tags)
        if _CONTROL_CHARACTER.search(head):
            name = _binary_message(file, whole, head)
            if name is None:
                raise InputError(mistakes.explain_binary(path, head))
            return _parsed(slim.parse_span(file, whole, name), tags)

    text = head.decode("utf-8-sig", errors="replace")
    match = _FIRST_WORD.match(text)
    first_word = match[1] if match else ""
    if first_word == "{":
        # Imported late: only this format needs protobuf's JSON support.
        from sphinxext.tfops.graph.readers.tfjs import parse_json

        return _with_tags(parse_json(path), tags)
    name = _MESSAGE_BY_FIRST_WORD.get(first_word)
    mistake = mistakes.explain_text(text, first_word)
    if name is None and mistake:
        raise InputError(mistake)
    try:
        return _parsed(slim.read_text(path, name or "GraphDef"), tags)
    except InputError as error:
        if mistake and error.line:
            raise InputError(mistake) from None
        raise


def _binary_message(file: BinaryIO, whole: wire.Span, head: bytes) -> str | None:
    for name, path in _GRAPH_PATHS.items():
        try:
            for node in islice(wire.nested(file, whole, *path, 1, lenient=True), 8):
                for start, end in islice(wire.nested(file, node, 2, lenient=True), 1):
                    op = wire.read_span(file, start, min(end, start + 64))
                    if re.fullmatch(rb"[^\x00-\x1f]+", op):
                        return name
        except wire.DamagedError:
            continue
    if head.startswith(_SAVED_MODEL_START):
        return "SavedModel"
    # A graph with no nodes still has its versions, perhaps after a library.
    return (
        "GraphDef" if re.match(rb'(\x12\x00)?"[\x02-\x20]\x08|\x12.{1,4}\n', head, re.S) else None
    )


def _parsed(message: Any, tags: Sequence[str] | None) -> Parsed:
    match message.DESCRIPTOR.name:
        case "GraphDef":
            return _with_tags(Parsed(Format.GRAPH_DEF, message), tags)
        case "MetaGraphDef":
            return _choose(Format.META_GRAPH, [message], tags)
    if not message.meta_graphs:
        raise InputError("this SavedModel holds no MetaGraph; export it again")
    return _choose(Format.SAVED_MODEL, message.meta_graphs, tags)


def _with_tags(parsed: Parsed, tags: Sequence[str] | None) -> Parsed:
    if tags:
        raise ChoiceError(f"a {parsed.format} has no tags; leave them out")
    return parsed


def _choose(format: Format, meta_graphs: Sequence[Any], tags: Sequence[str] | None) -> Parsed:
    tag_sets = tuple(tuple(meta.meta_info_def.tags) for meta in meta_graphs)
    wanted = {"serve"} if tags is None else set(tags)
    matches = [index for index, found in enumerate(tag_sets) if set(found) == wanted]
    if tags is None:
        matches += [index for index, found in enumerate(tag_sets) if "serve" in found] + [0]
    if not matches:
        existing = "; ".join(", ".join(found) or "(none)" for found in tag_sets)
        raise ChoiceError(
            f"no MetaGraph has the tags {', '.join(sorted(wanted))}; the tag sets are: {existing}"
        )
    chosen = meta_graphs[matches[0]]
    return Parsed(format, chosen.graph_def, chosen, tag_sets)
