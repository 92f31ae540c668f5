"""How far each loader goes into a graph: the functions that it builds, and the nodes it runs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial

from sphinxext.tfops.graph.checks.finding import Loaders
from sphinxext.tfops.graph.loading import SavedObject
from sphinxext.tfops.graph.model import Function, Loader, Node
from sphinxext.tfops.graph.program import Body, Program
from sphinxext.tfops.graph.shapes.call import Call
from sphinxext.tfops.graph.shapes.importing import Import
from sphinxext.tfops.graph.wiring import Endpoint, Wired

MAKE, FILL = "_create_resource", "_initialize"
_MAX_INLINING_DEPTH = 30


class Reach:
    def __init__(self, program: Program) -> None:
        self.program = program
        loaders = frozenset(program.graph.loaders)
        #: ``tf.saved_model.load``, if it reads the file. It makes a graph of every function.
        self.rebuilding = loaders & {Loader.PYTHON}
        #: The loaders that import the top-level graph. With an object graph, Python's doesn't.
        self.importing = (
            loaders - self.rebuilding if program.graph.loading.object_graph else loaders
        )
        self.built_on_import = _built_on_import(program)
        self._running: dict[Node | Function | None, Loaders] = {}
        if Loader.CPP in loaders:
            for targets, fed in startup_runs(program):
                self._run(self.importing, upstream(program.main, targets, fed))
        if objects := self.rebuilding and program.graph.loading.object_graph:
            for saved in objects.objects:
                for function in self.startup_methods(saved):
                    self._run(self.rebuilding, self._entered(self.rebuilding, function))

    def running(self, part: Node | Function | None) -> Loaders:
        """The loaders that run this, to restore variables or to fill tables."""
        return self._running.get(part, frozenset())

    def startup_methods(self, saved: SavedObject, *keys: str) -> list[Function]:
        """The functions by which Python makes and fills a resource; with `keys`, only those."""
        keys = (keys or (MAKE, FILL)) if saved.kind == "resource" else ()
        graph = self.program.graph.loading.object_graph
        objects = graph.objects if graph else ()
        found = [
            objects[at] for key, at in saved.children if key in keys and 0 <= at < len(objects)
        ]
        names = [name for method in found for name in method.functions]
        return [*filter(None, map(self.program.functions.get, names))]

    def _entered(self, loaders: Loaders, function: Function) -> Iterable[Wired]:
        if loaders <= self.running(function):
            return ()
        self._running[function] = self.running(function) | loaders
        return live_nodes(self.program.body(function))

    def _run(self, loaders: Loaders, nodes: Iterable[Wired]) -> None:
        pending = list(nodes)
        while pending:
            node = pending.pop().node
            self._running[node] = self.running(node) | loaders
            for callee in self.program.callees(node):
                pending += self._entered(loaders, callee)

    @cached_property
    def imports(self) -> list[tuple[Loaders, Call]]:
        """The shapes that loaders infer, in each use of a body that they look into."""
        program, found = self.program, list[tuple[Loaders, Call]]()
        if as_written := self.importing - self.rebuilding:
            calls = Import(program, partial(followed_call, program)).calls(program.main)
            found += [(as_written, call) for call in calls]
        if self.rebuilding:
            bodies = [program.main] if self.rebuilding <= self.importing else []
            for body in (*bodies, *map(program.body, program.graph.functions)):
                calls = Import(program, lambda node: None).calls(body)
                found += [(self.rebuilding, call) for call in calls]
        return found

    @cached_property
    def imported_uses(self) -> dict[Body, list[Call]]:
        uses = defaultdict(list)
        for _, call in self.imports:
            uses[call.body].append(call)
        return uses

    @cached_property
    def bound_attrs(self) -> dict[str, set[str]]:
        """By function: its own attributes, and any others that some call passes to it."""
        functions = self.program.functions
        bound = defaultdict(set, {name: set(it.signature.attrs) for name, it in functions.items()})
        for node in self.program.graph.all_nodes():
            if node.op in functions:
                bound[node.op].update(node.attrs)
            for _, func in node.function_attrs():
                bound[func.name].update(name for name, _ in func.attrs)
        return bound


def node_name(reference: str) -> str:
    return reference.partition(":")[0]


def startup_runs(program: Program) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """What a SavedModel's loader runs in the top-level graph, each with the tensors it feeds."""
    loading = program.graph.loading
    if saver := loading.saver:
        yield [saver.restore_op], [saver.filename_tensor, *loading.asset_tensors]
    if loading.init_ops:
        yield loading.init_ops, loading.asset_tensors


def upstream(
    body: Body,
    targets: Iterable[str],
    fed: Collection[str] = (),
    inputs_of: Callable[[Wired], Iterable[Endpoint]] = lambda wired: wired.inputs,
) -> list[Wired]:
    """The nodes that must run to compute `targets`, when the tensors `fed` are given."""
    seen = set(map(node_name, fed))
    pending, found = list(map(node_name, targets)), []
    while pending:
        if (name := pending.pop()) not in seen and (wired := body.by_name.get(name)):
            seen.add(name)
            found.append(wired)
            pending += [*(endpoint.node for endpoint in inputs_of(wired)), *wired.controls]
    return found


class Inlining:
    """A session inlines a call, and then drops the inputs that nothing in it uses."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._used: dict[Function, set[str]] = {}
        self._depth = 0

    def inputs_for_effects(self, wired: Wired) -> list[Endpoint]:
        """The inputs that the node surely reads, even if none of its results is used."""
        if (callee := self._program.called_function(wired.node)) is None:
            return wired.inputs
        if callee not in self._used and self._depth < _MAX_INLINING_DEPTH:
            used = self._used[callee] = set()
            body = self._program.body(callee)
            self._depth += 1
            for inner in upstream(body, body.effects, (), self.inputs_for_effects):
                used.update(name for name, _ in self.inputs_for_effects(inner))
            self._depth -= 1
        pairs = zip(callee.signature.inputs, wired.inputs, strict=False)
        return [given for arg, given in pairs if arg.name in self._used.get(callee, ())]


def live_nodes(body: Body) -> list[Wired]:
    return upstream(body, [*body.effects, *(endpoint.node for _, endpoint in body.returns)])


def is_followed(node: Node) -> bool:
    return node.attrs.get("_disable_call_shape_inference") is not True


def followed_call(program: Program, node: Node) -> Function | None:
    """The function that the importer builds in order to infer this node's shapes."""
    return program.called_function(node) if is_followed(node) else None


def _built_on_import(program: Program) -> dict[Function, list[Function]]:
    """The functions that the importer builds, each with those that it builds in turn."""
    return program.reachable(
        program.graph.nodes, lambda node: filter(None, [followed_call(program, node)])
    )
