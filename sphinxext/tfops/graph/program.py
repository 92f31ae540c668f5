"""A graph and its functions, with every node wired to its inputs."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property

from sphinxext.tfops.graph.model import Function, Graph, Node
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.traits import CALLS, MERGES
from sphinxext.tfops.graph.walks import in_order
from sphinxext.tfops.graph.wiring import Endpoint, Slot, Wired
from sphinxext.tfops.registry.model import Op, Side
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.values import Func

#: The tensors that references to whole lists may add to a graph. Past it, each gives its first.
_MAX_LIST_EXPANSION = 1_000_000


class Body:
    """The nodes of the top-level graph or of one function, wired."""

    def __init__(self, program: "Program", nodes: Sequence[Node], function: Function | None):
        self.function = function
        self.args = {arg.name: arg for arg in function.signature.inputs} if function else {}
        self.nodes = [Wired(node, program.op(node.op)) for node in nodes]
        #: Where a name is used twice, the first node has it.
        self.by_name = {wired.node.name: wired for wired in reversed(self.nodes)}
        #: For ops with no definition: the outputs that references name, numbered as they appear.
        self.named_ports: dict[str, dict[str, int]] = {}
        self.program = program
        for wired in self.nodes:
            wired.output_slots = program.slots(wired, "outputs")
        for wired in self.nodes:
            for reference in wired.node.inputs:
                if reference.startswith("^"):
                    wired.controls.append(reference[1:])
                else:
                    wired.inputs += self.endpoints(reference)

    @property
    def effects(self) -> list[str]:
        """The nodes of a function that run whether or not a result depends on them."""
        return list(self.function.control_returns.values()) if self.function else []

    def endpoints(self, reference: str) -> list[Endpoint]:
        """The tensors that an input string names: in a function, perhaps a whole list."""
        if ":" not in reference or reference in self.by_name:
            return [Endpoint(reference, 0)]
        name, _, last = reference.rpartition(":")
        index = int(last) if last.isascii() and last.isdecimal() and len(last) < 20 else None
        if self.function is None or (index is not None and ":" not in name):
            return [Endpoint(reference, 0) if index is None else Endpoint(name, index)]
        output = last
        if index is not None:
            name, _, output = name.rpartition(":")
        producer = self.by_name.get(name)
        if producer and (slot := producer.output_named(output)):
            if index is not None:
                return [Endpoint(name, slot.start + index)]
            length = 1 if slot.length is None else slot.length
            if length > self.program.list_expansion_left:
                length = 1
            elif length > 1:
                self.program.list_expansion_left -= length
            return [Endpoint(name, slot.start + offset) for offset in range(length)]
        ports = self.named_ports.setdefault(name, {})
        label = f"{output}[{index}]" if index else output
        return [Endpoint(name, ports.setdefault(label, len(ports)))]

    @cached_property
    def returns(self) -> list[tuple[str, Endpoint]]:
        """A function's results in port order, each with the name of its output."""
        if self.function is None:
            return []
        return [
            (arg.name, endpoint)
            for arg in self.function.signature.outputs
            for endpoint in self.endpoints(self.function.returns.get(arg.name, arg.name))
        ]

    def data_producers(self, wired: Wired) -> list[Wired]:
        """The nodes that feed one node, repeats included."""
        found = (self.by_name.get(endpoint.node) for endpoint in wired.inputs)
        return [producer for producer in found if producer]

    def producers(self, wired: Wired) -> Iterator[Wired]:
        """The nodes that feed or precede one node, repeats included."""
        for name in (*(endpoint.node for endpoint in wired.inputs), *wired.controls):
            if producer := self.by_name.get(name):
                yield producer

    @cached_property
    def ordered(self) -> list[Wired]:
        return self.in_dependency_order()

    @cached_property
    def callers(self) -> list[Wired]:
        """The nodes that name a function of the library."""
        program = self.program
        ops = {wired.node.op for wired in self.nodes} if program.functions else ()
        calling = {op for op in ops if op in program.functions or _may_call(program.op(op))}
        return [
            one for one in self.nodes if one.node.op in calling and any(program.callees(one.node))
        ]

    @cached_property
    def has_back_edges(self) -> bool:
        return any(wired.node.op in traits.NEXT_ITERATIONS for wired in self.nodes)

    def in_dependency_order(self, last: Container[str] = ()) -> list[Wired]:
        """Each node after its inputs. Those of the ops in `last` wait as long as they can."""

        def sources(wired: Wired) -> list[Wired]:
            return [it for it in self.producers(wired) if not is_back_edge(it.node, wired.node)]

        return in_order(self.nodes, sources, {it for it in self.nodes if it.node.op in last})


