"""Says what something is made of, where it is no one known layer."""

from collections import Counter
from collections.abc import Iterable, Sequence

from sphinxext.tfops.graph.layers.model import Kind, Layer
from sphinxext.tfops.graph.ops import layer_parts as parts
from sphinxext.tfops.graph.views.model import Entry
from sphinxext.tfops.values import clipped

_MAX_NAMES = 3
#: The layers that say nothing of what a block is for.
_MINOR = ("Reshape", "Flatten", "Permute", "ZeroPadding", "Dropout", "Add")
#: A shortcut may be projected and normalised on its way. The branch beside it is longer.
_MAX_SHORTCUT, _MAX_BRANCH = 2, 64


def main_ops(steps: Iterable[Entry]) -> Kind:
    """ "26 Conv2D, 9 MirrorPad, …": the most telling first, unless all are named."""
    ops = Counter(step.op for step in steps)
    telling = [op for op in ops if op not in parts.LAYOUT] or [*ops]
    if len(telling) > _MAX_NAMES:
        telling.sort(key=lambda op: (parts.plainness(op), -ops[op]))
    shown = [*telling[:_MAX_NAMES], *(op for op in telling[_MAX_NAMES:] if op in parts.BATCH_NORMS)]
    return Kind(_listed(shown, ops, len(shown) < len(telling)), is_recognised=False)


def _listed(
    names: Iterable[str], counts: Counter[str], has_more: bool, remarks: Sequence[str] = ()
) -> str:
    texts = [
        clipped(name, 60) if counts[name] == 1 else f"{counts[name]:,} {clipped(name, 60)}"
        for name in names
    ]
    texts += remarks
    return ", ".join([*texts, "…"] if has_more else texts)


def summary(leaves: Sequence[Layer]) -> Kind:
    """ "4 Conv2D, 4 BatchNormalization, residual". It never reads as the kind of one layer."""
    main = [leaf for leaf in leaves if _is_main(leaf)]
    is_vague = not any(leaf.kind.is_recognised for leaf in main)
    if is_vague and not all(leaf.kind.is_recognised for leaf in leaves):
        return main_ops(step for leaf in leaves for step in leaf.steps)
    is_residual = bool(main) and any(map(_closes_a_shortcut, leaves))
    if len(main) <= 2:
        known = [it for it in leaves if it.kind.is_recognised or it in main]
        major = [it for it in known if not it.kind.name.startswith(_MINOR)]
        main = major if len(major) > 1 else known
    counts = Counter(name for leaf in main for name in _names(leaf))
    norms = [name for name in counts if "Normalization" in name or name in parts.BATCH_NORMS]
    weighted = {leaf.kind.name for leaf in main if _is_main(leaf)}
    others = [name for name in counts if name not in norms]
    others.sort(key=lambda name: (name not in weighted, parts.plainness(name), -counts[name]))
    kept = {*others[:_MAX_NAMES], *norms}
    shown = [name for name in counts if name in kept]
    if counts.total() > 4:
        shown.sort(key=norms.__contains__)
    has_more = len(kept) < len(counts) or (counts.total() == 1 < len(leaves) and not is_residual)
    remarks = ["residual"] if is_residual else []
    return Kind(_listed(shown, counts, has_more, remarks), is_recognised=False)


def _is_main(leaf: Layer) -> bool:
    if leaf.kind.is_recognised:
        return bool(leaf.weights or leaf.shares_with) or "Normalization" in leaf.kind.name
    has_weights = bool(leaf.weights or leaf.shares_with)
    return any(
        step.op in parts.BATCH_NORMS or (has_weights and parts.plainness(step.op) == 0)
        for step in leaf.steps
    )


def _names(leaf: Layer) -> list[str]:
    kind = leaf.kind
    if kind.is_recognised:
        return [kind.activation if kind.name == "Activation" else kind.name]
    return [step.op for step in leaf.steps if parts.plainness(step.op) == 0]


def _closes_a_shortcut(leaf: Layer) -> bool:
    if leaf.kind.name != "Add" or len(leaf.sources) != 2:
        return False
    return _bypasses(*leaf.sources) or _bypasses(*leaf.sources[::-1])


def _bypasses(short: Layer | Entry, long: Layer | Entry) -> bool:
    """Whether both come from one tensor, and `short` with less work."""
    hops, work = {short: 0}, 0
    for _ in range(_MAX_SHORTCUT):
        if isinstance(short, Layer) and len(short.sources) == 1:
            work += _is_main(short)
            hops.setdefault(short := short.sources[0], work)
    distance = {long: 0}
    pending = [long]
    for item in pending:
        if item in hops:
            return distance[item] > hops[item]
        for source in item.sources[:_MAX_BRANCH] if isinstance(item, Layer) else ():
            if source not in distance and len(pending) < _MAX_BRANCH:
                distance[source] = distance[item] + 1
                pending.append(source)
    return False
