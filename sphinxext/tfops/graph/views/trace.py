"""Follows a model back from its outputs, through calls, to the ops that compute."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.bodies import nested_bodies, passed_input
from sphinxext.tfops.graph.model import Function
from sphinxext.tfops.graph.ops import traits
from sphinxext.tfops.graph.ops.traits import CONSTANTS, VARIABLES
from sphinxext.tfops.graph.program import Body
from sphinxext.tfops.graph.shapes.call import Call, Route
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views import naming
from sphinxext.tfops.graph.views.model import Block, Edge, Entry
from sphinxext.tfops.graph.wiring import Endpoint, Wired
from sphinxext.tfops.values import Shape

#: Beyond the file's own nodes. A function that is called twice counts twice.
MAX_EXPANSION = 200_000
MAX_NESTED_BODIES = 16


class ExpansionError(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"following the calls adds more than {MAX_EXPANSION:,} nodes, the limit "
            "(very deep calls count for more); "
            "the nodes view lists each function once"
        )


@dataclass(slots=True, eq=False)
class _Frame:
    """One use of a function, or the top-level graph."""

    call: Call
    block: Block
    caller: "_Frame | None" = None
    route: Route | None = None
    #: The scope of the call as TensorFlow spells it, and with the titles of the bodies on the way.
    scope: str = ""
    prefix: str = ""
    nesting: int = 0
    #: The position of each call on the way here, which orders entries across frames.
    path: tuple[int, ...] = ()
    #: Arguments that stand for a tensor of the caller.
    bound: dict[str, Endpoint] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    calls: dict[str, "_Frame | None"] = field(default_factory=dict)
    resolved: dict[Endpoint, Edge] = field(default_factory=dict)
    awaited: set[str] = field(default_factory=set)

    @property
    def body(self) -> Body:
        return self.call.body

    def is_within(self, function: Function) -> bool:
        frame: _Frame | None = self
        while frame and frame.body.function is not function:
            frame = frame.caller
        return frame is not None

    def names(self, name: str) -> tuple[str, str]:
        """A node's name within `scope`, and within `prefix`."""
        if not self.prefix:
            return name, name
        rest = naming.without_overlap(self.scope, name)
        return f"{self.scope}/{rest}", f"{self.prefix}/{rest}"