def _may_call(op: Op | None) -> bool:
    return op is None or any("func" in attr.kind for attr in op.attrs.values())


def is_back_edge(producer: Node, consumer: Node) -> bool:
    """Whether this is the edge that closes a TensorFlow 1 loop."""
    return producer.op in traits.NEXT_ITERATIONS and consumer.op in MERGES


class Program:
    """A graph together with the definitions of its ops. Bodies are wired on first use."""

    def __init__(
        self, graph: Graph, registry: Registry, added: frozenset[Node] = frozenset()
    ) -> None:
        self.graph = graph
        #: The top-level nodes that are not in the file: they feed and call a saved function.
        self.added = added
        self.registry = registry
        #: Where a name is used twice, the first function has it.
        self.functions = {function.name: function for function in reversed(graph.functions)}
        self._ops: dict[str, Op | None] = {}
        self._fixed_slots: dict[tuple[str, Side], tuple[Slot, ...]] = {}
        self._callees: dict[Node, Sequence[Function]] = {}
        self._bodies: dict[Function, Body] = {}
        self.list_expansion_left = _MAX_LIST_EXPANSION

    def op(self, name: str) -> Op | None:
        """As in TensorFlow, a library function hides an op of the same name."""
        if name not in self._ops:
            function = self.functions.get(name)
            known = function.signature if function else self.registry.op(name)
            # Nodes can't be held against half a definition.
            self._ops[name] = known if known and not known.is_partial else self.graph.ops.get(name)
        return self._ops[name]

    def slots(self, wired: Wired, side: Side) -> tuple[Slot, ...]:
        """Nodes of an op without lists share theirs: a function can have thousands."""
        slots = self._fixed_slots.get((wired.node.op, side))
        if slots is None:
            args = getattr(wired.op, side, ())
            slots = wired.slots(args)
            if not any(arg.is_list for arg in args):
                self._fixed_slots[wired.node.op, side] = slots
        return slots

    def has_its_inputs(self, wired: Wired) -> bool:
        """Whether a node has as many inputs as its op takes. TensorFlow.js doesn't count them."""
        if wired.op is None or not self.graph.loaders:
            return True
        if not (slots := self.slots(wired, "inputs")):
            return not wired.inputs
        _, start, length = slots[-1]
        return length is not None and len(wired.inputs) == start + length

    @cached_property
    def main(self) -> Body:
        return Body(self, self.graph.nodes, None)

    def body(self, function: Function) -> Body:
        if function not in self._bodies:
            self._bodies[function] = Body(self, function.nodes, function)
        return self._bodies[function]

    def called_function(self, node: Node) -> Function | None:
        """The function that a node calls outright: as its op, or through a call op."""
        target = node.attrs.get("f") if node.op in CALLS else None
        return self.functions.get(target.name if isinstance(target, Func) else node.op)

    def reachable(
        self, nodes: Iterable[Node], callees: Callable[[Node], Iterable[Function]]
    ) -> dict[Function, list[Function]]:
        """The functions that these nodes lead to, each with those that it leads to directly."""
        found: dict[Function, list[Function]] = {}
        pending = [callee for node in nodes for callee in callees(node)] if self.functions else []
        while pending:
            if (function := pending.pop()) not in found:
                found[function] = [callee for node in function.nodes for callee in callees(node)]
                pending += found[function]
        return found

    def callees(self, node: Node) -> Sequence[Function]:
        """The library functions that a node names, as its op or in attributes."""
        if not self.functions:
            return ()
        if node not in self._callees:
            names = (node.op, *(func.name for _, func in node.function_attrs()))
            self._callees[node] = tuple(filter(None, map(self.functions.get, names)))
        return self._callees[node]
