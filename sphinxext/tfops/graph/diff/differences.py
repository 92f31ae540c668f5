"""How two layers, or two nodes, that stand for each other differ in themselves."""

from collections import Counter
from collections.abc import Iterator

from sphinxext.tfops.graph.diff.arguments import AXIS
from sphinxext.tfops.graph.diff.fusing import is_unfolded_norm
from sphinxext.tfops.graph.diff.model import Difference, remark
from sphinxext.tfops.graph.diff.units import Insides, Trait, Traits, Unit, is_linear
from sphinxext.tfops.graph.layers.model import Kind
from sphinxext.tfops.values import Shape, Value


def differences(old: Unit, new: Unit, is_same_exporter: bool) -> list[Difference]:
    """The first sort of difference that is found: later ones mostly repeat it in other terms."""
    before, after = old.insides, new.insides
    # A layer of no known kind is named by only its first few ops, so all of them are compared.
    is_unknown = not (old.kind.is_recognised or new.kind.is_recognised)
    is_akin = is_unknown and before and after and not {*before.ops}.isdisjoint(after.ops)
    if old.kind.name != new.kind.name and not is_akin:
        if old.activation and old.activation == new.activation:
            return [*_traits(old.traits, new.traits)]
        if not is_same_exporter and (is_unfolded_norm(old, new) or is_unfolded_norm(new, old)):
            return []
        # Without its constants, a layer may not be recognised.
        is_unread = before and after and before.lacks_values != after.lacks_values
        if is_unread and before and after and before.ops == after.ops:
            return []
        return [Difference("", str(old.kind), str(new.kind))]
    if before is None or after is None:
        return [*_traits(old.traits, new.traits)]
    # Two exporters may spell one layer with different ops, and so may one for inputs of two ranks.
    is_strict = not new.kind.is_recognised or (is_same_exporter and _ranks(before) == _ranks(after))
    shared = {*before.ops} & {*after.ops}
    has_values = before.lacks_values == after.lacks_values
    if has_values and (is_strict or before.ops == after.ops):
        shared.add("")
    first, second = (
        {key: trait for key, trait in it.traits.items() if key[0] in shared} for it in (old, new)
    )
    settings = [*_settings(old.kind, new.kind)]
    found = [*settings, *_weights(new.kind, before, after)]
    if settings:
        return [*found, *(it for it in _traits(first, second) if it.subject == "padding")]
    if not found and before.taken == after.taken:
        found += _weight_shapes(before, after)
    if not found and is_strict:
        found += _ops(before, after)
    found = found or [*_traits(first, second)]
    if not found and _ranks(before) == _ranks(after):
        found = [*_axes(before, after)]
    if not found and before.taken == after.taken:
        found = [*_sizes(before, after)][:1]
        if not found and is_strict and has_values:
            found = [it for it in _traits(before.sized, after.sized) if it.subject != AXIS]
    if not found and is_strict and has_values and before.wiring != after.wiring:
        found.append(remark("its nodes are arranged differently"))
    return found


def is_resized(old: Unit, new: Unit) -> bool:
    return bool(old.insides and new.insides and any(_sizes(old.insides, new.insides)))


def _ranks(layer: Insides) -> set[int]:
    return {len(shape.dims) for _, shape in layer.taken if shape and shape.dims is not None}


def _settings(old: Kind, new: Kind) -> Iterator[Difference]:
    before, after = dict(old.settings), dict(new.settings)
    for name in {**before, **after}:
        if before.get(name) != after.get(name):
            absent = f"{name} 1" if name in ("stride", "dilation", "multiplier") else f"no {name}"
            first, second = (side.get(name, absent) for side in (before, after))
            yield Difference("kernel" if name == "kernel" else "", first, second)
    if old.activation != new.activation:
        yield Difference("", old.activation or "linear", new.activation or "linear")


def _weights(kind: Kind, old: Insides, new: Insides) -> Iterator[Difference]:
    counts = len(old.weights), len(new.weights)
    types = [", ".join(sorted({str(dtype) for dtype, _ in it.weights})) for it in (old, new)]
    if all(counts) and types[0] != types[1]:
        yield Difference("weights", types[0], types[1])
    elif is_linear(kind) and {*counts} == {1, 2}:
        yield remark("bias added" if counts[1] == 2 else "bias removed")
    elif counts[0] != counts[1]:
        yield Difference("weight tensors", *counts)


def _ops(old: Insides, new: Insides) -> Iterator[Difference]:
    before, after = Counter(old.ops), Counter(new.ops)
    lost, gained = (
        ", ".join(f"{count:,} {op}" if count > 1 else op for op, count in it.items())
        for it in (before - after, after - before)
    )
    if lost and gained:
        yield Difference("ops", lost, gained)
    elif lost or gained:
        yield remark(f"loses {lost}" if lost else f"gains {gained}")


def _axes(old: Insides, new: Insides) -> Iterator[Difference]:
    """Unlike a size, an axis doesn't follow from an earlier change. -1 and the last are one."""
    axes = [it.sized["", AXIS].value for it in (old, new) if ("", AXIS) in it.sized]
    if len(axes) == 2 and _counted_up(axes[0], old) != _counted_up(axes[1], new):
        yield Difference(AXIS, axes[0], axes[1])


def _counted_up(axes: Value | str, layer: Insides) -> object:
    rank = max(_ranks(layer), default=0)
    items = axes if isinstance(axes, tuple) else (axes,)
    return {it + rank if isinstance(it, int) and it < 0 else it for it in items}


def _sizes(old: Insides, new: Insides) -> Iterator[Difference]:
    dtypes = old.output[0], new.output[0]
    if (all(dtypes) and dtypes[0] != dtypes[1]) or _conflict(old.output[1], new.output[1]):
        first, second = (f"{it.output[0] or ''}{it.output[1] or Shape(None)}" for it in (old, new))
        yield Difference("output", first, second)
    yield from _weight_shapes(old, new)


def _weight_shapes(old: Insides, new: Insides) -> Iterator[Difference]:
    before, after = (
        Counter(str(shape or Shape(None)) for _, shape in it.weights) for it in (old, new)
    )
    if before != after:
        yield Difference("weights", " ".join(before - after), " ".join(after - before))


def _conflict(old: Shape | None, new: Shape | None) -> bool:
    """That one file tells more of a shape is no change."""
    if not (old and new) or old.dims is None or new.dims is None:
        return False
    sizes = zip(old.dims, new.dims, strict=False)
    return len(old.dims) != len(new.dims) or any(a != b and min(a, b) >= 0 for a, b in sizes)


def _traits(old: Traits, new: Traits) -> Iterator[Difference]:
    for key in {**old, **new}:
        before, after = old.get(key, Trait("none")), new.get(key, Trait("none"))
        # As text, so that NaN equals itself.
        if repr(before.value) != repr(after.value):
            is_private = before.is_private or after.is_private
            difference = Difference(key[1], before.value, after.value, is_private)
            yield _without_shared(difference) if key == ("", "constants") else difference


def _without_shared(constants: Difference) -> Difference:
    old, new = (it if isinstance(it, tuple) else (it,) for it in (constants.old, constants.new))
    shared = {*map(repr, old)} & {*map(repr, new)}
    lost, gained = ([it for it in side if repr(it) not in shared] for side in (old, new))
    # Either of the two may be absent, if others are left out as shared.
    if len(lost) == len(gained) == 1 or (shared and len(lost) + len(gained) == 1):
        before, after = (side[0] if side else "none" for side in (lost, gained))
        return constants._replace(subject="constant", old=before, new=after)
    return constants
