"""Holds a signature against TensorFlow on random nodes."""

from collections.abc import Iterator
from math import prod
from random import Random
from typing import Any

from maintain.shape_probes import INTEGERS, Given, Probe, Prober, Sizes, dtypes_of, make_attrs, run
from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.helpers.patterns import (
    Pattern,
    Term,
    is_run,
    patterns,
    signature_rule,
)
from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import ShapeRule
from sphinxext.tfops.graph.shapes.facts import MAX_ELEMENTS, Fact, MisfitError
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.model import Op
from sphinxext.tfops.values import DType, Shape

# Kernels of other categories may touch files or the network, or wait for a peer.
_RUN_CATEGORIES = {
    *("arrays", "images", "linalg", "logic", "math", "nn", "parsing", "quantization", "ragged"),
    *("random", "reductions", "rnn", "signal", "sparse", "strings", "summaries"),
}


def _sizes(random: Random, least: int, most: int) -> list[int]:
    return [random.randint(1, 4) for _ in range(random.randint(least, most))]


def _fitting(random: Random, pattern: Pattern, names: dict[Term, list[int]]) -> list[int]:
    dims = []
    for term in pattern.terms:
        most = min(pattern.most - pattern.least, random.choice([1, 2, 3, 5]))
        sizes = _sizes(random, 0, most) if is_run(term) else _sizes(random, 1, 1)
        if isinstance(term, int):
            sizes = [term]
        elif term not in ("*", "?"):
            sizes = names.setdefault(term, sizes)
        if str(term).startswith("~"):
            sizes = [random.choice([size, size, 1]) for size in sizes[random.randint(0, 1) :]]
        dims += sizes
    return dims


def _spoil(random: Random, dims: list[int]) -> None:
    choice = random.randrange(5)
    if choice == 0:
        dims[:] = _sizes(random, 0, 5)
    elif choice == 1 or not dims:
        dims.insert(random.randint(0, len(dims)), random.randint(1, 3))
    elif choice == 2:
        del dims[random.randrange(len(dims))]
    else:
        dims[random.randrange(len(dims))] = random.choice([1, 2, 3, 4, 5, 8, 12])


def _probe(random: Random, op: Op, inputs: list[Pattern], faults: int, blur: float) -> Probe:
    """A node that fits the patterns but for `faults` changes. `blur` is the share of unknowns."""
    attrs = make_attrs(op, random, random.randint(1, 3))
    names: dict[Term, list[int]] = {}
    dtypes = [dtypes_of(arg, attrs) for arg in op.inputs]
    shapes = [
        [_fitting(random, pattern, names) for _ in types]
        for pattern, types in zip(inputs, dtypes, strict=True)
    ]
    for _ in range(faults if shapes else 0):
        _spoil(random, random.choice(random.choice(shapes)))

    def given(dims: list[int], pattern: Pattern, may_be_constant: bool) -> Given:
        if may_be_constant and pattern.gives and faults and random.random() < 0.2:
            return Given((), (-1,))  # Some ops take this for a shape of unknown rank.
        is_constant = random.random() < 0.5 or (pattern.gives and not blur)
        if may_be_constant and is_constant and prod(dims) <= MAX_ELEMENTS:
            least = -2 if faults and random.random() < 0.5 else 1
            return Given(tuple(dims), tuple(random.randint(least, 4) for _ in range(prod(dims))))
        if random.random() < blur / 2:
            return Given(is_held=pattern.is_held)
        sizes = tuple(None if random.random() < blur else size for size in dims)
        return Given(sizes, is_held=pattern.is_held)

    tensors = [
        [
            given(dims, pattern, dtype in INTEGERS and not arg.is_ref)
            for dims, dtype in zip(arg_shapes, types, strict=True)
        ]
        for arg, pattern, arg_shapes, types in zip(op.inputs, inputs, shapes, dtypes, strict=True)
    ]
    return Probe(op, attrs, tensors)


def _fact(given: Given) -> Fact:
    dims = None if given.dims is None else tuple(size or Unknown() for size in given.dims)
    return Fact((), None, (Fact(dims),)) if given.is_held else Fact(dims, given.value)


def _value(kind: str, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_value(kind[5:-1], item) for item in value)
    if kind == "shape":
        return Shape(None if value is None else tuple(size or -1 for size in value))
    return DType(value) if kind == "type" else value


def _predicted(rule: ShapeRule, probe: Probe) -> list[Sizes] | None:
    attrs = {name: _value(probe.op.attrs[name].kind, it) for name, it in probe.attrs.items()}
    wired = Wired(Node("n", probe.op.name, attrs=attrs), probe.op)
    wired.output_slots = wired.slots(probe.op.outputs)
    facts = [_fact(given) for tensors in probe.inputs for given in tensors]
    try:
        result = rule(Operands(wired, facts))
    except MisfitError:
        return None
    return [
        None if dims is None else tuple(it if isinstance(it, int) else None for it in dims)
        for dims, _, _ in (result if isinstance(result, list) else [result])
    ]


def _implies(precise: Sizes, vague: Sizes) -> bool:
    if vague is None or precise is None:
        return vague is None
    return len(precise) == len(vague) and all(
        other in (None, size) for size, other in zip(precise, vague, strict=True)
    )


def _report(probe: Probe, ours: object, theirs: object) -> str:
    inputs = [given[: 2 if given.value else 1] for tensors in probe.inputs for given in tensors]
    return f"ours {ours}, TensorFlow's {theirs}, for {inputs} {probe.attrs}"


def wrong_inferences(
    op: Op, signature: str, seed: int, count: int, rule: ShapeRule | None = None
) -> Iterator[str]:
    """The verdicts must be equal. We may know more only where an input is partly unknown.

    With a written `rule`, the signature only says what inputs to make.
    """
    prober, rule = Prober(op), rule or signature_rule(signature)
    random, (inputs, _) = Random(f"{seed} {op.name}"), patterns(signature)
    for number in range(count):
        blur = random.choice([0, 0, 0.2, 0.5])
        probe = _probe(random, op, inputs, (0, 1, 0, 1, 2)[number % 5], blur)
        ours, theirs = _predicted(rule, probe), prober.infer(probe)
        if ours != theirs and not (blur and ours and theirs and all(map(_implies, ours, theirs))):
            yield _report(probe, ours, theirs)


def is_runnable(op: Op) -> bool:
    facts = bundled.facts(op.name)
    assert facts
    return (
        facts.category in _RUN_CATEGORIES
        and "CPU" in facts.kernels
        and not any(arg.is_ref or arg.dtype in ("resource", "variant") for arg in op.inputs)
        and not any("func" in attr.kind or "tensor" in attr.kind for attr in op.attrs.values())
    )


def real_runs(op: Op, signature: str, seed: int, count: int) -> Iterator[str]:
    """For each run that succeeds: how it belies the signature, or nothing."""
    random, (inputs, _) = Random(f"{seed} {op.name} run"), patterns(signature)
    for _ in range(count if is_runnable(op) else 0):
        probe = _probe(random, op, inputs, 0, 0)
        ours = _predicted(signature_rule(signature), probe)
        if ours is not None and (real := run(probe)) is not None:
            yield "" if all(map(_implies, real, ours)) else _report(probe, ours, real)
