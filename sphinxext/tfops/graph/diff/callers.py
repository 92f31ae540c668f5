"""The changes that a caller meets: signatures, inputs, outputs, and what must be installed."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sphinxext.tfops.graph.compat.needs import Needs
from sphinxext.tfops.graph.diff.model import Change, Difference, Side
from sphinxext.tfops.graph.model import Port
from sphinxext.tfops.graph.views.functions import saved_functions
from sphinxext.tfops.graph.views.interface import real_signatures
from sphinxext.tfops.graph.views.model import MEASURE, OPTIONAL, Terminal
from sphinxext.tfops.registry.history import version_text
from sphinxext.tfops.values import DType, Shape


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


def _ends(ends: Sequence[Port | Terminal]) -> dict[str, _End]:
    found = {}
    for end in ends:
        remark = end.remark if isinstance(end, Terminal) else end.kind
        if remark != MEASURE:
            kind = next((it for it in ("sparse", "ragged", "composite") if it in remark), "")
            name = (end.key or "".join(end.tensors[:1])).removesuffix(":0")
            found[name] = _End(
                end.dtype, end.shape.dims if end.shape else None, kind, OPTIONAL in remark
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
    if view := side.view:
        method = found[view.signature].method if view.signature in found else ""
        found[view.signature] = _Interface(_ends(view.inputs), _ends(view.outputs), method)
    return {name: one for name, one in found.items() if name == only or not only}


def interface_changes(old: Side, new: Side, only: str) -> Iterator[Change]:
    before, after = _interfaces(old, only), _interfaces(new, only)
    if old.view and new.view and "" in (old.view.signature, new.view.signature):
        # Only one of the files names what it offers, so these stand for each other.
        yield from _end_changes(before[old.view.signature], after[new.view.signature], "")
        return
    added = [name for name in after if name not in before]
    for name, interface in before.items():
        if name in after:
            yield from _end_changes(interface, after[name], name if len(before) > 1 else "")
            if interface.method and after[name].method not in ("", interface.method):
                method = Difference("method", interface.method, after[name].method)
                yield Change("changed", "signature", name, "", [method], is_breaking=True)
        else:
            yield Change("removed", "signature", name, is_breaking=True)
    yield from (Change("added", "signature", name) for name in added)


def _end_changes(old: _Interface, new: _Interface, signature: str) -> Iterator[Change]:
    changes = [*_side_changes("input", old.inputs, new.inputs, is_freer=False)]
    # An input that takes any batch size gives outputs of any batch size.
    is_freer = any(it.change == "changed" and not it.is_breaking for it in changes)
    changes += _side_changes("output", old.outputs, new.outputs, is_freer=is_freer)
    return (change._replace(signature=signature) for change in changes)


def _side_changes(
    what: Literal["input", "output"], old: dict[str, _End], new: dict[str, _End], *, is_freer: bool
) -> Iterator[Change]:
    gone, added = [it for it in old if it not in new], [it for it in new if it not in old]
    for name, before in old.items():
        if name in new and (after := new[name]) != before and _is_other(what, before, after):
            is_same_type = (before.dtype, before.kind) == (after.dtype, after.kind)
            if what == "input":
                fits = _covers(after.dims, before.dims) and after.is_optional >= before.is_optional
            else:
                fits = _covers(before.dims, after.dims) or (
                    is_freer and _covers(after.dims, before.dims)
                )
            texts = [f"{it}, optional" if it.is_optional else str(it) for it in (before, after)]
            yield Change(
                "changed",
                what,
                name,
                "",
                [Difference("", texts[0], texts[1])],
                not (is_same_type and fits),
            )
    by_type: dict[_End, list[str]] = {}
    for name in reversed(added):
        by_type.setdefault(new[name], []).append(name)
    renamed = set()
    for name in gone:
        if alike := by_type.get(old[name]):
            renamed.add(other := alike.pop())
            yield Change("changed", what, other, "", [Difference("renamed", name, other)], True)
        else:
            yield Change("removed", what, name, str(old[name]), is_breaking=True)
    for name in added:
        if name not in renamed:
            is_needed = what == "input" and not new[name].is_optional
            yield Change("added", what, name, str(new[name]), is_breaking=is_needed)


def _is_other(what: str, before: _End, after: _End) -> bool:
    """That an output's rank couldn't be inferred is no change of the model."""
    if what == "output" and None in (before.dims, after.dims):
        return before._replace(dims=None) != after._replace(dims=None)
    return True


def _covers(wide: tuple[int, ...] | None, narrow: tuple[int, ...] | None) -> bool:
    if wide is None or narrow is None:
        return wide is None
    return len(wide) == len(narrow) and all(a in (-1, b) for a, b in zip(wide, narrow, strict=True))


def needs_changes(old: Side, new: Side) -> Iterator[Change]:
    runtimes = ["TensorFlow" if side.graph.loaders else "TensorFlow.js" for side in (old, new)]
    if runtimes[0] != runtimes[1]:
        yield Change(
            "changed", "needs", runtimes[1], "", [Difference("", runtimes[0], runtimes[1])], True
        )
    if "TensorFlow.js" in runtimes:
        return
    # Whether an exporter writes default attributes out is no change of the model.
    first, second = (it.needs.release_if_stripped or it.needs.release for it in (old, new))
    if first != second:
        texts = [f"{version_text(release)} or later" for release in (first, second)]
        yield Change(
            "changed",
            "needs",
            "TensorFlow",
            "",
            [Difference("", texts[0], texts[1])],
            second > first,
        )
    last, next_last = old.needs.last_release, new.needs.last_release
    if last != next_last:
        texts = [version_text(it) if it else "any" for it in (last, next_last)]
        is_lower = next_last is not None and (last is None or next_last < last)
        difference = Difference("latest release", texts[0], texts[1])
        yield Change("changed", "needs", "TensorFlow", "", [difference], is_lower)
    before, after = _besides_tensorflow(old.needs), _besides_tensorflow(new.needs)
    yield from (
        Change("added", "needs", it, after[it], (), True) for it in after if it not in before
    )
    yield from (Change("removed", "needs", it, before[it]) for it in before if it not in after)


def _besides_tensorflow(needs: Needs) -> dict[str, str]:
    """Each with what it is needed for."""
    found = {package.title: f"for {', '.join(ops[:5])}" for package, ops in needs.packages.items()}
    found |= dict.fromkeys((*needs.custom_ops, *needs.unknown_ops), "a custom op")
    found |= dict.fromkeys(needs.python_types, "a Python type")
    for name, is_needed, why in (
        (
            "the Python process that built it",
            needs.python_ops,
            f"for {', '.join(needs.python_ops)}",
        ),
        ("XLA", needs.xla, ""),
        ("tf_keras", needs.keras_2, "to load it in Python"),
    ):
        if is_needed:
            found[name] = why
    return found
