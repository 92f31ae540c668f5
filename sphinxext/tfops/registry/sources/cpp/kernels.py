"""Reads the ``REGISTER_KERNEL_BUILDER`` lines of a C++ file, without compiling it."""

import re
from collections.abc import Iterator
from pathlib import Path

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry.model import Kernel
from sphinxext.tfops.registry.sources.cpp import cpp_text
from sphinxext.tfops.registry.sources.cpp.chains import REGISTRARS
from sphinxext.tfops.registry.sources.cpp.constants import Constants, UnresolvedError
from sphinxext.tfops.registry.sources.cpp.preprocessor import Preprocessor
from sphinxext.tfops.registry.sources.cpp.tokens import Cursor, Token, optional_branches, tokenize

_BUILDERS = ("REGISTER_KERNEL_BUILDER", "REGISTER_SYSTEM_KERNEL_BUILDER")
#: Names that, as a header's macros, may register kernels out of sight.
_MAY_REGISTER = re.compile(r"\b(?:TF_CALL_|REGISTER(?!_OP\b|\w*GRADIENT))")
_DEVICES = {f"DEVICE_{name}": name for name in ("CPU", "GPU", "TPU", "DEFAULT")}

_INTEGERS = "uint64 int64 uint32 uint16 int16 uint8 int8"
_FLOATS = "half bfloat16 float double"
_COMPLEX = "complex64 complex128"
_NUMBERS = f"{_INTEGERS} int32 {_FLOATS} {_COMPLEX}"
#: What ``TF_CALL_name`` covers in TensorFlow's register_types.h, outside mobile builds.
TYPE_LISTS = {
    "INTEGRAL_TYPES_NO_INT32": _INTEGERS,
    "INTEGRAL_TYPES": f"{_INTEGERS} int32",
    "FLOAT_TYPES": _FLOATS,
    "REAL_NUMBER_TYPES": f"{_INTEGERS} int32 {_FLOATS}",
    "REAL_NUMBER_TYPES_NO_BFLOAT16": f"{_INTEGERS} int32 half float double",
    "REAL_NUMBER_TYPES_NO_INT32": f"{_INTEGERS} {_FLOATS}",
    "COMPLEX_TYPES": _COMPLEX,
    "NUMBER_TYPES": _NUMBERS,
    "NUMBER_TYPES_NO_INT32": f"{_INTEGERS} {_FLOATS} {_COMPLEX}",
    "POD_TYPES": f"{_NUMBERS} bool",
    "POD_STRING_TYPES": f"{_NUMBERS} bool tstring",
    "ALL_TYPES": f"{_NUMBERS} bool tstring resource variant",
    "GPU_NUMBER_TYPES": _FLOATS,
    "GPU_NUMBER_TYPES_NO_HALF": "float double",
    "GPU_ALL_TYPES": f"{_FLOATS} {_COMPLEX} bool",
    "QUANTIZED_TYPES": "qint8 quint8 qint32",
}
#: A C++ type, without its namespace → the dtype.
_DTYPES = {
    **{name: name for name in f"{_NUMBERS} bool string resource variant".split()},
    **{name: name for name in "qint8 quint8 qint16 quint16 qint32".split()},
    **{f"{name}_t": name for name in f"{_INTEGERS} int32".split()},
    **{"half": "float16", "float": "float32", "double": "float64", "int": "int32"},
    **{"tstring": "string", "ResourceHandle": "resource", "Variant": "variant"},
    **{"complex<float>": "complex64", "complex<double>": "complex128"},
}
_NAMESPACE = re.compile(r"^(?:::)?(?:tensorflow::|tsl::|std::|Eigen::|tf::)?")
_PRELUDE = "".join(
    f"#define TF_CALL_{name}(m) {' '.join(f'm({one})' for one in types.split())}\n"
    for name, types in {**{one: one for one in _DTYPES if one.isalnum()}, **TYPE_LISTS}.items()
)


def read_kernels(path: Path) -> list[Kernel]:
    try:
        text = cpp_text(path)
        return [*dict.fromkeys(_kernels(text))] if _MAY_REGISTER.search(text) else []
    except InputError:
        return [Kernel()]


def _kernels(text: str) -> Iterator[Kernel]:
    preprocessor = Preprocessor(_BUILDERS)
    cursor = Cursor(preprocessor.run(tokenize(_PRELUDE), tokenize(text)))
    constants = Constants(cursor)
    while (token := cursor.peek()).text:
        if token.text in _BUILDERS:
            yield _kernel(cursor, constants)
            continue
        may_register = token.kind == "name" and _MAY_REGISTER.match(token.text)
        if token.text in preprocessor.watched or (may_register and token.text not in REGISTRARS):
            yield Kernel()
        constants.note_declaration()


def _kernel(cursor: Cursor, constants: Constants) -> Kernel:
    position, start = cursor.position, cursor.take()

    def expect(*texts: str) -> None:
        if not cursor.accept(*texts):
            raise UnresolvedError.by_token(cursor.peek(), start.branches)

    def string() -> str:
        expect("(")
        value = constants.evaluate(start.branches, ends=(")",))
        expect(")")
        return value.decode(errors="replace") if isinstance(value, bytes) else ""

    op, device, is_labelled, types = "", "", False, {}
    try:
        expect("(")
        if _name_before(cursor, "(").removeprefix("register_kernel::") != "Name":
            return Kernel()
        op = string()
        while cursor.accept("."):
            method = cursor.take().text
            if method == "Device" and cursor.peek(1).kind == "string":
                device = string()
            elif method == "Device":
                expect("(")
                device = _DEVICES.get(_name_before(cursor, ")"), "")
                expect(")")
            elif method == "TypeConstraint" and cursor.accept("<"):
                dtype = _DTYPES.get(_name_before(cursor, "(").removesuffix(">"))
                if dtype is None or (attr := string()) in types:
                    return Kernel(op)
                types[attr] = dtype
            elif method in ("HostMemory", "Priority", "Label"):
                is_labelled |= method == "Label"
                string()
            else:
                return Kernel(op)
        expect(",")
    except UnresolvedError:
        return Kernel(op)
    if any(optional_branches(token.branches, start.branches) for token in cursor.since(position)):
        return Kernel(op)
    return Kernel(op, device, tuple(sorted(types.items())), is_labelled, bool(start.branches))


def _name_before(cursor: Cursor, end: str) -> str:
    """Takes the tokens up to `end`, and drops their usual namespace."""
    tokens: list[Token] = []
    while cursor.peek().text not in (end, ";", ""):
        tokens.append(cursor.take())
    return _NAMESPACE.sub("", "".join(token.text for token in tokens))
