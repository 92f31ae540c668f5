"""Prose, and the names of functions, from the op wrappers that TensorFlow generates for Go."""

from collections.abc import Callable, Sequence
from pathlib import Path

from sphinxext.tfops.proto.utf8 import require_utf8
from sphinxext.tfops.registry.model import Arg, Op, Prose, Source
from sphinxext.tfops.registry.sources.files import source_text
from sphinxext.tfops.registry.sources.go import gofmt
from sphinxext.tfops.registry.sources.go.comments import parse_setter, parse_wrapper
from sphinxext.tfops.registry.sources.go.syntax import Wrapper, parse_wrappers
from sphinxext.tfops.registry.sources.go.unknown import op_from_wrapper
from sphinxext.tfops.registry.sources.kinds import EXPECTED, NotASourceError
from sphinxext.tfops.registry.sources.mending import undo_renames


def read_go(path: Path, known: Callable[[str], Op | None]) -> Source:
    """Defines only the ops that `known` lacks: Go shows too little of a definition."""
    wrappers = parse_wrappers(require_utf8(source_text(path)))
    if not wrappers:
        raise NotASourceError(f"this Go file has no generated op wrappers; {EXPECTED}")
    reformatted = gofmt.was_applied(wrapper.comment for wrapper in wrappers)
    ops, prose = {}, {}
    for wrapper in wrappers:
        op = known(wrapper.op)
        if op is None:
            op = ops[wrapper.op] = op_from_wrapper(wrapper)
        prose[op.name] = _prose(wrapper, op, reformatted, path.name)
    return Source(ops, prose, {wrapper.op: wrapper.function for wrapper in wrappers})


def _registry_names(go_names: Sequence[str], args: Sequence[Arg]) -> dict[str, str]:
    names = [arg.name for arg in args]
    if len(go_names) == len(names):
        return dict(zip(go_names, names, strict=True))
    # The op has changed since, so only an equal name tells.
    equal = set(names)
    return {go: name for go in go_names if (name := go.removesuffix("_")) in equal}


def _prose(wrapper: Wrapper, op: Op, reformatted: bool, origin: str) -> Prose:
    comment = parse_wrapper(wrapper, reformatted)
    inputs = _registry_names(wrapper.inputs, op.inputs)
    outputs = _registry_names(list(wrapper.outputs), op.outputs)
    required = wrapper.required_attrs
    renamed = {**inputs, **outputs, **required}
    attrs = {required[go]: text for go, text in comment.parameters.items() if go in required}
    for setter in wrapper.setters:
        words = parse_setter(setter, reformatted)
        attrs[setter.attr] = words.description
        renamed[words.name] = setter.attr
    prose = Prose(
        origin,
        comment.summary,
        comment.description,
        {inputs[go]: text for go, text in comment.parameters.items() if go in inputs},
        {outputs[go]: text for go, text in comment.outputs.items() if go in outputs},
        attrs,
    )
    members = {*op.attrs, *(arg.name for arg in (*op.inputs, *op.outputs))}
    return undo_renames(prose, op.name, renamed, members)
