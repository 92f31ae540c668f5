"""Lists of element types, with whole families under one name."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.render.content import Inline, Link, Span, code, joined

_SIGNED = ("int8", "int16", "int32", "int64")
_UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
#: A wider family stands before its parts.
FAMILIES = {
    "all floats": ("float16", "bfloat16", "float32", "float64"),
    "all integers": (*_SIGNED, *_UNSIGNED),
    "signed integers": _SIGNED,
    "unsigned integers": _UNSIGNED,
    "all complex": ("complex64", "complex128"),
    "all quantized": ("qint8", "quint8", "qint16", "quint16", "qint32"),
    "all 8-bit floats": (
        *("float8_e5m2", "float8_e4m3fn", "float8_e4m3fnuz"),
        *("float8_e4m3b11fnuz", "float8_e5m2fnuz"),
    ),
}
_RANKS = {dtype: rank for rank, dtype in enumerate(dict.fromkeys(sum(FAMILIES.values(), ())))}


def dtype_list(dtypes: Sequence[str]) -> Iterator[Inline]:
    left = set(dtypes)
    ranked: list[tuple[int, Inline]] = []
    for name, members in FAMILIES.items():
        if left.issuperset(members):
            left.difference_update(members)
            ranked.append(
                (_RANKS[members[0]], Span(name, "tf-family", Link("", ", ".join(members))))
            )
    ranked += [
        (_RANKS.get(it, len(_RANKS)), code(it)) for it in dict.fromkeys(dtypes) if it in left
    ]
    return joined(item for _, item in sorted(ranked, key=lambda pair: pair[0]))
