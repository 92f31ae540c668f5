"""The releases that each node rules out, and why."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.model import Graph, Node
from sphinxext.tfops.registry import bundled, history
from sphinxext.tfops.registry.history import Releases, Version, version_text
from sphinxext.tfops.registry.signature import governing_attrs
from sphinxext.tfops.values import AttrRef, DType, Value

#: From this release on, an attribute that the op doesn't declare is logged and ignored.
FIRST_TO_IGNORE_UNKNOWN_ATTRS: Version = (2, 5)
#: What an object graph can hold → the first release whose ``tf.saved_model.load`` decodes it.
#: Read from the Python source in each wheel. The other kinds are as old as the record.
_FIRST_TO_DECODE: dict[str, Version] = {
    "VARIABLE_SPEC": (2, 1),
    "ROW_PARTITION_SPEC": (2, 3),
    "bounded_tensor_spec_value": (2, 3),
    "REGISTERED_TYPE_SPEC": (2, 6),
    "EXTENSION_TYPE_SPEC": (2, 6),
    "captured_tensor": (2, 6),
    "tensor_value": (2, 13),
    "numpy_value": (2, 14),
}


class Limit(NamedTuple):
    text: str
    refused_by: Releases
    op: str = ""
    attr: str = ""
    value: str = ""
    ignored_by: Releases = frozenset()
    #: The node only spells out the default, so stripping defaults lifts the limit.
    is_default: bool = False


def require_on_record(release: Version) -> None:
    """Raises InputError for a release of which nothing is known."""
    if release not in history.every_release():
        oldest, second, *_, newest = map(version_text, sorted(history.every_release()))
        known = f"the record has {oldest}, and {second} to {newest}"
        raise InputError(f"{version_text(release)} is not on record ({known})")


def object_graph_limits(graph: Graph) -> Iterator[Limit]:
    if objects := graph.loading.object_graph:
        kinds = objects.value_kinds.union(saved.kind for saved in objects.objects)
        for kind, first in _FIRST_TO_DECODE.items():
            if kind in kinds:
                older = frozenset(it for it in history.every_release() if it < first)
                yield Limit(f"`{kind}` in the object graph, which Python's loader reads", older)


def version_limits(graph: Graph) -> Iterator[Limit]:
    numbers = history.graph_def_versions().items()
    if too_old := frozenset(it for it, number in numbers if number < graph.min_consumer):
        yield Limit(f"the graph's `min_consumer` of {graph.min_consumer}", too_old)
    if banned := frozenset(it for it, number in numbers if number in graph.bad_consumers):
        yield Limit("the graph's `bad_consumers`", banned)


def node_limits(node: Node) -> Iterator[Limit]:
    """For a node of one of TensorFlow's own ops, past or present."""
    for limit in _op_limits(node.op):
        if not (limit.attr and limit.attr in node.attrs):
            yield limit
    for attr, value in node.attrs.items():
        if not attr.startswith("_"):
            yield from _attr_limits(node.op, attr, value)


@cache
def _op_limits(op: str) -> list[Limit]:
    """One on the op, and one on each attribute that some releases don't let a node leave out."""
    limits = [Limit(f"op `{op}`", history.every_release() - history.with_op(op), op)]
    for attr, releases in history.sometimes_required(op).items():
        limits.append(Limit(f"`{op}` without its attribute `{attr}`", releases, op, attr))
    return [limit for limit in limits if limit.refused_by]


@lru_cache(maxsize=4096)
def _attr_limits(op: str, attr: str, value: Value) -> list[Limit]:
    return [*_existence(op, attr, value), *_values(op, attr, value)]


def _strict(releases: Releases) -> Releases:
    """Those that refuse an attribute which the op doesn't declare."""
    return frozenset(it for it in releases if it < FIRST_TO_IGNORE_UNKNOWN_ATTRS)


def _existence(op: str, attr: str, value: Value) -> Iterator[Limit]:
    definition = bundled.op(op)
    declared = definition.attrs.get(attr) if definition else None
    if lacking := history.with_op(op) - history.with_attr(op, attr):
        limit = Limit(f"attribute `{attr}` of `{op}`", _strict(lacking), op, attr)
        default = declared.default if declared else None
        governs = definition is not None and attr in governing_attrs(definition)
        if default is not None and value in (default, None):
            yield limit._replace(is_default=True)
        elif default is not None and governs and not isinstance(value, AttrRef):
            # Older releases fix the arguments' type or count at the default, so edges won't fit.
            yield limit._replace(refused_by=lacking)
        else:
            yield limit._replace(ignored_by=lacking - limit.refused_by)
    elif definition and not declared:
        # The name is the file's own, so it stays out of the Markdown.
        text = f"an attribute that `{op}` doesn't declare"
        yield Limit(text, _strict(history.with_op(op)), op, attr)


def _values(op: str, attr: str, value: Value) -> Iterator[Limit]:
    having = history.with_attr(op, attr)
    # A saver lists the same few types hundreds of times.
    for item in dict.fromkeys(value) if isinstance(value, tuple) else (value,):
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
