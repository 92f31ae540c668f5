"""The nodes view: every NodeDef of the graph and of its library, once."""

from collections.abc import Container

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.shapes.call import Call
from sphinxext.tfops.graph.shapes.inference import Shapes
from sphinxext.tfops.graph.views import naming
from sphinxext.tfops.graph.views.model import Block, Edge, Entry


def main_block(shapes: Shapes) -> Block:
    return _block(shapes.main, Block(), naming.UniqueNames(), shapes.program.added)


def function_blocks(shapes: Shapes) -> dict[str, Block]:
    program = shapes.program
    keys = naming.function_keys(program.functions)
    titles, unique = naming.UniqueNames(), naming.UniqueNames()
    blocks = {}
    for function in program.graph.functions:
        block = Block(function.name, unique.claim(f"@{keys[function.name]}"))
        blocks[titles.claim(function.name)] = _block(shapes.in_every_use(function), block, unique)
    return blocks


def _block(
    call: Call, block: Block, unique: naming.UniqueNames, skipped: Container[Node] = ()
) -> Block:
    body = call.body
    ordered = [wired for wired in body.ordered if wired.node not in skipped]
    prefix = f"{block.key}/" if block.key else ""
    by_node = {
        wired: Entry(name, name, call, wired, unique.claim(prefix + naming.node_stem(name)))
        for wired in body.nodes
        for name in [wired.node.name]
    }
    block.entries = [by_node[wired] for wired in ordered]
    block.arguments = [Entry(name, name, call, None, block.key) for name in body.args]
    by_name = {argument.name: argument for argument in block.arguments}
    by_name.update((name, by_node[wired]) for name, wired in body.by_name.items())

    def find(name: str) -> Entry:
        if name not in by_name:
            by_name[name] = Entry(name, name, call, None)
        return by_name[name]

    for wired in ordered:
        entry = by_node[wired]
        for endpoint in wired.inputs:
            entry.connect(Edge(find(endpoint.node), endpoint.port))
        entry.controls = tuple(map(find, dict.fromkeys(wired.controls)))
    block.returns = [(name, Edge(find(end.node), end.port)) for name, end in body.returns]
    return block
