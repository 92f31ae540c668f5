"""Ops, the prose about them, and what a source contributes."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from sphinxext.tfops.errors import Diagnostic
from sphinxext.tfops.values import DType, Value

Side: TypeAlias = Literal["inputs", "outputs"]
SIDES: tuple[Side, ...] = ("inputs", "outputs")


class Arg(NamedTuple):
    """An input or output. One of `dtype`, `type_attr` and `type_list_attr` gives its type."""

    name: str
    dtype: DType | None = None
    type_attr: str = ""
    number_attr: str = ""
    type_list_attr: str = ""
    is_ref: bool = False
    #: What a variant or resource handle stands for ("dataset"), where the definition says.
    holds: str = ""

    @property
    def is_list(self) -> bool:
        return bool(self.number_attr or self.type_list_attr)


class Attr(NamedTuple):
    name: str
    #: As the registry spells it: "int", "type", "list(string)".
    kind: str
    #: None when the attribute is required.
    default: Value = None
    allowed: tuple[DType | bytes, ...] = ()
    #: The least value of an int, or the least length of a list.
    minimum: int | None = None


class Deprecation(NamedTuple):
    #: TensorFlow refuses the op in graphs whose producer version is this or later.
    version: int
    #: The definition's own words. The bundled registry has only the name of the replacement.
    explanation: str


class Op(NamedTuple):
    name: str
    inputs: tuple[Arg, ...] = ()
    outputs: tuple[Arg, ...] = ()
    attrs: Mapping[str, Attr] = {}
    control_outputs: tuple[str, ...] = ()
    deprecation: Deprecation | None = None
    #: The OpDef's boolean fields that are set, such as "is_stateful".
    flags: frozenset[str] = frozenset()
    #: Known only from a binding, which shows neither the types of arguments nor the flags.
    is_partial: bool = False

    @property
    def is_stateful(self) -> bool:
        return "is_stateful" in self.flags


class Prose(NamedTuple):
    """A source's words on one op, in Markdown, keyed by the registry's names."""

    #: Where the words come from, for readers: "TensorFlow 2.21's api_def files (Apache-2.0)".
    #: Never a path of the build machine.
    origin: str
    summary: str = ""
    description: str = ""
    inputs: Mapping[str, str] = {}
    outputs: Mapping[str, str] = {}
    attrs: Mapping[str, str] = {}


class Kernel(NamedTuple):
    """One registration in C++. Where it can't be read it has no device, and perhaps no op."""

    op: str = ""
    device: str = ""
    #: Type attributes, each with the one dtype that the kernel takes for it.
    types: tuple[tuple[str, str], ...] = ()
    is_labelled: bool = False
    #: It stands in an ``#if`` that the build decides.
    is_conditional: bool = False


class Source(NamedTuple):
    """What one file or folder says about ops."""

    ops: Mapping[str, Op] = {}
    prose: Mapping[str, Prose] = {}
    go_functions: Mapping[str, str] = {}
    diagnostics: tuple[Diagnostic, ...] = ()
    kernels: tuple[Kernel, ...] = ()
