"""Hands a file to the reader of its format, and picks a MetaGraph by its tags."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sphinxext.tfops.errors import ChoiceError, InputError
from sphinxext.tfops.graph.model import Format
from sphinxext.tfops.graph.readers import events, mistakes
from sphinxext.tfops.graph.readers.convert import Parsed
from sphinxext.tfops.proto import slim
from sphinxext.tfops.proto.formats import Syntax, identify


def parse_file(path: Path, tags: Sequence[str] | None) -> Parsed:
    found = identify(path)
    if found.message == "OpList":
        raise InputError(mistakes.OP_LIST_GIVEN)
    if found.syntax is Syntax.EVENTS:
        return _with_tags(events.parse_events(path), tags)
    if found.syntax is Syntax.JSON:
        # Imported late: only this format needs protobuf's JSON support.
        from sphinxext.tfops.graph.readers.tfjs import parse_json

        return _with_tags(parse_json(path), tags)
    if found.syntax is Syntax.BINARY:
        if not found.message:
            raise InputError(mistakes.explain_binary(path, found.head))
        parsed = _parsed(slim.parse_binary_file(path, found.message), tags)
        manifest = path.with_name("weights_manifest.json")
        is_for_the_web = path.name == "tensorflowjs_model.pb" or manifest.is_file()
        if is_for_the_web and parsed.format is Format.GRAPH_DEF:
            from sphinxext.tfops.graph.readers.tfjs import with_weights_of

            return with_weights_of(manifest, parsed)
        return parsed

    mistake = mistakes.explain_text(found)
    if mistake and not found.message:
        raise InputError(mistake)
    try:
        return _parsed(slim.parse_text_file(path, found.message or "GraphDef"), tags)
    except InputError as error:
        if mistake and error.line:
            raise InputError(mistake) from None
        raise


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
