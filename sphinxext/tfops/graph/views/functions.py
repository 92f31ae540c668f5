"""Gives a saved function the placeholders and the call that a signature would have."""

from collections.abc import Sequence
from dataclasses import replace

from sphinxext.tfops.graph.model import Graph, Node, Port, Signature
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.saved import Spec
from sphinxext.tfops.graph.views.naming import UniqueNames
from sphinxext.tfops.graph.views.objects import object_nodes
from sphinxext.tfops.registry.model import Arg
from sphinxext.tfops.values import DType, Func, Shape, Value


def saved_functions(graph: Graph) -> list[str]:
    """Their paths, the one to open on first. One that takes and gives nothing comes last."""
    library = {function.name for function in graph.functions}
    saved = graph.saved.functions
    paths = [path for path, one in saved.items() if one.function in library]
    return sorted(
        paths, key=lambda path: (not saved[path].outputs, not saved[path].inputs, "~" in path)
    )


def with_signature_for(program: Program, path: str) -> Program:
    """A program that has one more signature, named `path`. Its new nodes are in ``added``."""
    graph = program.graph
    saved = graph.saved.functions[path]
    function = program.functions[saved.function]
    args, results = function.signature.inputs, function.signature.outputs
    captures = graph.saved.captures[saved.function]
    fed = args[: max(len(args) - len(captures), 0)]
    unique = UniqueNames(program.main.by_name)
    added: list[Node] = []

    def add(name: str, op: str, inputs: Sequence[str] = (), **attrs: Value) -> str:
        added.append(Node(unique.claim(name), op, tuple(inputs), attrs))
        return added[-1].name

    def placeholder(name: str, arg: Arg) -> str:
        shape = function.arg_shapes.get(arg.name, Shape(None))
        return add(
            name.replace(":", "_").lstrip("^"), traits.PLACEHOLDER, dtype=arg.dtype, shape=shape
        )

    specs = _matching(saved.inputs, fed)
    keys = [spec.key for spec in specs for _ in range(spec.tensors)]
    inputs = [placeholder(key, arg) for key, arg in zip(keys, fed, strict=True)]
    nodes = object_nodes(program)
    for number, arg in zip(captures, args[len(fed) :], strict=False):
        if number in nodes:
            inputs.append(nodes[number].node.name)
        elif variable := graph.saved.variables.get(number):
            inputs.append(
                add(variable.name, traits.HANDLE, dtype=variable.dtype, shape=variable.shape)
            )
        else:
            inputs.append(placeholder(arg.name, arg))
    types = {"Tin": _dtypes(args), "Tout": _dtypes(results)}
    call = add(
        f"{traits.STATEFUL_CALL}_{len(graph.nodes)}",
        traits.STATEFUL_CALL,
        inputs,
        f=Func(function.name),
        **types,
    )
    outputs = [f"{call}:{port}" for port in range(len(results))]
    signature = Signature(
        path,
        _ports(specs, [f"{name}:0" for name in inputs]),
        _ports(_matching(saved.outputs, results), outputs),
    )
    signatures = {**graph.signatures, path: signature}
    derived = replace(graph, nodes=(*graph.nodes, *added), signatures=signatures)
    return Program(derived, program.registry, frozenset(added))


def _dtypes(args: Sequence[Arg]) -> tuple[DType, ...]:
    return tuple(arg.dtype or DType("invalid") for arg in args)


def _matching(specs: Sequence[Spec], args: Sequence[Arg]) -> Sequence[Spec]:
    """The specs, or the function's own names where they don't account for its tensors."""
    if sum(spec.tensors for spec in specs) == len(args):
        return specs
    return [Spec(arg.name, arg.dtype) for arg in args]


def _ports(specs: Sequence[Spec], tensors: Sequence[str]) -> tuple[Port, ...]:
    rest = iter(tensors)
    return tuple(
        Port(one.key, tuple(next(rest) for _ in range(one.tensors)), one.dtype, one.shape, one.kind)
        for one in specs
    )
