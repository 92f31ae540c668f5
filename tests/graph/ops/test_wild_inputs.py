"""A file may hold any number, and no rule may crash on it or work by its size."""

from contextlib import suppress
from math import prod
from random import Random

import pytest

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.table import cost_rule, explanation, shape_rule
from sphinxext.tfops.graph.shapes.facts import MAX_ELEMENTS, UNKNOWN, Fact, MisfitError
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.values import DType, Shape

NUMBERS = [0, 0, 1, 1, 1, 2, 2, 3, -1, -1, -2, 1 << 31, (1 << 63) - 1, -(1 << 63)]
TEXTS = [
    *[b"NHWC", b"NCHW", b"SAME", b"VALID"] * 2,
    *(b"EXPLICIT", b"NCHW_VECT_C", b"ab,bc->ac", b"...a->a...", b"a,a->aa", b"", b"\xff"),
]
FLOATS = [1.0, 1.0, 1.5, 0.0, float("inf"), float("nan")]


def file_of(op):
    return shape_rule.by_op[op].__module__.rpartition(".")[2]


def wild_fact(random):
    if random.random() < 0.1:
        return UNKNOWN
    rank = random.choice([0, 0, 1, 1, 1, 2, 2, 3, 4, 4, 4, 5])
    dims = tuple(random.choice([0, 1, 1, 2, 2, 2, 3, 4, 1 << 62, Unknown()]) for _ in range(rank))
    if any(isinstance(size, Unknown) for size in dims) or prod(dims) > MAX_ELEMENTS:
        return Fact(dims)
    others = [[], [], [None, Unknown()], [0.5, 1e300, float("nan"), float("inf"), True]]
    pool = NUMBERS + 3 * random.choice(others)
    return Fact(dims, tuple(random.choice(pool) for _ in range(prod(dims))))


def wild_node(random, op):
    values = {
        "int": random.choice,
        "bool": lambda _: random.random() < 0.5,
        "list(int)": lambda pool: tuple(random.choices(pool, k=random.choice([0, 1, 4, 4, 5, 8]))),
        "list(float)": lambda _: tuple(random.choices(FLOATS, k=4)),
        "string": lambda _: random.choice(TEXTS),
        "type": lambda _: DType(random.choice(["int32", "int64", "float32", "bool", "string"])),
        "shape": lambda _: Shape(random.choice([None, (), (-1, 2), (2,)])),
    }
    values["list(type)"] = lambda _: (values["type"](_), values["type"](_))
    values["list(shape)"] = lambda _: tuple(map(values["shape"], range(random.randint(0, 3))))
    definition = bundled.op(op)
    attrs = {
        name: values[it.kind](NUMBERS)
        for name, it in definition.attrs.items()
        if it.kind in values and (it.default is None or random.random() < 0.4)
    }
    attrs |= {it.number_attr: random.randint(1, 3) for it in definition.inputs if it.number_attr}
    count = sum(attrs.get(it.number_attr, 1) for it in definition.inputs)
    wired = Wired(Node("n", op, attrs=attrs), definition)
    wired.output_slots = wired.slots(definition.outputs)
    return Operands(wired, [wild_fact(random) for _ in range(count)])


def answers(node):
    """Whether the op's shape rule has an answer. All that its rules say must be well formed."""
    outputs, sizes = [], []
    with suppress(MisfitError, UnsureError):
        result = shape_rule.by_op[node.op](node)
        outputs = result if isinstance(result, list) else [result]
    if node.op in cost_rule.by_op:
        with suppress(MisfitError, UnsureError):
            sizes.append(cost_rule.by_op[node.op](node, outputs or [UNKNOWN]))
    if node.op in explanation.by_op:
        with suppress(UnsureError):
            assert all(isinstance(it, str) for it in explanation.by_op[node.op](node).values())
    for dims, value, _ in outputs:
        sizes += dims or ()
        assert value is None or len(value) == prod(dims) <= MAX_ELEMENTS, (node.op, node.inputs)
    assert all(isinstance(it, Unknown) or it >= 0 for it in sizes), (node.op, node.inputs)
    return bool(outputs)


@pytest.mark.parametrize("file", sorted({*map(file_of, shape_rule.by_op)}))
def test_a_rule_gives_well_formed_facts_or_says_why_not(file):
    random = Random(file)
    ops = [op for op in shape_rule.by_op if bundled.op(op) and file_of(op) == file]
    assert sum(answers(wild_node(random, op)) for op in ops for _ in range(100))
