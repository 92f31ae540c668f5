"""Shapes as a loader infers them, which is with less knowledge than `inference` has.

A loader looks at each node once. It doesn't enter branches or loops, relates no unknown size to
another, and works out few values that are only partly known.
"""

from collections.abc import Callable, Iterator, Sequence

from sphinxext.tfops.graph.model import Function, Node
from sphinxext.tfops.graph.ops import loaders, traits
from sphinxext.tfops.graph.program import Body, Program
from sphinxext.tfops.graph.shapes import nodes
from sphinxext.tfops.graph.shapes.call import Call
from sphinxext.tfops.graph.shapes.facts import SCALAR, UNKNOWN, Fact, dims_of
from sphinxext.tfops.graph.shapes.inference import MAX_CALL_DEPTH, MAX_EXTRA_STEPS
from sphinxext.tfops.graph.shapes.sizes import Unknown
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.values import Shape


class Import:
    def __init__(self, program: Program, followed: Callable[[Node], Function | None]) -> None:
        """`followed` gives the function that the loader enters to infer a node's shapes."""
        self._program = program
        self._followed = followed
        self._entered: dict[object, Call] = {}
        self._active: set[Function] = set()
        self._steps_left = MAX_EXTRA_STEPS

    def calls(self, body: Body) -> Iterator[Call]:
        """A body that is imported as a graph, then each use of a function that it leads to."""
        stated = body.function.arg_shapes if body.function else {}
        arguments = [
            Fact(None if arg.dtype == "resource" else dims_of(stated.get(name)))
            for name, arg in body.args.items()
        ]
        yield self._run(body, arguments, is_graph=True)
        yield from self._entered.values()

    def _run(self, body: Body, arguments: Sequence[Fact], *, is_graph: bool) -> Call:
        call = Call(body, {name: [fact] for name, fact in zip(body.args, arguments, strict=False)})
        for wired in body.ordered:
            facts = self._outputs(call, wired)
            if is_graph:
                facts = _with_stated(call, wired, facts)
            call.outputs.setdefault(wired.node.name, [*map(_unrelated, facts)])
        return call

    def _outputs(self, call: Call, wired: Wired) -> list[Fact]:
        node = wired.node
        if function := self._followed(node):
            return self._results(function, call.inputs(wired))
        if node.op in traits.MERGES:
            return [Fact(nodes.merged(call, wired).dims), SCALAR]
        if node.op in traits.BRANCHES or node.op in traits.LOOPS:
            return [*map(_of_shape, _shapes(node, "output_shapes"))]
        if node.op in self._program.functions:
            return []
        facts = nodes.by_rule(self._program, call, wired)
        is_fixed = all(map(Fact.is_constant, call.inputs(wired)[1:]))
        if loaders.is_less_known_on_import(wired, has_constant_parameters=is_fixed):
            return []
        if node.op == loaders.LOOP_ENTRY and wired.attr("is_constant") is not True:
            facts = [fact._replace(dims=None) for fact in facts]
        if empty := loaders.EMPTY_ON_IMPORT.get(node.op):
            facts = [Fact((0,)) if port in empty else fact for port, fact in enumerate(facts)]
        has_value = _has_value(call, wired)
        holds = node.op == traits.HANDLE or node.op in loaders.HANDLE_CARRIERS
        return [
            Fact(dims, value if has_value else None, held if holds else ())
            for dims, value, held in facts
        ]

    def _results(self, function: Function, arguments: list[Fact]) -> list[Fact]:
        # Only a whole value is passed in.
        arguments = [it if it.is_constant() else it._replace(value=None) for it in arguments]
        key = function, *[(it.shape, it.value, *[one.shape for one in it.held]) for it in arguments]
        if key not in self._entered:
            is_too_far = self._steps_left <= 0 or len(self._active) >= MAX_CALL_DEPTH
            if function in self._active or is_too_far:
                return []
            self._steps_left -= len(function.nodes)
            self._active.add(function)
            self._entered[key] = self._run(self._program.body(function), arguments, is_graph=False)
            self._active.discard(function)
        return [fact._replace(value=None) for fact in self._entered[key].results()]


def misstates_an_empty_output(node: Node) -> bool:
    """A fault that only a loader's inference finds."""
    ports = loaders.EMPTY_ON_IMPORT.get(node.op)
    stated = enumerate(_shapes(node, "_output_shapes")) if ports else ()
    return any(port in (ports or ()) and shape.dims != (0,) for port, shape in stated)


def _shapes(node: Node, attr: str) -> list[Shape]:
    value = node.attrs.get(attr)
    return [it for it in value if isinstance(it, Shape)] if isinstance(value, tuple) else []


def _of_shape(shape: Shape) -> Fact:
    return Fact(dims_of(shape))


def _with_stated(call: Call, wired: Wired, facts: list[Fact]) -> list[Fact]:
    """Past a contradiction it goes on with the file's shapes, so that one fault is one misfit."""
    stated = _shapes(wired.node, "_output_shapes")
    is_valid = all(size >= -1 for shape in stated for size in shape.dims or ())
    if not (stated and is_valid and wired.op):
        return facts
    facts = nodes.with_stated(call, wired, facts[: wired.output_count], None)
    return [*map(_of_shape, stated)] if wired in call.misfits else facts


def _has_value(call: Call, wired: Wired) -> bool:
    op = wired.node.op
    if op == loaders.SIZE_PICKER:
        sources = call.body.data_producers(wired)
        if sources and sources[0].node.op == loaders.PICKED_FROM:
            return True
    if op in loaders.OPAQUE_VALUES:
        return False
    return op in loaders.PARTIAL_VALUES or all(map(Fact.is_constant, call.inputs(wired)))


def _unrelated(fact: Fact) -> Fact:
    """`fact` with a new unknown in the place of each."""
    dims, value, held = fact
    if dims is None:
        return Fact(held=held) if held else UNKNOWN
    value = value and tuple([Unknown() if isinstance(it, Unknown) else it for it in value])
    return Fact(dims_of(fact.shape), value, held)
