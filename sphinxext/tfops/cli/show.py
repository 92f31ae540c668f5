"""``tfops show``."""

from argparse import Namespace
from pathlib import Path

from sphinxext.tfops.cli.common import (
    OK,
    CommandError,
    Result,
    about,
    complain,
    read_registry,
    tags_of,
    web_links,
)
from sphinxext.tfops.graph.load import Origin, load
from sphinxext.tfops.graph.report import Report
from sphinxext.tfops.graph.tensorflow_jobs import JobSettings
from sphinxext.tfops.graph.views.build import build_view
from sphinxext.tfops.graph.views.model import view_options
from sphinxext.tfops.graph.views.select import select
from sphinxext.tfops.proto.utf8 import file_text, require_utf8
from sphinxext.tfops.render.content import Line
from sphinxext.tfops.render.diagram import DiagramSettings
from sphinxext.tfops.render.graph.context import GraphContext
from sphinxext.tfops.render.graph_page import render_graph
from sphinxext.tfops.render.writers.standalone import GENERATOR, standalone_page
from sphinxext.tfops.render.writers.terminal import terminal_text


def run(arguments: Namespace) -> Result:
    given, path = vars(arguments), arguments.path
    registry = read_registry(arguments.source)
    if arguments.python and not path.is_file():
        raise CommandError(f"{path}: no such file; with --python, give a script")
    with about(path):
        code = require_utf8(file_text(path)) if arguments.python else None
    folder_or_file = path.resolve().parent if arguments.python else path
    origin = Origin(
        folder_or_file, code, arguments.python, tags_of(arguments), "infer-shapes" in given
    )
    with about(path):
        loaded = load(origin, JobSettings())
        report = Report.on(loaded.graph, registry)
        options, selection = view_options(given)
        view = select(build_view(report.program, options), selection)
    if loaded.problem:
        complain(loaded.problem.about(path))

    context = GraphContext(report, view, "graph", web_links(registry), "strings" in given)
    caption = [Line([arguments.caption], "tf-caption")] if arguments.caption else []
    diagram = DiagramSettings() if arguments.output and "no-diagram" not in given else None
    content = [render_graph(context, caption, diagram, lambda error: complain(str(error)))]
    if arguments.output is None:
        return terminal_text(content), OK
    page = _write(arguments.output, standalone_page(path.resolve().name, content))
    return f"{page}\n", OK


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
