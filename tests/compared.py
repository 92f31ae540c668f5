"""Random models for the tests of the diff, and what it says of two."""

import random
from dataclasses import dataclass, field, replace

from analysed import analysis_of
from layer_graphs import FLOAT, Net, integers

from sphinxext.tfops.graph.analysis import Analyses
from sphinxext.tfops.graph.diff import compare
from sphinxext.tfops.graph.diff.model import Side
from sphinxext.tfops.graph.diff.opening import compare_files
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.render.graph.diff import change_text, render_diff
from sphinxext.tfops.render.writers.terminal import terminal_text


def side_of(graph):
    analysis = analysis_of(text_of(graph) if isinstance(graph, Net) else graph)
    view = analysis.view({"view": "layers"})
    return Side(analysis.graph, analysis.needs, view, view)


def text_of(net):
    return "\n".join(net.nodes)


def diff_of(old, new):
    return compare(side_of(old), side_of(new))


def diff_of_files(old, new, **given):
    options = {name.replace("_", "-"): value for name, value in given.items()}
    return compare_files(Analyses(Registry(())), [old, new], options)


def rows(diff, strings=False):
    return [(it.change, it.what, it.name, change_text(it, strings)) for it in diff.changes]


def printed(diff, strings=False):
    return terminal_text([render_diff(diff, strings)])


@dataclass(eq=False)
class Part:
    """A layer, or in a graph without layers a node. A source of None is the model's input."""

    kind: str
    sources: list = field(default_factory=list)
    size: int = 3
    activation: str = ""


LAYER_KINDS = ("conv2d", "conv2d", "batch_normalization", "max_pooling2d")
NODE_KINDS = ("Sin", "Cos", "Abs", "LeakyRelu")
JOINS = {LAYER_KINDS: "add", NODE_KINDS: "Sub"}


def random_part(rng, kinds, source):
    return Part(rng.choice(kinds), [source], rng.choice((3, 3, 5)), rng.choice(("", "Relu")))


def random_model(rng, kinds, size):
    """Chains, shortcuts and twin branches, in few kinds, so that many parts are alike."""
    parts = [Part(kinds[0], [None])]
    while len(parts) < size:
        start, shape = parts[-1], rng.random()
        parts.append(one := random_part(rng, kinds, start))
        if shape < 0.2:
            parts.append(Part(JOINS[kinds], [start, one]))
        elif shape < 0.4:
            twin = replace(one) if shape < 0.3 else random_part(rng, kinds, start)
            twin.sources = [start]
            parts += [twin, Part(JOINS[kinds], [one, twin])]
    return parts


def written(parts, first_number=0, seed=None, writes_defaults=False):
    """The graph, and each part's name. Like Keras, it numbers the parts of each kind in turn."""
    net, names, counts = Net(-1, 8, 8, 4), {None: "x"}, {}
    tensors = {None: "x"}
    same = {"strides": integers(1, 1, 1, 1), "padding": '{ s: "SAME" }'}
    defaults = {"data_format": '{ s: "NHWC" }'} if writes_defaults else {}
    for part in parts:
        number = counts[part.kind] = counts.get(part.kind, first_number - 1) + 1
        name = names[part] = f"{part.kind}_{number}" if number else part.kind
        inputs = [tensors[source] for source in part.sources]
        if part.kind == "conv2d":
            kernel = net.weight(f"{name}/kernel", part.size, part.size, 4, 4)
            made = net.op(f"{name}/Conv2D", "Conv2D", *inputs, kernel, **same, **defaults)
            if part.activation:
                made = net.op(f"{name}/{part.activation}", part.activation, made)
        elif part.kind == "batch_normalization":
            made = net.norm(name, *inputs)
        elif part.kind == "max_pooling2d":
            window = integers(1, part.size, part.size, 1)
            made = net.op(f"{name}/MaxPool", "MaxPool", *inputs, ksize=window, **same, **defaults)
        elif part.kind == "add":
            made = net.op(f"{name}/add", "AddV2", *inputs)
        elif part.kind == "LeakyRelu" and (part.size != 3 or writes_defaults):
            made = net.op(name, part.kind, *inputs, alpha=f"{{ f: {(part.size - 1) / 10} }}")
        else:
            made = net.op(name, part.kind, *inputs)
        tensors[part] = made
    net.node("y", "Identity", tensors[parts[-1]], T=FLOAT)
    if seed is not None:
        random.Random(seed).shuffle(net.nodes)
    return text_of(net), names
