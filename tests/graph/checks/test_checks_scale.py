"""Graphs whose size would show recursion, or work that is not linear."""

from sphinxext.tfops.graph.checks import check_graph
from sphinxext.tfops.graph.model import Format, Function, Graph, Node
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.registry.model import Arg, Op
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.values import DType

FLOAT = DType("float32")
SOURCE = Node("n0", "Placeholder", attrs={"dtype": FLOAT})


def program_of(nodes, functions=()):
    return Program(Graph(Format.GRAPH_DEF, tuple(nodes), tuple(functions)), Registry())


def rules_of(nodes, functions=()):
    return [finding.rule for finding in check_graph(program_of(nodes, functions))]


def chain(length):
    return [Node(f"n{index + 1}", "Neg", (f"n{index}",), {"T": FLOAT}) for index in range(length)]


def function(name, nodes):
    return Function(Op(name, (Arg("a", FLOAT),)), tuple(nodes), {}, {}, {}, {})


def test_a_long_chain_in_reverse_order():
    assert rules_of([*reversed(chain(50_000)), SOURCE]) == []


def test_a_long_cycle_is_one_short_finding():
    closing = Node("n0", "Neg", ("n50000",), {"T": FLOAT})
    [finding] = check_graph(program_of([closing, *chain(50_000)]))
    assert finding.rule == "cycle"
    assert "49,992 more" in finding.message


def test_a_node_with_many_inputs():
    total = Node("total", "AddN", ("n0",) * 10_000, {"T": FLOAT, "N": 10_000})
    assert rules_of([SOURCE, total]) == []


def test_a_huge_count_is_not_expanded():
    total = Node("total", "AddN", ("n0",), {"T": FLOAT, "N": 10**12})
    assert rules_of([SOURCE, total]) == ["input-count"]


def test_many_references_to_a_long_list():
    pieces = Node("pieces", "Unpack", ("a",), {"T": FLOAT, "num": 100_000})
    attrs = {"T": FLOAT, "N": 100_000}
    totals = [Node(f"total{index}", "AddN", ("pieces:output",), attrs) for index in range(500)]
    program = program_of([], [function("F", [pieces, *totals])])
    assert check_graph(program) == []
    body = program.body(program.functions["F"])
    assert sum(len(wired.inputs) for wired in body.nodes) < 2_000_000


def test_a_fault_at_the_end_of_many_calls_is_refused():
    functions = [function(f"F{it}", [Node("call", f"F{it + 1}", ("a",))]) for it in range(2_000)]
    [finding] = check_graph(program_of([SOURCE, Node("call", "F0", ("n0",))], functions))
    assert (finding.severity, finding.rule, finding.function) == ("refused", "unknown-op", "F1999")


def test_many_different_unknown_ops():
    nodes = [Node(f"n{index}", f"Custom{index}") for index in range(20_000)]
    assert rules_of(nodes) == ["unknown-op"] * 20_000
