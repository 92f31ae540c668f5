"""The lines for Python: through a signature, a saved function or a session."""

import math
from collections.abc import Callable, Iterator

from sphinxext.tfops.graph.address import Address
from sphinxext.tfops.graph.checks.finding import refusals, refusing
from sphinxext.tfops.graph.model import Format, Loader
from sphinxext.tfops.graph.ops import decoders, traits
from sphinxext.tfops.graph.saved import Spec
from sphinxext.tfops.graph.saved_calls import Argument
from sphinxext.tfops.graph.views.encodings import encoding_of
from sphinxext.tfops.graph.views.model import Edge, Terminal
from sphinxext.tfops.graph.views.trial_shapes import Filling
from sphinxext.tfops.render.graph.calling import samples
from sphinxext.tfops.render.graph.calling.ends import (
    filling_of,
    has_rank,
    listed,
    must_be_fed,
    stand_in_shape,
    wanted,
)
from sphinxext.tfops.render.graph.calling.samples import NoCodeError, quoted, sizes_for
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.values import DType

_Sample = Callable[[DType | None, list[int], str], str]


class PythonCall:
    def __init__(self, context: GraphContext, address: Address) -> None:
        self.context, self.address = context, address
        self.view, self.graph = context.view, context.analysis.graph
        self.path = quoted(address.path)
        self.imports = ["import tensorflow as tf"]
        #: The lines that make encoded inputs.
        self.setup: list[str] = []
        self.stand_in = stand_in_shape(context)
        self.filling = filling_of(context)

    def lines(self) -> list[str]:
        view, needs = self.view, self.context.analysis.needs
        if view.is_of_function:
            body = [self.load(), *self.function_call()]
        elif self.has_python_signature():
            body = [self.load(), *self.signature_call()]
        else:
            body = [*self.session()]
        self.imports += [it.statement for it in needs.packages if it.module != "tensorflow"]
        if needs.custom_ops or needs.unknown_ops or not all(it.statement for it in needs.packages):
            self.imports.append("# First load its custom ops, with tf.load_op_library.")
        if self.stand_in:
            body.insert(0, f"# Where the file gives an input no shape, {self.stand_in} is a guess.")
        return [*filter(None, self.imports), "", *self.setup, *body]

    def has_python_signature(self) -> bool:
        """Whether ``tf.saved_model.load`` gives a function that takes just the keys shown."""
        view, graph = self.view, self.graph
        if graph.format is not Format.SAVED_MODEL or not view.signature or view.is_chosen:
            return False
        if Loader.PYTHON in refusing(refusals(self.context.analysis.faults)) or self.table_fills():
            return False
        return all(one.key and len(one.tensors) == 1 for one in view.inputs)

    def table_fills(self) -> list[str]:
        """The nodes that fill tables, where no loader runs them."""
        if self.graph.format is Format.SAVED_MODEL and self.graph.loading.init_ops is not None:
            return []
        ops = self.context.analysis.op_counts.keys()
        if ops.isdisjoint([*traits.TABLE_FILLS, *traits.TABLE_FILLS_FROM_FILES]):
            return []
        if any(node.op in traits.TABLE_FILLS_FROM_FILES for node in self.graph.nodes):
            raise NoCodeError  # Only its own library knows where those files are.
        return [quoted(node.name) for node in self.graph.nodes if node.op in traits.TABLE_FILLS]

    def tags(self) -> str:
        return f"[{', '.join(map(quoted, self.graph.tags))}]"

    def load(self) -> str:
        tags = f", tags={self.tags()}" if self.graph.tag_sets[1:] else ""
        return f"model = tf.saved_model.load({self.path}{tags})"

    def value(self, terminal: Terminal, sample: _Sample) -> str:
        shape = terminal.shape if has_rank(terminal) else self.stand_in
        sizes, text = sizes_for(shape, self.filling), '"text"'
        if (encoding := encoding_of(terminal)).name:
            text = f"encoded_{len(self.setup)}" if self.setup else "encoded"
            self.setup += [*samples.encoded(encoding, text), ""]
            if not has_rank(terminal):
                sizes = [1] if encoding.name == decoders.EXAMPLE else []
        return sample(terminal.dtype, sizes, text)

    def signature_call(self) -> Iterator[str]:
        values = {one.key: self.value(one, samples.tensor) for one in self.view.inputs}
        if self.graph.loading.object_graph:
            values |= self.parts_of_composites()
        opening = f"outputs = model.signatures[{quoted(self.view.signature)}]("
        yield from listed(opening, samples.keywords(values), ")")

    def parts_of_composites(self) -> dict[str, str]:
        """A signature takes a sparse or ragged `x` as `x`, `x_1`, …, which must fit together."""
        inputs = {one.key: one for one in self.view.inputs}
        plain = {spec.key for one in self.graph.saved.functions.values() for spec in one.inputs}

        def index_dims(key: str) -> tuple[int, ...]:
            one = inputs.get(key)
            is_index = one and one.dtype == "int64" and key not in plain
            return (one.shape.dims or ()) if one and one.shape and is_index else ()

        values = {}
        for key, first in inputs.items():
            rank = index_dims(f"{key}_2")
            if rank and first.shape and first.shape.dims == (-1, *rank) and rank[0] > 0:
                values[key] = f"tf.zeros([1, {rank[0]}], tf.int64)"
                values[f"{key}_2"] = f"tf.ones([{rank[0]}], tf.int64)"
                continue
            level = 1
            while index_dims(f"{key}_{level}") == (-1,) and f"{key}_{level}" not in values:
                values[f"{key}_{level}"] = "tf.constant([0, 1], tf.int64)"
                level += 1
        return values

    def function_call(self) -> Iterator[str]:
        call = self.graph.calls.get(self.view.signature)
        if call is None:
            raise NoCodeError
        target = "model"
        for key, is_item in call.steps:
            if isinstance(key, int) or is_item:
                target += f"[{key if isinstance(key, int) else quoted(key)}]"
            elif samples.is_name(key):
                target += f".{key}"
            else:
                target = f"getattr({target}, {quoted(key)})"
        terminals = {one.key: one for one in self.view.inputs}
        positional = [
            self.argument(one, terminals, f"args_{n}") for n, one in enumerate(call.positional)
        ]
        named = {key: self.argument(one, terminals, key) for key, one in call.keywords.items()}
        yield from listed(f"outputs = {target}(", [*positional, *samples.keywords(named)], ")")

    def argument(self, value: Argument, terminals: dict[str, Terminal], key: str) -> str:
        match value:
            case Spec(kind="") if key in terminals:
                return self.value(terminals[key], samples.tensor)
            case Spec():
                return _from_spec(value, self.filling)
            case dict():
                pairs = (
                    f"{quoted(name)}: {self.argument(item, terminals, f'{key}.{name}')}"
                    for name, item in value.items()
                )
                return f"{{{', '.join(pairs)}}}"
            case list() | tuple():
                items = [self.argument(it, terminals, f"{key}.{n}") for n, it in enumerate(value)]
                text = ", ".join(items)
                if isinstance(value, list):
                    return f"[{text}]"
                return f"({text},)" if len(items) == 1 else f"({text})"
            case str() if not self.context.strings:
                raise NoCodeError
            case str():
                return quoted(value)
            case float() if not math.isfinite(value):
                return f'float("{value}")'
        return repr(value)

    def session(self) -> Iterator[str]:
        feeds = [f"{quoted(name)}: {value}" for name, value in self.feeds()]
        if any(": np." in feed for feed in feeds):
            self.imports.insert(0, "import numpy as np")
        if self.graph.format is Format.GRAPH_DEF:
            yield from self.graph_def()
        yield "with tf.compat.v1.Session(graph=tf.Graph()) as session:"
        yield from (f"    {line}" for line in self.restore())
        if fills := self.table_fills():
            yield from listed("session.run([", fills, "])", "    ")
        yield from listed("inputs = {", feeds, "}", "    ")
        fetches = [quoted(name) for one in wanted(self.view) for name in one.tensors]
        yield from listed("outputs = session.run([", fetches, "], inputs)", "    ")

    def feeds(self) -> Iterator[tuple[str, str]]:
        ports = self.graph.signatures.get(self.view.signature)
        kinds = {port.key: port.kind for port in ports.inputs} if ports else {}
        for one in must_be_fed(self.view):
            kind, sizes = kinds.get(one.key), sizes_for(one.shape, self.filling)
            if kind == "sparse":
                sizes = sizes or [1, 1]
                values = [str([[0] * len(sizes)]), samples.array(one.dtype, [1]), str(sizes)]
            elif kind == "ragged":
                splits = ["[0, 1]"] * (len(one.tensors) - 1)
                values = [samples.array(one.dtype, [1, *sizes[len(one.tensors) :]]), *splits]
            else:
                values = [self.value(one, samples.array)]
            if len(values) != len(one.tensors):
                raise NoCodeError
            for name, value in zip(one.tensors, values, strict=True):
                yield name if ":" in name else f"{name}:0", value

    def graph_def(self) -> Iterator[str]:
        address = self.address
        if address.is_text or address.is_json:
            module = "text_format" if address.is_text else "json_format"
            self.imports.append(f"from google.protobuf import {module}")
            yield f'with open({self.path}, encoding="utf-8-sig") as file:'
            yield f"    graph_def = {module}.Parse(file.read(), tf.compat.v1.GraphDef())"
        else:
            yield f'with open({self.path}, "rb") as file:'
            yield "    graph_def = tf.compat.v1.GraphDef.FromString(file.read())"

    def restore(self) -> Iterator[str]:
        graph, parameters = self.graph, self.view.parameters
        if graph.format is Format.SAVED_MODEL:
            yield f"tf.compat.v1.saved_model.load(session, {self.tags()}, {self.path})"
            return
        layers = self.view.layers
        entries = layers.flow.entries if layers and parameters else ()
        sources = [edge.source for entry in entries for edge in entry.inputs]
        has_variables = any(entry.is_variable for entry in (*entries, *sources))
        if any(it.op == traits.PLACEHOLDER and Edge(it, 0).dtype == "resource" for it in sources):
            raise NoCodeError  # A table or variable that stayed behind in the program.
        if graph.format is Format.GRAPH_DEF:
            if has_variables:  # Their values are not in the file.
                raise NoCodeError
            yield 'tf.import_graph_def(graph_def, name="")'
        else:
            load = f"tf.compat.v1.train.import_meta_graph({self.path}, clear_devices=True)"
            yield f"saver = {load}" if has_variables else load
            if has_variables:
                yield f"saver.restore(session, {quoted(self.address.path.removesuffix('.meta'))})"


def _from_spec(spec: Spec, filling: Filling) -> str:
    sizes = sizes_for(spec.shape, filling)
    dense = samples.tensor(spec.dtype, sizes)
    if spec.kind == "sparse":
        return f"tf.sparse.from_dense({dense})"
    if spec.kind == "ragged":
        value = samples.tensor(spec.dtype, [1, *sizes[spec.tensors :]])
        splits = [[0, 1]] * (spec.tensors - 1)
        return f"tf.RaggedTensor.from_nested_row_splits({value}, {splits})"
    return dense
