"""Whatever a file holds, these rules answer, refuse or are unsure; they raise nothing else."""

from contextlib import suppress
from random import Random

import pytest

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.table import cost_rule, shape_rule
from sphinxext.tfops.graph.shapes.facts import Fact, MisfitError
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry import bundled

MODULES = (
    "convolutions",
    "pooling",
    "nn",
    "images",
    "signal",
    "rnn",
    "quantization",
    "xla_products",
)
NUMBERS = (0, 1, 1, 1, 1, 2, 2, 3, 4, -1, -9, 1 << 62)


def any_fact(random):
    if random.random() < 0.3:
        value = tuple(
            random.choice([*NUMBERS, None, Unknown()]) for _ in range(random.choice([0, 1, 2, 4]))
        )
        return Fact(() if len(value) == 1 else (len(value),), value)
    rank = random.choice([None, 0, 0, 1, 2, 3, 4, 4, 4, 5])
    return Fact(
        None
        if rank is None
        else tuple(random.choice([0, 1, 2, 4, 4, 1 << 62, Unknown()]) for _ in range(rank))
    )


def any_value(random, attr):
    if attr.kind == "list(int)":
        return tuple(random.choice(NUMBERS) for _ in range(random.choice([0, 4, 4, 4, 5, 8])))
    if attr.kind == "list(float)":
        return tuple(
            random.choice([1.0, 1.0, 1.5, 0.0, float("inf"), float("nan")]) for _ in range(4)
        )
    if attr.kind == "string":
        return random.choice(
            [b"", b"\xff", *[b"SAME", b"VALID", b"NCHW", b"NHWC"] * 2, b"EXPLICIT", b"NCHW_VECT_C"]
        )
    return random.choice(NUMBERS) if attr.kind == "int" else random.random() < 0.5


@pytest.mark.parametrize("module", MODULES)
def test_nonsense_raises_nothing_unexpected(module, trials=60):
    random, answers = Random(module), 0
    for op, rule in shape_rule.by_op.items():
        definition = bundled.op(op)
        for _ in range(trials if definition and rule.__module__.endswith(f".{module}") else 0):
            chosen = [
                (name, attr)
                for name, attr in definition.attrs.items()
                if attr.default is None or random.random() < 0.2
            ]
            wired = Wired(
                Node("n", op, attrs={name: any_value(random, attr) for name, attr in chosen}),
                definition,
            )
            node, outputs = Operands(wired, [any_fact(random) for _ in definition.inputs]), [Fact()]
            with suppress(MisfitError, UnsureError):
                result = rule(node)
                outputs = result if isinstance(result, list) else [result]
                answers += 1
            sizes = [size for fact in outputs for size in fact.dims or ()]
            if op in cost_rule.by_op:
                with suppress(UnsureError):
                    sizes.append(cost_rule.by_op[op](node, outputs))
            assert all(isinstance(size, Unknown) or size >= 0 for size in sizes), (op, node.inputs)
    assert answers
