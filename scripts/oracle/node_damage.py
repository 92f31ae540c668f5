"""Changes to one node, at the top level or in a function. Some are harmless on purpose."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from sphinxext.tfops.proto.schema import dtypes_by_number
from sphinxext.tfops.proto.text import parse_text
from sphinxext.tfops.registry import bundled

_NAMES = (
    "",
    "_x",
    "-x",
    "/x",
    ".x",
    "9",
    "a b",
    "a:0",
    "a>b",
    "a>",
    "a>_b",
    "é",
    "x\n",
    "^x",
    "a//",
)
_DEVICES = (
    *("/cpu:0", "/GPU:7", "gpu", "/device:XLA_CPU:0", "/job:ps/replica:0/task:1/device:CPU:*"),
    *("/job:a/job:b", "//cpu:0/", "/cpu:-1", "/device:cpu:0", "/job:", "/TPU:*", ":x", "/gpu: 1"),
    *("/gpu:x", "/gpu:0/cpu:0", "/device:GPU", "/task:*", "/xpu:0", "/replica:a", "/job", "/gpu:"),
)
_VALUES = (
    *("", "i: 0", "i: 1", "i: 3", "i: -1", "f: 1.5", "b: true", 's: ""', 's: "SAME"', 's: "x"'),
    *("type: DT_FLOAT", "type: DT_INVALID", "type: DT_INT32_REF", "shape {}", 'placeholder: "T"'),
    *('func { name: "absent" }', "tensor { dtype: DT_FLOAT }", "list {}", "list { i: [1, 1] }"),
    *('list { s: "x" }', "list { type: DT_FLOAT }", "list { i: 1 f: 1 }", "list { shape {} }"),
)
_OWN_ATTRS = ("_class", "_output_shapes", "_disable_call_shape_inference", "_note", "extra")


@dataclass(frozen=True)
class Site:
    """A node, the nodes around it, and the function that holds them, if any."""

    random: Random
    node: Any
    nodes: Any
    function: Any = None

    def other(self) -> Any:
        return self.random.choice(self.nodes)

    def input_index(self) -> int:
        return self.random.choice(range(len(self.node.input)))

    def attr(self, *fields: str) -> Any:
        """One of the node's attribute values that has one of these fields set."""
        values = [self.node.attr[name] for name in sorted(self.node.attr)]
        return self.random.choice([it for it in values if it.WhichOneof("value") in fields])

    def tensor(self, node: Any) -> str:
        """A reference to a node's first output."""
        op = bundled.op(node.op)
        has_name = self.function is not None and op and op.outputs
        return f"{node.name}:{op.outputs[0].name}:0" if op and has_name else str(node.name)

    def any_value(self) -> Any:
        return parse_text(self.random.choice(_VALUES), "AttrValue")

    def any_dtype(self) -> int:
        common = [1, 2, 3, 7, 9, 10, 20]
        return self.random.choice(self.random.choice([common, [*dtypes_by_number(), 77]]))


def rename(site: Site) -> None:
    site.node.name = site.random.choice([*_NAMES, site.other().name, site.node.name.upper()])


def rename_everywhere(site: Site) -> None:
    old, new = site.node.name, site.random.choice(_NAMES)

    def renamed(reference: str) -> str:
        name, colon, rest = reference.partition(":")
        return {old: new, f"^{old}": f"^{new}"}.get(name, name) + colon + rest

    site.node.name = new
    for node in site.nodes:
        node.input[:] = map(renamed, list(node.input))
    for output in list(site.function.ret) if site.function else ():
        site.function.ret[output] = renamed(site.function.ret[output])


def remove_node(site: Site) -> None:
    site.nodes.remove(site.node)


def copy_node(site: Site) -> None:
    site.nodes.append(site.node)
    site.nodes[-1].name += site.random.choice(["", "_copy"])


def shuffle_nodes(site: Site) -> None:
    site.nodes.sort(key=lambda _: site.random.random())


def unknown_op(site: Site) -> None:
    site.node.op = site.random.choice(["", "Frobnicate", site.node.op.lower(), "Pack>Age"])


def other_op(site: Site) -> None:
    site.node.op = site.random.choice([site.other().op, site.random.choice([*bundled.names()])])


