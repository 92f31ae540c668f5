"""What to feed and what to fetch: from a signature, from the author, or worked out."""

from collections.abc import Sequence
from typing import NamedTuple

from sphinxext.tfops.errors import ChoiceError
from sphinxext.tfops.graph.model import Graph, Port
from sphinxext.tfops.graph.ops import training
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.views.functions import saved_functions
from sphinxext.tfops.graph.views.guess import Candidate, likely_outputs
from sphinxext.tfops.graph.views.model import ViewOptions
from sphinxext.tfops.graph.wiring import Wired

_MAX_PORTS_OF_A_GUESS = 8
_MAX_NAMES_IN_A_MESSAGE = 20


class Interface(NamedTuple):
    signature: str
    #: None when the inputs are whatever the outputs turn out to need.
    inputs: Sequence[Port] | None
    outputs: Sequence[Port]
    #: Losses and metrics: named, but not followed.
    measures: Sequence[Port] = ()


def real_signatures(graph: Graph) -> list[str]:
    """The signatures that a user calls, without those that hold the loader's own ops."""
    return [name for name in graph.signatures if not name.startswith("__saved_model_")]


def chosen_function(graph: Graph, options: ViewOptions) -> str:
    """The saved function to show, if the author names one or there is nothing else to go by."""
    if options.signature in graph.signatures:
        return ""
    signatures, functions = real_signatures(graph), saved_functions(graph)
    if options.signature and options.signature not in functions:
        existing = f"the signatures are: {', '.join(signatures)}" if signatures else "it has none"
        if functions:
            existing += (
                f". Its saved functions are: {', '.join(functions[:_MAX_NAMES_IN_A_MESSAGE])}"
            )
        raise ChoiceError(f"the graph has no signature {options.signature!r}; {existing}")
    if options.outputs:
        return ""
    return options.signature or ("" if signatures else next(iter(functions), ""))


def choose_interface(program: Program, options: ViewOptions, roles: dict[Wired, str]) -> Interface:
    graph = program.graph
    available = real_signatures(graph)
    if options.outputs:
        return Interface("", None, [output_named(program, name) for name in options.outputs])
    if available or options.signature:
        default = "serving_default" if "serving_default" in available else ""
        signature = graph.signatures[options.signature or default or available[0]]
        return Interface(signature.name, signature.inputs, signature.outputs)

    results: list[Port] = []
    measures: list[Port] = []
    for candidate in likely_outputs(program, roles):
        (measures if candidate.is_measure else results).extend(_ports_of(candidate))
    return Interface("", None, results, measures) if results else Interface("", None, measures)


def _ports_of(candidate: Candidate) -> list[Port]:
    wired = candidate.wired
    count = wired.output_count
    if training.WITH_BY_PRODUCTS.search(wired.node.op):
        count = 1
    ports = candidate.ports or range(min(max(count, 1), _MAX_PORTS_OF_A_GUESS))
    return [Port("", (f"{wired.node.name}:{port}",), None, None) for port in ports]


def output_named(program: Program, name: str) -> Port:
    """`name` is of a top-level node, or of one of its tensors."""
    (endpoint,) = program.main.endpoints(name)
    wired = program.main.by_name[endpoint.node]
    if wired.op and not wired.op.outputs and not endpoint.port:
        return Port("", (endpoint.node,), None, None)
    if wired.op and wired.output_slot(endpoint.port) is None:
        count = wired.output_count
        raise ChoiceError(f"node {endpoint.node!r} has no output {endpoint.port}; it has {count}")
    return Port("", (f"{endpoint.node}:{endpoint.port}",), None, None)
