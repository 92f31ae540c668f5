"""A file may hold any number, and no rule may crash on it or work by its size."""

from math import prod
from random import Random

import pytest

pytest.importorskip("tensorflow")

from rule_calls import ops_of

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.operands import Operands, UnsureError
from sphinxext.tfops.graph.ops.table import cost_rule, shape_rule
from sphinxext.tfops.graph.shapes.facts import MAX_ELEMENTS, UNKNOWN, Fact, MisfitError
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.values import DType, Shape

NUMBERS = [0, 0, 1, 1, 1, 2, 2, 3, -1, -1, -2, 1 << 31, (1 << 63) - 1, -(1 << 63)]
TEXTS = [b"NHWC", b"ab,bc->ac", b"...a->a...", b"a,a->aa", b"", b"\xff"]


def wild_fact(random):
    if random.random() < 0.1:
        return UNKNOWN
    rank = random.choice([0, 0, 1, 1, 1, 2, 2, 3, 4])
    dims = tuple(random.choice([0, 1, 1, 2, 2, 2, 3, 1 << 62, Unknown()]) for _ in range(rank))
    if any(isinstance(size, Unknown) for size in dims) or prod(dims) > MAX_ELEMENTS:
        return Fact(dims)
    others = [[], [], [None, Unknown()], [0.5, 1e300, float("nan"), float("inf"), True]]
    pool = NUMBERS + 3 * random.choice(others)
    return Fact(dims, tuple(random.choice(pool) for _ in range(prod(dims))))


def wild_node(random, op):
    values = {
        "int": random.choice,
        "bool": lambda _: random.random() < 0.5,
        "list(int)": lambda pool: (random.choice(pool),),
        "string": lambda _: random.choice(TEXTS),
        "type": lambda _: DType(random.choice(["int32", "int64", "float32", "bool", "string"])),
        "shape": lambda _: Shape(random.choice([None, (), (-1, 2), (2,)])),
    }
    definition = bundled.op(op)
    attrs = {
        name: values[it.kind](NUMBERS) for name, it in definition.attrs.items() if it.kind in values
    }
    attrs |= {it.number_attr: random.randint(1, 3) for it in definition.inputs if it.number_attr}
    count = sum(attrs.get(it.number_attr, 1) for it in definition.inputs)
    wired = Wired(Node("n", op, attrs=attrs), definition)
    return Operands(wired, [wild_fact(random) for _ in range(count)])


def try_wild_nodes(op, count):
    random = Random(op)
    for _ in range(count):
        node = wild_node(random, op)
        try:
            result = shape_rule.by_op[op](node)
            outputs = result if isinstance(result, list) else [result]
            if op in cost_rule.by_op:
                cost_rule.by_op[op](node, outputs)
        except (MisfitError, UnsureError):
            continue
        for dims, value, _ in outputs:
            assert all(isinstance(size, Unknown) or size >= 0 for size in dims or ()), node.inputs
            assert value is None or len(value) == prod(dims) <= MAX_ELEMENTS, node.inputs


@pytest.mark.parametrize("prefix", ["arrays", "elementwise", "reductions", "linalg"])
def test_a_rule_gives_well_formed_facts_or_says_why_not(prefix):
    for op in ops_of(prefix):
        try_wild_nodes(op, 100)
