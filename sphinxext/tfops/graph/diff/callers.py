"""The changes that a caller meets: signatures, inputs and outputs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar

from sphinxext.tfops.graph.diff.features import feature_changes
from sphinxext.tfops.graph.diff.model import Change, Difference, Renames, Side, end_name, remark
from sphinxext.tfops.graph.diff.units import without_counters
from sphinxext.tfops.graph.model import Port
from sphinxext.tfops.graph.ops.decoders import Feature
from sphinxext.tfops.graph.views.encodings import encoding_of
from sphinxext.tfops.graph.views.functions import saved_functions
from sphinxext.tfops.graph.views.interface import real_signatures
from sphinxext.tfops.graph.views.model import MEASURE, OPTIONAL, Terminal
from sphinxext.tfops.values import DType, Shape, clipped

T = TypeVar("T")


class _End(NamedTuple):
    dtype: DType | None
    dims: tuple[int, ...] | None
    #: "sparse", "ragged" or "composite".
    kind: str
    is_optional: bool = False

    def __str__(self) -> str:
        return f"{self.kind} {self.dtype or ''}{Shape(self.dims)}".lstrip()


class _Interface(NamedTuple):
    inputs: dict[str, _End]
    outputs: dict[str, _End]
    method: str = ""
    #: By input. They are known only of the signature whose layers are compared.
    features: Mapping[str, Sequence[Feature]] = {}

    def identity(self) -> Hashable:
        return frozenset(self.inputs.items()), frozenset(self.outputs.items()), self.method


def _ends(ends: Sequence[Port | Terminal]) -> dict[str, _End]:
    found = {}
    for end in ends:
        note = end.remark if isinstance(end, Terminal) else end.kind
        if note != MEASURE:
            kind = next((it for it in ("sparse", "ragged", "composite") if it in note), "")
            found[end_name(end)] = _End(
                end.dtype, end.shape.dims if end.shape else None, kind, OPTIONAL in note
            )
    return found


def _interfaces(side: Side, only: str) -> dict[str, _Interface]:
    """By signature. A graph that has none has one with no name."""
    graph, found = side.graph, {}
    for name in real_signatures(graph):
        signature = graph.signatures[name]
        found[name] = _Interface(
            _ends(signature.inputs), _ends(signature.outputs), signature.method
        )
    # Beside signatures, a file's functions are mostly those of its layers.
    for name in () if found else saved_functions(graph):
        function = graph.saved.functions[name]
        inputs, outputs = (
            {it.key: _End(it.dtype, it.shape.dims if it.shape else None, it.kind) for it in specs}
            for specs in (function.inputs, function.outputs)
        )
        found[name] = _Interface(inputs, outputs)
    if view := side.offer:
        method = found[view.signature].method if view.signature in found else ""
        features = {end_name(one): encoding_of(one).features for one in view.inputs}
        found[view.signature] = _Interface(
            _ends(view.inputs), _ends(view.outputs), method, features
        )
    return {name: one for name, one in found.items() if name == only or not only}


def interface_changes(old: Side, new: Side, only: str, renames: Renames) -> Iterator[Change]:
    before, after = _interfaces(old, only), _interfaces(new, only)
    if old.view and new.view and "" in (old.view.signature, new.view.signature):
        # Only one of the files names what it offers, so these stand for each other.
        yield from _end_changes(before[old.view.signature], after[new.view.signature], renames)
        return
    pairs = {name: name for name in before if name in after}
    added = {name: after[name] for name in after if name not in before}
    gone = {name: before[name] for name in before if name not in after}
    pairs |= (renamed := _alike(gone, added, _Interface.identity))
    for name in gone:
        if name in renamed:
            del added[renamed[name]]
            yield _renamed("signature", name, renamed[name])
        else:
            yield Change("removed", "signature", name, is_breaking=True)
    yield from (Change("added", "signature", name) for name in added)
    # Keras offers one function under two signatures, and a change to it is one change.
    where: dict[Change, list[str]] = defaultdict(list)
    for earlier, name in pairs.items():
        first, second = before[earlier], after[name]
        if first.method and second.method not in ("", first.method):
            method = Difference("method", first.method, second.method)
            yield Change("changed", "signature", name, "", (method,), is_breaking=True)
        for change in _end_changes(first, second, renames):
            where[change].append(name)
    for change, names in where.items():
        yield change if len(names) == len(pairs) else change._replace(signatures=tuple(names))


def _alike(
    gone: Mapping[str, T], added: Mapping[str, T], key_of: Callable[[T], Hashable]
) -> dict[str, str]:
    """For each name that is gone, a new one for the same thing."""
    waiting: dict[Hashable, list[str]] = defaultdict(list)
    for name in reversed([*added]):
        waiting[key_of(added[name])].append(name)
    return {name: alike.pop() for name, it in gone.items() if (alike := waiting[key_of(it)])}


def _renamed(what: Literal["signature", "input", "output"], old: str, new: str) -> Change:
    is_counted = what != "signature" and without_counters(old) == without_counters(new)
    words = f"{'renumbered' if is_counted else 'renamed'} from {clipped(old)}"
    return Change("changed", what, new, "", (remark(words),), is_breaking=True)


def _end_changes(old: _Interface, new: _Interface, renames: Renames) -> list[Change]:
    changes = [*_side_changes("input", old.inputs, new.inputs, renames, is_freer=False)]
    # An input that takes any batch size gives outputs of any batch size.
    is_freer = any(it.change == "changed" and not it.is_breaking for it in changes)
    changes += _side_changes("output", old.outputs, new.outputs, renames, is_freer=is_freer)
    for name, before in old.features.items():
        now = name if name in new.features else renames.get(("input", name), "")
        if before and (after := new.features.get(now)):
            changes += feature_changes(now, before, after)
    return changes


def _side_changes(
    what: Literal["input", "output"],
    old: dict[str, _End],
    new: dict[str, _End],
    renames: Renames,
    *,
    is_freer: bool,
) -> Iterator[Change]:
    gone = {name: old[name] for name in old if name not in new}
    added = {name: new[name] for name in new if name not in old}
    # The graph tells which is which. Where it doesn't, the types do.
    pairs = {name: it for name in gone if (it := renames.get((what, name), "")) in added}
    if len(gone) > 1 or len(added) > 1:
        pairs = {
            name: it for name, it in pairs.items() if _is_akin(name, gone[name], it, added[it])
        }
    for name, other in pairs.items():
        del gone[name], added[other]
    for name, other in _alike(gone, added, lambda end: end).items():
        pairs[name] = other
        del gone[name], added[other]
    for name, before in old.items():
        if name in gone:
            yield Change("removed", what, name, str(before), is_breaking=True)
            continue
        after = new[pairs.get(name, name)]
        change = (
            _renamed(what, name, pairs[name]) if name in pairs else Change("changed", what, name)
        )
        if after != before and _is_other(what, before, after):
            texts = [f"{it}, optional" if it.is_optional else str(it) for it in (before, after)]
            change = change._replace(
                differences=(*change.differences, Difference("", texts[0], texts[1])),
                is_breaking=change.is_breaking or not _fits(what, before, after, is_freer),
            )
        if change.differences:
            yield change
    for name, end in added.items():
        is_needed = what == "input" and not end.is_optional
        yield Change("added", what, name, str(end), is_breaking=is_needed)


def _is_akin(name: str, before: _End, new_name: str, after: _End) -> bool:
    """Where several ends came and went, one counts as renamed only if its type or name agrees."""
    ranks = {len(it.dims) for it in (before, after) if it.dims is not None}
    is_alike = before.dtype == after.dtype and len(ranks) < 2
    return is_alike or without_counters(name) == without_counters(new_name)


def _fits(what: str, before: _End, after: _End, is_freer: bool) -> bool:
    """Whether a caller of the old one can use the new one."""
    if (before.dtype, before.kind) != (after.dtype, after.kind):
        return False
    if what == "input":
        return _covers(after.dims, before.dims) and after.is_optional >= before.is_optional
    return _covers(before.dims, after.dims) or (is_freer and _covers(after.dims, before.dims))


def _is_other(what: str, before: _End, after: _End) -> bool:
    """That an output's rank couldn't be inferred is no change of the model."""
    if what == "output" and None in (before.dims, after.dims):
        return before._replace(dims=None) != after._replace(dims=None)
    return True


def _covers(wide: tuple[int, ...] | None, narrow: tuple[int, ...] | None) -> bool:
    if wide is None or narrow is None:
        return wide is None
    return len(wide) == len(narrow) and all(a in (-1, b) for a, b in zip(wide, narrow, strict=True))
