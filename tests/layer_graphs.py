"""Graphs written node by node, and the layers found in them."""

from pathlib import Path

from analysed import sizes

from sphinxext.tfops.graph.analysis import Analysis
from sphinxext.tfops.graph.layers.model import walk
from sphinxext.tfops.graph.readers import Origin, read_graph
from sphinxext.tfops.registry.registry import Registry

FLOAT = "{ type: DT_FLOAT }"


def integers(*numbers):
    return f"{{ list {{ i: {list(numbers)} }} }}"


class Net:
    """Each method adds nodes, and returns the name of the last."""

    def __init__(self, *shape):
        self.nodes = []
        self.library = []
        self.x = self.node(
            "x", "Placeholder", dtype=FLOAT, shape=f"{{ shape {{ {sizes(*shape)} }} }}"
        )

    def node(self, name, op, *inputs, **attrs):
        parts = [f'input: "{one}"' for one in inputs]
        parts += [f'attr {{ key: "{key}" value {value} }}' for key, value in attrs.items()]
        self.nodes.append(f'node {{ name: "{name}" op: "{op}" {" ".join(parts)} }}')
        return name

    def op(self, name, op, *inputs, **attrs):
        return self.node(name, op, *inputs, T=FLOAT, **attrs)

    def weight(self, name, *shape):
        value = (
            f"{{ tensor {{ dtype: DT_FLOAT tensor_shape {{ {sizes(*shape)} }} float_val: 1 }} }}"
        )
        return self.node(name, "Const", dtype=FLOAT, value=value)

    def dense(self, name, x, kernel=None):
        return self.op(f"{name}/MatMul", "MatMul", x, kernel or self.weight(f"{name}/kernel", 4, 4))

    def conv(self, name, x, size=3, op="Conv2D", *more, **attrs):
        kernel = self.weight(f"{name}/kernel", size, size, 4, 4)
        attrs |= {"strides": integers(1, 1, 1, 1), "padding": '{ s: "SAME" }'}
        return self.op(f"{name}/{op}", op, x, kernel, *more, **attrs)

    def norm(self, name, x):
        weights = [self.weight(f"{name}/{it}", 4) for it in ("gamma", "beta", "mean", "variance")]
        return self.op(f"{name}/norm", "FusedBatchNorm", x, *weights, is_training="{ b: false }")

    def analysis(self):
        text = "\n".join([*self.nodes, f"library {{ {' '.join(self.library)} }}"])
        return Analysis(read_graph(Origin(Path(), text)), Registry(()))

    def view(self, **options):
        return self.analysis().view({"view": "layers", **options})


def view_of(path):
    return Analysis(read_graph(path), Registry(())).view({"view": "layers"})


def top_rows(view):
    return [(layer.label, str(layer.kind)) for layer in view.outline.top]


def leaf_rows(view):
    return [(it.label, str(it.kind)) for it in walk(view.layers.top) if not it.children]
