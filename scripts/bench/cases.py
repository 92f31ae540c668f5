"""What the benchmark runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Cost, Job, python, run_python, sphinx, tfops
from sphinxext.tfops.options import RUNTIMES, VIEWS
from sphinxext.tfops.registry import bundled

AUTODOC_PAGES = 40
LIST_WITH_TENSORFLOW = """
import sys, tensorflow as tf
graph_def = tf.compat.v1.GraphDef.FromString(open(sys.argv[1], "rb").read())
with tf.Graph().as_default() as graph:
    tf.graph_util.import_graph_def(graph_def, name="")
for op in graph.get_operations():
    print(op.name, op.type, [tensor.name for tensor in op.inputs])
"""
COUNT_WITH_TENSORFLOW = """
import sys, tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
model = tf.saved_model.load(sys.argv[1])
function = tf.function(model.serve).get_concrete_function(tf.TensorSpec([1, 224, 224, 3]))
options = tf.compat.v1.profiler.ProfileOptionBuilder.float_operation()
graph = convert_variables_to_constants_v2(function).graph
print(tf.compat.v1.profiler.profile(graph, options=options).total_float_ops)
"""
CONTENTS = ".. toctree::\n   :glob:\n   :maxdepth: 1\n\n   "


@dataclass(frozen=True)
class Case:
    name: str
    ours: Job
    peer_name: str
    peer: Job
    target: str
    holds: Callable[[Cost, Cost], bool]


class Inputs:
    """Generated graphs by file name; `make_inputs.py` says what each is."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.wanted: set[str] = set()

    def __call__(self, name: str) -> Path:
        self.wanted.add(name)
        return self.folder / name

    def make(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if missing := sorted(name for name in self.wanted if not (self.folder / name).exists()):
            run_python("-P", Path(__file__).with_name("make_inputs.py"), self.folder, *missing)


def graph(path: Path, *options: str) -> str:
    return f".. tf-graph:: {path}\n" + "".join(f"   {option}\n" for option in options)


def page(path: Path, *options: str, builder: str = "html") -> Job:
    return sphinx({"index.rst": graph(path, *options)}, builder=builder)


def reference(builder: str = "html", is_rebuild: bool = False, **settings: object) -> Job:
    pages = {"index.rst": CONTENTS + "ops/index"}
    return sphinx(pages, builder=builder, is_rebuild=is_rebuild, tfops_reference="ops", **settings)


def autodoc() -> Job:
    found = map(bundled.facts, bundled.names())
    names = [
        facts.python[0].replace("tf.", "tensorflow.") for facts in found if facts and facts.python
    ]
    pages = {
        f"p{index}.rst": "\n\n".join(f".. autofunction:: {n}" for n in names[index::AUTODOC_PAGES])
        for index in range(AUTODOC_PAGES)
    }
    extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon"]
    return sphinx({"index.rst": CONTENTS + "p*", **pages}, extensions=extensions)


def beats(speed: float, memory: float) -> Callable[[Cost, Cost], bool]:
    return lambda ours, peer: (
        peer.seconds >= speed * ours.seconds and peer.mebibytes >= memory * ours.mebibytes
    )


def targets(inputs: Inputs) -> Iterator[Case]:
    yield Case(
        "Whole reference",
        reference(),
        "autodoc",
        autodoc(),
        "7x faster, 6x less memory",
        beats(7, 6),
    )
    resnet = inputs("resnet50.pb")
    listing = python("-c", LIST_WITH_TENSORFLOW, resnet)
    yield Case(
        "ResNet-50's page",
        page(resnet),
        "TensorFlow lists it",
        listing,
        "3.5x faster, 8x less memory",
        beats(3.5, 8),
    )
    exported = inputs("resnet50.model")
    yield Case(
        "`tfops show --view layers`",
        tfops("show", exported, "--view", "layers"),
        "TensorFlow counts its operations",
        python("-c", COUNT_WITH_TENSORFLOW, exported),
        "20x faster",
        beats(20, 1),
    )
    yield Case(
        "`tfops diff`",
        tfops("diff", exported, inputs("resnet50-10-classes.model")),
        "`tfops show` of one",
        tfops("show", exported),
        "at most 2.5x the time",
        lambda ours, peer: ours.seconds <= 2.5 * peer.seconds,
    )
    for name, heavy, light in (
        ("1 GB frozen graph", "64-heavy.pb", "64-light.pb"),
        ("Text graph, 50 MB of weights", "12-heavy.pbtxt", "12-light.pbtxt"),
    ):
        yield Case(
            name,
            page(inputs(heavy)),
            "the same nodes, tiny weights",
            page(inputs(light)),
            "200 MiB, at most 2x the time",
            lambda ours, peer: ours.mebibytes <= 200 and ours.seconds <= 2 * peer.seconds,
        )
    yield Case(
        "20,000 nodes, all listed",
        page(inputs("20000.pb"), ":max-nodes: 0"),
        "2,000 nodes",
        page(inputs("2000.pb"), ":max-nodes: 0"),
        "700 MiB, at most 11x the time",
        lambda ours, peer: ours.mebibytes <= 700 and ours.seconds <= 11 * peer.seconds,
    )
    ops = ("Conv2D", "MatMul", "Reshape", "Add", "Sum", "If", "VarHandleOp", "MapDataset")
    links = " ".join(f":tfop:`{op}`" for op in ops)
    plain = {"index.rst": " ".join(f"``{op}``" for op in ops)}
    everything = {"index.rst": f"{links}\n\n.. tf-op:: Relu\n\n{graph(resnet)}"}
    for name, pages, is_rebuild in (
        ("Only `:tfop:`", {"index.rst": links}, False),
        ("Rebuild, nothing changed", everything, True),
    ):
        yield Case(
            name,
            sphinx(pages, is_rebuild=is_rebuild),
            "no extension",
            sphinx(plain, is_rebuild=is_rebuild, extensions=[]),
            "at most 0.15 s more",
            lambda ours, peer: ours.seconds <= peer.seconds + 0.15,
        )
    parts = [
        graph(inputs("20000.pb"), f":include: block{n}/layer{n * 20}/*", ":no-diagram:")
        for n in range(50)
    ]
    yield Case(
        "50 directives on one model",
        sphinx({"index.rst": "\n".join(parts)}),
        "one directive",
        sphinx({"index.rst": parts[0]}),
        "at most 2x the time",
        lambda ours, peer: ours.seconds <= 2 * peer.seconds,
    )
    model = inputs("small.model")
    yield Case(
        "`tfops check`",
        tfops("check", model),
        "`saved_model_cli`",
        python("-m", "tensorflow.python.tools.saved_model_cli", "show", "--dir", model, "--all"),
        "0.4 s, 10x faster",
        lambda ours, peer: ours.seconds <= 0.4 and peer.seconds >= 10 * ours.seconds,
    )


def survey(inputs: Inputs, sources: list[Path]) -> Iterator[tuple[str, Job]]:
    """Every format, view, builder and command, to find the slowest."""
    for name in (
        *("small.pb", "2000.pb", "2000.pbtxt", "2000.meta", "2000.json", "2000.logs"),
        *("xception.model", "efficientnet.pb", "nasnet.pb"),
        *("transformer.model", "detector.model", "loops.model"),
        *("chain.pb", "wide.pb", "functions.pb", "fan-out.pb", "20000.pbtxt"),
    ):
        path = inputs(name)
        for view in VIEWS:
            yield f"{name}, {view} view", page(path, f":view: {view}")
        yield f"{name}, tfops check", tfops("check", path)
        yield f"{name}, tfops diff", tfops("diff", path, path)
        # No converter takes a TensorFlow.js model.
        runtimes = "tfjs" if path.suffix == ".json" else ",".join(RUNTIMES)
        yield f"{name}, runtimes", tfops("check", path, "--runtimes", runtimes)
    large = inputs("2000.pb")
    myst = {"index.md": f"```{{tf-graph}} {large}\n```"}
    yield "2000.pb, MyST", sphinx(myst, extensions=["sphinxext.tfops", "myst_parser"])
    yield "2000.pb, tfops show", tfops("show", large)
    yield "tfops op", tfops("op", "Conv2D")
    for builder in ("dirhtml", "singlehtml", "epub", "text", "man", "texinfo", "latex"):
        yield f"2000.pb, {builder}", page(large, builder=builder)
        yield f"reference, {builder}", reference(builder)
    yield "reference, no prose", reference(tfops_installed_prose=False)
    yield "reference, rebuild", reference(is_rebuild=True)
    only_myst = {"extensions": ["sphinxext.tfops", "myst_parser"], "source_suffix": ".md"}
    contents = {"index.md": "```{toctree}\nops/index\n```"}
    yield "reference, MyST", sphinx(contents, tfops_reference="ops", **only_myst)  # type: ignore[arg-type]
    for source in sources:
        yield f"reference, {source.name}", reference(tfops_sources=[str(source.resolve())])