def add_unary_node(site: Site) -> None:
    op = site.random.choice(["Identity", "Neg", "Sqrt", "RefIdentity", "BatchCholesky", "Invert"])
    added = site.nodes.add(name="added", op=op, input=[site.tensor(site.node)])
    added.attr["T"].type = site.attr("type").type


def remove_input(site: Site) -> None:
    del site.node.input[site.input_index()]


def add_input(site: Site) -> None:
    site.node.input.insert(site.random.randint(0, len(site.node.input)), site.tensor(site.other()))


def rewire_input(site: Site) -> None:
    site.node.input[site.input_index()] = site.tensor(site.other())


def shuffle_inputs(site: Site) -> None:
    site.node.input[:] = site.random.sample(list(site.node.input), len(site.node.input))


def misspell_input(site: Site) -> None:
    index = site.input_index()
    site.node.input[index] = misspelled(site.random, site.node.input[index])


def misspelled(random: Random, reference: str) -> str:
    stem = random.choice([reference, reference.partition(":")[0], reference.rsplit(":", 1)[0]])
    endings = ["", ":0", ":1", ":2", ":00", ":-1", ":", ":x", ":output:0", "x", " ", ":\u0660"]
    return random.choice([stem + ending for ending in endings] + ["", f"^{stem}"])


def add_control_input(site: Site) -> None:
    names = [site.other().name, site.other().name, site.other().name, "absent", site.node.name]
    names += [arg.name for arg in site.function.signature.input_arg[:1]] if site.function else []
    site.node.input.extend([f"^{site.random.choice(names)}"] * site.random.randint(1, 2))


def remove_attr(site: Site) -> None:
    del site.node.attr[site.random.choice(sorted(site.node.attr))]


def replace_attr(site: Site) -> None:
    site.node.attr[site.random.choice(sorted(site.node.attr))].CopyFrom(site.any_value())


def add_attr(site: Site) -> None:
    op = bundled.op(site.node.op)
    name = site.random.choice([*_OWN_ATTRS, *(op.attrs if op else ())])
    site.node.attr[name].CopyFrom(site.any_value())


def change_dtype(site: Site) -> None:
    site.attr("type").type = site.any_dtype()


def change_number(site: Site) -> None:
    value = site.attr("i")
    value.i = site.random.choice([value.i + 1, value.i - 1, 0, -1, 1000])


def change_string(site: Site) -> None:
    value = site.attr("s")
    value.s = site.random.choice([value.s.lower(), b"", b"VALID", b"\xff", b"x" * 600])


def change_list(site: Site) -> None:
    _, items = site.random.choice(site.attr("list").list.ListFields())
    if site.random.random() < 0.5:
        del items[-1]
    else:
        items.append(items[-1])


def change_constant(site: Site) -> None:
    tensor = site.attr("tensor").tensor
    match site.random.randrange(3):
        case 0:
            tensor.dtype = site.any_dtype()
        case 1:
            tensor.tensor_content += b"\0"
        case 2:
            tensor.tensor_shape.dim.add(size=-1)


def set_device(site: Site) -> None:
    site.node.device = site.random.choice(_DEVICES)


def colocate(site: Site) -> None:
    groups = [f"loc:@{site.other().name}", f"loc:@{site.node.name}", "loc:@absent", "absent"]
    site.node.attr["_class"].list.s.append(site.random.choice(groups).encode())
    if site.random.random() < 0.5:
        set_device(site)


def set_output_shapes(site: Site) -> None:
    shape = site.random.choice(
        ["shape { unknown_rank: true }"] * 4 + ["shape { dim { size: -2 } }"]
    )
    value = parse_text(f"list {{ {shape * site.random.randrange(4)} }}", "AttrValue")
    site.node.attr["_output_shapes"].CopyFrom(value)


NODE_DAMAGE: tuple[Callable[[Site], None], ...] = (
    *(rename, rename_everywhere, remove_node, copy_node, shuffle_nodes),
    *(unknown_op, other_op, add_unary_node),
    *(remove_input, add_input, rewire_input, shuffle_inputs, misspell_input, add_control_input),
    *(remove_attr, replace_attr, add_attr, change_dtype, change_number, change_string),
    *(change_list, change_constant, set_device, colocate, set_output_shapes),
)
