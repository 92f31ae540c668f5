"""``tfops show``."""

from argparse import Namespace
from pathlib import Path

from sphinxext.tfops.cli.common import (
    OK,
    CommandError,
    Result,
    about,
    complain,
    json_text,
    read_registry,
    web_links,
)
from sphinxext.tfops.cli.runtimes import runtimes_json
from sphinxext.tfops.cli.show_json import view_json
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.graph.address import address_of
from sphinxext.tfops.graph.analysis import Analyses
from sphinxext.tfops.graph.compat.runtimes import verdicts_on
from sphinxext.tfops.graph.readers import Origin
from sphinxext.tfops.graph.views.model import Cost, View
from sphinxext.tfops.proto.utf8 import file_text, require_utf8
from sphinxext.tfops.render.content import Line
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph.page import render_graph
from sphinxext.tfops.render.writers.standalone import GENERATOR, standalone_page
from sphinxext.tfops.render.writers.terminal import terminal_text
from sphinxext.tfops.values import clipped


def run(arguments: Namespace) -> Result:
    given, path = vars(arguments), arguments.path
    registry = read_registry(arguments.source)
    with about(path):
        origin = Origin.of(path, None, given)
        if "python" in given:
            if not path.is_file():
                raise InputError("no such file; with --python, give a script")
            origin = Origin.of(path.resolve().parent, require_utf8(file_text(path)), given)
        analysis = Analyses(registry).of(origin)
        view = analysis.view(given)
        verdicts = verdicts_on(view, given)
    if view.problem:
        complain(view.problem.about(path))
    if view.cost and view.cost.total is None:
        complain(_to_count_cost(view) or _why_uncounted(view.cost))

    if arguments.json:
        return json_text({**view_json(view), "runtimes": runtimes_json(verdicts)}), OK
    address = address_of(analysis.graph, path, str(path))
    links = web_links(registry)
    context = GraphContext(
        analysis, view, "graph", links, "strings" in given, address=address, verdicts=verdicts
    )
    caption = [Line([arguments.caption], "tf-caption")] if arguments.caption else []
    diagram = None
    if arguments.output and "no-diagram" not in given:
        from sphinxext.tfops.render.diagram import DiagramSettings

        diagram = DiagramSettings()
    content = [render_graph(context, caption, diagram, lambda error: complain(str(error)))]
    if arguments.output is None:
        return terminal_text(content), OK
    page = _write(arguments.output, standalone_page(path.resolve().name, content))
    return f"{page}\n", OK


def _why_uncounted(cost: Cost) -> str:
    entry = next(entry for entry, count in cost.counts.items() if count is None)
    place = f"{clipped(entry.op)} {clipped(entry.name)!r}"
    return f"the multiply-adds have no total, since the file doesn't tell those of {place}"


def _to_count_cost(view: View) -> str:
    """Names the inputs whose open sizes keep the multiply-adds from being counted."""
    unsized = {f"{name}:{port}" for name, port in view.cost.unsized_inputs} if view.cost else ()
    open_inputs = [
        f"{one.key or one.tensors[0].removesuffix(':0')}="
        + (str(one.shape)[1:-1].replace(",", "x") if one.shape and one.shape.dims else "SIZES")
        for one in view.inputs
        if len(one.tensors) == 1 and {one.tensors[0], f"{one.tensors[0]}:0"} & {*unsized}
    ]
    given = clipped(" ".join(open_inputs))
    return given and f"to count multiply-adds, fill in the sizes of --input-shapes '{given}'"


def _write(folder: Path, html: str) -> Path:
    page = folder / "index.html"
    is_ours = page.is_file() and GENERATOR.encode() in page.read_bytes()[:1000]
    if page.exists() and not is_ours:
        raise CommandError(
            f"{page} is not a page that tfops wrote, so it stays; use another folder"
        )
    folder.mkdir(parents=True, exist_ok=True)
    page.write_bytes(html.encode())
    return page
