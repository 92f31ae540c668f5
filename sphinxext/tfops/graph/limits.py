"""The releases that each node rules out, and why."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sphinxext.tfops.graph.model import Graph, Node
from sphinxext.tfops.registry import bundled, history
from sphinxext.tfops.registry.history import Releases, Version
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.values import AttrRef, DType, Value

#: From this release on, an attribute that the op doesn't declare is logged and ignored.
FIRST_TO_IGNORE_UNKNOWN_ATTRS: Version = (2, 5)


class Limit(NamedTuple):
    text: str
    refused_by: Releases
    op: str = ""
    attr: str = ""
    value: str = ""
    ignored_by: Releases = frozenset()
    #: The node only spells out the default, so stripping defaults lifts the limit.
    is_default: bool = False


def version_limits(graph: Graph) -> Iterator[Limit]:
    numbers = history.graph_def_versions().items()
    if too_old := frozenset(it for it, number in numbers if number < graph.min_consumer):
        yield Limit(f"the graph's `min_consumer` of {graph.min_consumer}", too_old)
    if banned := frozenset(it for it, number in numbers if number in graph.bad_consumers):
        yield Limit("the graph's `bad_consumers`", banned)


def node_limits(node: Node) -> Iterator[Limit]:
    """For a node of one of TensorFlow's own ops, past or present."""
    of_op, of_omissions = _op_limits(node.op)
    yield from of_op
    yield from (limit for limit in of_omissions if limit.attr not in node.attrs)
    for attr, value in node.attrs.items():
        if not attr.startswith("_"):
            yield from _attr_limits(node.op, attr, value, type(value))


@lru_cache(maxsize=4096)
def _op_limits(op: str) -> tuple[list[Limit], list[Limit]]:
    lacking = history.every_release() - history.with_op(op)
    return [Limit(f"op `{op}`", lacking, op)] if lacking else [], [
        Limit(f"`{op}` without its attribute `{attr}`", releases, op, attr)
        for attr, releases in history.sometimes_required(op).items()
    ]


@lru_cache(maxsize=4096)
def _attr_limits(op: str, attr: str, value: Value, kind: type) -> list[Limit]:
    limits = [*_existence(op, attr, value), *_values(op, attr, value)]
    return [limit for limit in limits if limit.refused_by or limit.ignored_by]


def _existence(op: str, attr: str, value: Value) -> Iterator[Limit]:
    definition = bundled.op(op)
    declared = definition.attrs.get(attr) if definition else None
    lacking = history.with_op(op) - history.with_attr(op, attr)
    if definition and not declared and not lacking:
        # No release declares it. The name is the file's own, so it stays out of the text.
        strict = frozenset(it for it in history.with_op(op) if it < FIRST_TO_IGNORE_UNKNOWN_ATTRS)
        yield Limit(f"an attribute that `{op}` doesn't declare", strict, op, attr)
        return
    is_default = bool(declared and declared.default is not None)
    is_default = is_default and declared is not None and value in (declared.default, None)
    lenient = frozenset(it for it in lacking if it >= FIRST_TO_IGNORE_UNKNOWN_ATTRS)
    # Ignoring an attribute that types or counts arguments leaves the node's edges unfit.
    governs = definition is not None and attr in governing_attrs(definition)
    if governs and not is_default and not isinstance(value, AttrRef):
        lenient = frozenset()
    ignored_by = frozenset() if is_default else lenient
    text = f"attribute `{attr}` of `{op}`"
    yield Limit(text, lacking - lenient, op, attr, "", ignored_by, is_default)


def _values(op: str, attr: str, value: Value) -> Iterator[Limit]:
    having = history.with_attr(op, attr)
    for item in value if isinstance(value, tuple) else (value,):
        if not isinstance(item, DType | bytes):
            continue
        taking = history.with_value(op, attr, item)
        if isinstance(item, DType):
            taking &= history.with_dtype(item)
        if refusing := having - taking:
            shown = history.value_key(item)
            yield Limit(f"`{shown}` for `{attr}` of `{op}`", refusing, op, attr, shown)
    size = len(value) if isinstance(value, tuple) else value
    for minimum, releases in history.minimums(op, attr).items():
        if isinstance(size, int) and size < minimum:
            yield Limit(f"`{attr}` of `{op}` below {minimum}", releases, op, attr, str(size))
