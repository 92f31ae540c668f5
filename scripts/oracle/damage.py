"""Seeded changes to a GraphDef (its nodes, functions and versions) or to a MetaGraph."""

from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from random import Random
from typing import Any

from oracle.meta_damage import META_DAMAGE
from oracle.node_damage import NODE_DAMAGE, Site, misspelled
from oracle.shape_damage import shape_damage_for
from sphinxext.tfops.graph.readers.convert import node_lists
from sphinxext.tfops.registry import bundled


def change_versions(random: Random, graph: Any) -> None:
    consumer = bundled.release().graph_def_version
    version = random.choice([-1, 0, 12, 13, 30, consumer - 1, consumer, consumer + 1, 10**6])
    match random.randrange(4):
        case 0:
            graph.versions.producer = version
        case 1:
            graph.versions.min_consumer = version
        case 2:
            graph.versions.bad_consumers.append(version)
        case 3:
            graph.ClearField("versions")


def remove_function(site: Site, functions: Any) -> None:
    functions.remove(site.function)


def copy_function(site: Site, functions: Any) -> None:
    functions.append(site.function)
    copy = functions[-1]
    if site.random.random() < 0.8:
        node = site.random.choice(copy.node_def)
        site.random.choice(NODE_DAMAGE)(Site(site.random, node, copy.node_def, copy))


def rename_function(site: Site, functions: Any) -> None:
    names = ["Add", "", "a b", "renamed", site.random.choice(functions).signature.name]
    site.function.signature.name = site.random.choice(names)


def redirect_call(site: Site, functions: Any) -> None:
    site.attr("func").func.name = site.random.choice(functions).signature.name


def call_directly(site: Site, functions: Any) -> None:
    site.node.op = site.attr("func").func.name


def change_signature(site: Site, functions: Any) -> None:
    signature = site.function.signature
    args = site.random.choice([signature.input_arg, signature.output_arg])
    arg = site.random.choice(args)
    match site.random.randrange(7):
        case 0:
            args.remove(arg)
        case 1:
            args.add(name=site.random.choice(["added", arg.name, "a b", ""]), type=arg.type)
        case 2:
            arg.type = site.any_dtype()
        case 3:
            arg.name = site.random.choice(["renamed", site.node.name])
        case 4:
            arg.is_ref = True
        case 5:
            arg.type, arg.type_attr = 0, "T"
        case 6:
            signature.attr.add(name="T", type="type")


def change_result(site: Site, functions: Any) -> None:
    results = site.function.ret
    output = site.random.choice(sorted(results))
    match site.random.randrange(5):
        case 0:
            del results[output]
        case 1:
            results[output] = misspelled(site.random, results[output])
        case 2:
            results[output] = site.tensor(site.node)
        case 3:
            results["surplus"] = "absent"
        case 4:
            site.function.control_ret["absent"] = "absent"


LIBRARY_DAMAGE: tuple[Callable[[Site, Any], None], ...] = (
    *(remove_function, copy_function, rename_function, redirect_call, call_directly),
    *(change_signature, change_result),
)


def damaged(random: Random, graph: Any, *, in_shapes: bool = False) -> tuple[Any, str]:
    """A changed copy of a GraphDef or MetaGraphDef, and what was changed."""
    while True:
        copy = deepcopy(graph)
        try:
            description = (_damage_a_shape if in_shapes else _damage)(random, copy)
        except IndexError:  # There was nothing of that sort to choose from.
            continue
        if copy != graph:
            return copy, description


def _damage_a_shape(random: Random, graph: Any) -> str:
    graph_def = graph.graph_def if graph.DESCRIPTOR.name == "MetaGraphDef" else graph
    places = defaultdict(list)
    for function, nodes in node_lists(graph_def):
        for node in nodes:
            for damage in shape_damage_for(node):
                places[damage].append((function, node))
    if not places:
        return _damage(random, graph)
    damage = random.choice(list(places))
    function, node = random.choice(places[damage])
    damage(random, node)
    place = f"{node.op} {node.name!r}" + (f" in {function!r}" if function else "")
    return f"{damage.__name__} at {place}"


def _damage(random: Random, graph: Any) -> str:
    if graph.DESCRIPTOR.name == "MetaGraphDef":
        if random.random() < 0.2:
            meta_damage = random.choice(META_DAMAGE)
            meta_damage(random, graph)
            return meta_damage.__name__
        graph = graph.graph_def
    if random.random() < 0.04:
        change_versions(random, graph)
        return "change_versions"
    functions = graph.library.function
    function = random.choice(functions) if functions and random.random() < 0.75 else None
    nodes = function.node_def if function else graph.node
    # By op first, so that rare ops get their turn among the many constants.
    op = random.choice(sorted({node.op for node in nodes}))
    site = Site(random, random.choice([node for node in nodes if node.op == op]), nodes, function)
    place = f"{op} {site.node.name!r}" + (f" in {function.signature.name!r}" if function else "")
    if function and random.random() < 0.35:
        library_damage = random.choice(LIBRARY_DAMAGE)
        library_damage(site, functions)
        return f"{library_damage.__name__} at {place}"
    node_damage = random.choice(NODE_DAMAGE)
    node_damage(site)
    return f"{node_damage.__name__} at {place}"