class Trace:
    """Call `edge` for each output, then `finish`. Nothing recurses: chains can be very long."""

    def __init__(self, shapes: Shapes, fed: Iterable[str]) -> None:
        self.shapes = shapes
        self.program = program = shapes.program
        self.main = Block()
        #: Every node that was met, including those that only pass a value or a call on.
        self.visited: set[Wired] = set()
        self._root = _Frame(shapes.main, self.main)
        self._fed = set(fed)
        self._frames = [self._root]
        self._unwired: list[tuple[_Frame, Entry]] = []
        self._awaiting: list[tuple[_Frame, str]] = []
        self._positions: dict[Body, dict[Wired, int]] = {}
        self._budget = MAX_EXPANSION + 2 * sum(1 for _ in program.graph.all_nodes())

    def edge(self, endpoint: Endpoint) -> Edge:
        return self._resolve(self._root, endpoint)

    def edge_like(self, edge: Edge) -> Edge:
        """Follows a tensor that another trace found. The calls around it don't have to finish."""
        calls, route = [], edge.source.route
        while route:
            calls.append(route.wired)
            route = route.caller
        frame, awaited = self._root, len(self._awaiting)
        for call in reversed(calls):
            frame = self._callee(frame, call) or frame
        del self._awaiting[awaited:]
        return self._resolve(frame, Endpoint(edge.source.local_name, edge.port))

    def known_edge(self, endpoint: Endpoint) -> Edge | None:
        """What a top-level tensor led to, if it was followed."""
        entry = self._root.entries.get(endpoint.node)
        return self._root.resolved.get(endpoint) or (Edge(entry, endpoint.port) if entry else None)

    def aliases(self) -> dict[str, Entry]:
        """The entry that each top-level node led to."""
        return {end.node: edge.source for end, edge in reversed(self._root.resolved.items())}

    def follow(self) -> None:
        """Adds all that the edges so far depend on."""
        while self._unwired or self._awaiting:
            if self._unwired:
                self._wire(*self._unwired.pop())
            else:
                self._await(*self._awaiting.pop())

    def finish(self) -> list[Entry]:
        """Fills the blocks in dependency order, and returns all entries, folded ones too."""
        self.follow()
        ranked: dict[Block, list[tuple[tuple[int, ...], Entry]]] = defaultdict(list)
        for frame in self._frames:
            for entry in frame.entries.values():
                if wired := entry.wired:
                    rank = (*frame.path, self._position(frame.body, wired))
                    ranked[frame.block].append((rank, entry))
                    after = filter(None, map(frame.entries.get, wired.controls))
                    entry.controls = tuple(other for other in after if not other.folded)
        for block, entries in ranked.items():
            entries.sort(key=lambda item: item[0])
            block.entries = [entry for _, entry in entries if not entry.folded]
        self._name_entries()
        return [entry for frame in self._frames for entry in frame.entries.values()]

    def _name_entries(self) -> None:
        unique = naming.UniqueNames()
        # Top-level names are the ones that people feed and fetch, so they keep theirs.
        for entry in sorted(self.main.walk(), key=lambda entry: bool(entry.body.function)):
            entry.name = entry.key = unique.claim(entry.name)
            for block in entry.blocks:
                block.key = unique.claim(f"{entry.key[: naming.MAX_SCOPE_LENGTH]}/{block.title}")
                for argument in block.arguments:
                    argument.key = block.key

    def _position(self, body: Body, wired: Wired) -> int:
        if body not in self._positions:
            self._positions[body] = {node: index for index, node in enumerate(body.ordered)}
        return self._positions[body][wired]

    def _spend(self, frame: _Frame, amount: int = 1) -> None:
        # Deep frames cost more: their names and paths are longer.
        self._budget -= amount + len(frame.path) // 32
        if self._budget < 0:
            raise ExpansionError

    def _resolve(self, frame: _Frame, endpoint: Endpoint) -> Edge:
        """The op that really produces a tensor."""
        passed: dict[tuple[_Frame, Endpoint], None] = {}
        while (edge := frame.resolved.get(endpoint)) is None:
            step = None if (frame, endpoint) in passed else self._step_back(frame, endpoint)
            passed[frame, endpoint] = None
            if step is None:
                edge = Edge(self._entry(frame, endpoint.node), endpoint.port)
                break
            self._spend(frame)
            frame, endpoint = step
        source, nesting = edge.source, frame.nesting
        is_computed = len(passed) > 1 and not source.is_stored
        for frame, endpoint in passed:
            frame.resolved[endpoint] = edge
            reader, fact = frame.body.by_name.get(endpoint.node), frame.call.fact(endpoint)
            if reader and reader.node.op == traits.READ:
                self._note_read(source, reader, fact.shape)
            # What a branch states of an outer tensor may hold only when that branch is taken.
            elif frame.nesting == nesting and is_computed and fact.says_more_than(edge.fact):
                source.stated_later[edge.port] = fact
        return edge

    def _note_read(self, source: Entry, reader: Wired, shape: Shape | None) -> None:
        """An input that is read like a variable is one that a traced function captured."""
        if source.op in traits.CAPTURES and source.local_name not in self._fed:
            _, known = source.read_as or (None, None)
            source.folded |= source.read_as is None
            source.read_as = reader.output_dtype(0), known or shape

    def _step_back(self, frame: _Frame, endpoint: Endpoint) -> tuple[_Frame, Endpoint] | None:
        wired = frame.body.by_name.get(endpoint.node)
        if wired is None:
            outer = frame.bound.get(endpoint.node)
            return (frame.caller, outer) if outer and frame.caller else None
        if frame is self._root and endpoint.node in self._fed:
            return None
        if source := passed_input(wired, endpoint.port):
            self._visit(frame, wired)
            return frame, source
        callee = self._callee(frame, wired)
        if callee and endpoint.port < len(callee.body.returns):
            return callee, callee.body.returns[endpoint.port][1]
        return None

    def _visit(self, frame: _Frame, wired: Wired) -> None:
        self.visited.add(wired)
        if wired.controls:
            self._spend(frame, len(wired.controls) // 8)
        self._awaiting += [(frame, name) for name in wired.controls]

    def _callee(self, frame: _Frame, wired: Wired) -> _Frame | None:
        """The frame of the function that a node calls, unless that would recurse."""
        function = self.program.called_function(wired.node)
        if function is None:
            return None
        name = wired.node.name
        if name not in frame.calls:
            callee = None
            if not frame.is_within(function):
                scope, prefix = (naming.call_scope(one, function.name) for one in frame.names(name))
                callee = self._enter(frame, wired, function, frame.block, scope, prefix)
                callee.bound = dict(zip(callee.body.args, wired.inputs, strict=False))
                self._visit(frame, wired)
            frame.calls[name] = callee
        return frame.calls[name]

    def _enter(
        self, caller: _Frame, call: Wired, function: Function, block: Block, scope: str, prefix: str
    ) -> _Frame:
        ends = (function.signature.inputs, function.signature.outputs, function.control_returns)
        self._spend(caller, 2 + sum(map(len, ends)) // 8)
        scope, prefix = scope[-naming.MAX_SCOPE_LENGTH :], prefix[: naming.MAX_SCOPE_LENGTH]
        path = (*caller.path, self._position(caller.body, call))
        nesting = caller.nesting + (block is not caller.block)
        route = Route(caller.route, call, function)
        frame = _Frame(self.shapes.along(route), block, caller, route, scope, prefix, nesting, path)
        self._frames.append(frame)
        self._awaiting += [(frame, name) for name in function.control_returns.values()]
        return frame

    def _await(self, frame: _Frame, name: str) -> None:
        """Follows a control input to the ops with effects that it waits for."""
        wired = frame.body.by_name.get(name)
        if wired is None or name in frame.awaited:
            return
        self._spend(frame)
        frame.awaited.add(name)
        op = wired.node.op
        if source := passed_input(wired, 0):
            self._visit(frame, wired)
            self._awaiting.append((frame, source.node))
        elif op == traits.NO_OP or op in CONSTANTS or op in VARIABLES:
            self._visit(frame, wired)
        elif not self._callee(frame, wired):
            self._entry(frame, name)

    def _entry(self, frame: _Frame, name: str) -> Entry:
        if name not in frame.entries:
            wired = frame.body.by_name.get(name)
            self._spend(frame, 1 + (len(wired.inputs) // 8 if wired else 0))
            entry = Entry(frame.names(name)[1] if wired else name, name, frame.call, wired)
            entry.route = frame.route
            frame.entries[name] = entry
            is_fed = frame is self._root and name in self._fed
            entry.folded = entry.is_stored and not is_fed
            if wired:
                self.visited.add(wired)
                if not is_fed or entry.op == traits.OPTIONAL_PLACEHOLDER:
                    self._unwired.append((frame, entry))
        return frame.entries[name]

    def _wire(self, frame: _Frame, entry: Entry) -> None:
        wired = entry.wired
        assert wired
        self._visit(frame, wired)
        for endpoint in wired.inputs:
            entry.connect(self._resolve(frame, endpoint))
        if entry.op in traits.PARTIAL_READS and entry.inputs:
            self._note_read(entry.inputs[0].source, wired, None)
        if frame.nesting == MAX_NESTED_BODIES:
            return
        for title, function, bound in nested_bodies(self.program, wired):
            if frame.is_within(function):
                continue
            block = Block(title)
            scope, _ = frame.names(entry.local_name)
            inner = self._enter(frame, wired, function, block, scope, f"{entry.name}/{title}")
            inner.bound = bound
            unbound = [name for name in inner.body.args if name not in bound]
            block.arguments = [self._entry(inner, name) for name in unbound]
            block.returns = [
                (name, self._resolve(inner, endpoint)) for name, endpoint in inner.body.returns
            ]
            entry.blocks += (block,)
