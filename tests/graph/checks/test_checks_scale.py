"""Graphs whose size would show recursion, or work that is not linear."""

import pytest
from effort import lines_run

from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.model import Format, Function, Graph, Node
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.registry.model import Arg, Op
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.values import DType, Shape

FLOAT = DType("float32")
SOURCE = Node("n0", "Placeholder", attrs={"dtype": FLOAT, "shape": Shape((2, 3))})
#: The nodes of a function.
MISFIT = [SOURCE, Node("product", "MatMul", ("n0:output:0",) * 2, {"T": FLOAT})]


def program_of(nodes, functions=()):
    return Program(Graph(Format.GRAPH_DEF, tuple(nodes), tuple(functions)), Registry())


def rules_of(program):
    return [finding.rule for finding in check_graph(Shapes(program))]


def growth(job):
    """How many times the work grows when the size grows fourfold."""
    job(10)  # It fills the caches.
    return lines_run(job, 600) / lines_run(job, 150)


def chain(length):
    return [Node(f"n{index + 1}", "Neg", (f"n{index}",), {"T": FLOAT}) for index in range(length)]


def function(name, nodes):
    return Function(Op(name, (Arg("a", FLOAT),)), tuple(nodes), {}, {}, {}, {})


def reversed_chain(size):
    return program_of([*reversed(chain(size)), SOURCE]), []


def cycle(size):
    return program_of([Node("n0", "Neg", (f"n{size}",), {"T": FLOAT}), *chain(size)]), ["cycle"]


def many_inputs(size):
    return program_of([SOURCE, Node("total", "AddN", ("n0",) * size, {"T": FLOAT, "N": size})]), []


def nested_calls(size):
    functions = [function(f"F{it}", [Node("call", f"F{it + 1}", ("a",))]) for it in range(size)]
    return program_of([SOURCE, Node("call", "F0", ("n0",))], functions), ["unknown-op"]


def unknown_ops(size):
    nodes = [Node(f"n{index}", f"Custom{index}") for index in range(size)]
    return Program(Graph(Format.GRAPH_DEF, tuple(nodes), producer=1), Registry()), [
        "unknown-op"
    ] * size


def misfits(size):
    nodes = [Node(f"m{index}", "MatMul", ("n0", "n0"), {"T": FLOAT}) for index in range(size)]
    return program_of([SOURCE, *nodes]), ["shape-mismatch"] * size


def uncalled_functions_that_share_a_deep_one(size):
    deep = [function(f"F{it}", [Node("call", f"F{it + 1}", ("a",))]) for it in range(size)]
    last = function(f"F{size}", MISFIT)
    uncalled = [function(f"G{it}", [Node("call", "F0", ("a",))]) for it in range(size)]
    return program_of([], [*deep, last, *uncalled]), ["shape-mismatch"]


def calls_of_a_long_function(size):
    calls = [Node(f"call{index}", "F", ("n0",)) for index in range(size)]
    negations = [Node(f"neg{index}", "Neg", ("a",), {"T": FLOAT}) for index in range(size)]
    long = function("F", [*negations, *MISFIT])
    return program_of([SOURCE, *calls], [long]), ["shape-mismatch"]


@pytest.mark.parametrize(
    "make",
    [
        *(reversed_chain, cycle, many_inputs, nested_calls, unknown_ops, misfits),
        *(uncalled_functions_that_share_a_deep_one, calls_of_a_long_function),
    ],
)
def test_the_work_grows_linearly(make):
    def check(size):
        program, expected = make(size)
        assert rules_of(program) == expected

    assert growth(check) < 4.4


def test_the_measure_sees_quadratic_work():
    assert growth(lambda size: [a * b for a in range(size // 10) for b in range(size // 10)]) > 12


def test_a_long_cycle_is_one_short_finding():
    [finding] = check_graph(Shapes(cycle(2_000)[0]))
    assert "1,992 more" in finding.message


def test_a_huge_count_is_not_expanded():
    total = Node("total", "AddN", ("n0",), {"T": FLOAT, "N": 10**12})
    assert rules_of(program_of([SOURCE, total])) == ["input-count"]


def test_many_references_to_a_long_list():
    pieces = Node("pieces", "Unpack", ("a",), {"T": FLOAT, "num": 100_000})
    attrs = {"T": FLOAT, "N": 100_000}
    totals = [Node(f"total{index}", "AddN", ("pieces:output",), attrs) for index in range(500)]
    program = program_of([], [function("F", [pieces, *totals])])
    assert rules_of(program) == []
    body = program.body(program.functions["F"])
    assert sum(len(wired.inputs) for wired in body.nodes) < 2_000_000


def test_a_fault_at_the_end_of_many_calls_is_refused():
    [finding] = check_graph(Shapes(nested_calls(2_000)[0]))
    assert (finding.severity, finding.rule, finding.function) == ("refused", "unknown-op", "F1999")
