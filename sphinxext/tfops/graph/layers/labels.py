"""Short labels for what no one scope names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from sphinxext.tfops.graph.layers.model import Layer
from sphinxext.tfops.graph.ops import layer_parts

_PRODUCTS = frozenset({*layer_parts.CONVOLUTIONS, *layer_parts.PRODUCTS})
_MAX_LENGTH = 40
_ELLIPSIS = " …"
_DIGITS = re.compile(r"\d+")
_BREAK = re.compile(r"[_/-]")
#: "block2a" of "block2a_dwconv". A number at the end only counts Keras's layers of one kind,
#: and the "2d" of "conv2d" counts nothing.
_NUMBERED_START = re.compile(r".*\d(?<!conv\d(?=d))(?<!ing\d(?=d))[a-z]?(?=[_/-][A-Za-z])")


def within(scope: str, only: Layer) -> str:
    """For a scope that holds nothing but one layer."""
    inner = (part for part in only.label.split("/") if not scope.startswith(part))
    parts = [*dict.fromkeys([scope, *inner])]
    if len(parts) <= 2 and len(label := "/".join(parts)) <= _MAX_LENGTH:
        return label
    if only.children:
        return scope
    return "/".join(parts if len(parts) <= 2 else [scope, "…", parts[-1]])


def from_to(first: str, last: str) -> str:
    """ "stage1_block1 … block4": the second end without the words that both start with."""
    first = first.partition(_ELLIPSIS)[0]
    last = last.removesuffix(_ELLIPSIS).rpartition(f"{_ELLIPSIS} ")[2]
    if first != last and len(first) + len(last) > _MAX_LENGTH / 2:
        shared = [it for it in {*_starts(first)} & {*_starts(last)} if _has_words_after(last, it)]
        last = last[max((len(it) + 1 for it in shared), default=0) :]
    is_short = len(first) + len(last) <= _MAX_LENGTH
    return f"{first}{_ELLIPSIS} {last}" if is_short and first != last else first + _ELLIPSIS


def _has_words_after(label: str, start: str) -> bool:
    return label[len(start) + 1 : len(start) + 2].isalpha()


def numbered_start(layer: Layer) -> str:
    found = None if layer.is_block else _NUMBERED_START.match(layer.label[:200])
    return found[0] if found else ""


def _starts(label: str) -> Iterator[str]:
    """ "a", "a_b" and "a_b_c" for "a_b_c"."""
    label = label.partition(_ELLIPSIS)[0][:200]
    yield from (label[: found.start()] for found in _BREAK.finditer(label, 1))
    yield label


def is_named_by_default(layer: Layer) -> bool:
    """As "re_lu_3" is, and "block1_relu" is not."""
    letters = _DIGITS.sub("", layer.label[:200].lower()).replace("_", "")
    names = (layer.kind.name, *(step.op for step in layer.steps[:1]))
    return letters.startswith("tf.") or any(
        _DIGITS.sub("", name.lower()).startswith(letters) for name in names
    )


def count_starts(layers: Iterable[Layer]) -> Counter[str]:
    return Counter(start for layer in layers for start in _starts(layer.label))


def block_label(run: Sequence[Layer], starts: Counter[str]) -> str:
    """ "block1_conv" and "block1_relu" make "block1", if no neighbour starts so too.

    `starts` counts the run's labels and its neighbours'.
    """
    named = [layer for layer in run if not is_named_by_default(layer)]
    leads = [layer for layer in run if _leads(layer)] or named or run
    if len(named) > 1 and (stem := _stem(named, starts)):
        return stem
    if len(leads) == 1 and not leads[0].is_block:
        return leads[0].label.partition(_ELLIPSIS)[0] + _ELLIPSIS
    return from_to(leads[0].label, (run[-1] if run[-1] in named[-1:] else leads[-1]).label)


def _leads(layer: Layer) -> bool:
    is_minor = layer.kind.is_recognised and "Normalization" in layer.kind.name
    has_weights = layer.kind.is_recognised and (layer.weights or layer.shares_with)
    # A file may hold no weights, and an unknown size leaves no count.
    has_product = any(step.op in _PRODUCTS for step in layer.steps)
    return bool(layer.children or has_weights or has_product) and not is_minor


def _stem(layers: Sequence[Layer], starts: Counter[str]) -> str:
    own = count_starts(layers)
    shared = (start for start, count in own.items() if count == len(layers) == starts[start])
    stem = max(shared, key=len, default="")
    rests = [layer.label.partition(_ELLIPSIS)[0][len(stem) + 1 :] for layer in layers]
    is_series = any(rest[:1].isdigit() for rest in rests) and not re.search(r"\d", stem)
    if not stem or is_series:
        return ""
    # A block never takes the label of a layer, by which notes and options find that layer.
    return stem + _ELLIPSIS if "" in rests else stem
