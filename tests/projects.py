"""Small Sphinx projects, built for real."""

import io
import re
import shutil
import subprocess
import textwrap
import zlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

ROOT = Path(__file__).parents[1]

# a * b + a, written out of order.
SMALL_GRAPH = """\
node { name: "sum" op: "AddV2" input: "product" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "b" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "product" op: "Mul" input: "a" input: "b" attr { key: "T" value { type: DT_FLOAT } } }
"""

CUSTOM_OPS = """\
REGISTER_OP("Bakery>Knead")
    .Input("dough: T")
    .Output("loaf: T")
    .Attr("T: {float, double}")
    .Attr("turns: int >= 1 = 3")
    .Doc(R"doc(
Folds the dough over itself. More words follow.

dough: What gets folded.
turns: How often to fold.
)doc");
"""


def directive(syntax, name, /, argument="", body="", **options):
    """One directive in "rst" or "md". An option whose value is True is a flag."""
    lines = [
        f":{key.replace('_', '-')}:" + ("" if value is True else f" {value}")
        for key, value in options.items()
    ]
    inner = "\n".join(lines + (["", textwrap.dedent(body).strip("\n")] if body else []))
    if syntax == "md":
        return f"````{{{name}}} {argument}\n{inner}\n````\n\n"
    return f".. {name}:: {argument}\n{textwrap.indent(inner, '   ')}\n\n"


def role(syntax, name, text):
    return f"{{{name}}}`{text}`" if syntax == "md" else f":{name}:`{text}`"


def text_of(element):
    return " ".join(element.get_text().split())


def node_names(page):
    return [name.get_text() for name in page.select(".tf-node .tf-node-name")]


def node(page, name):
    return next(one for one in page.select(".tf-node") if node_names_of(one) == name)


def node_names_of(element):
    return element.select_one(".tf-node-name").get_text()


def rows(element, selector=".tf-row"):
    return [text_of(row) for row in element.select(selector)]


def inventory(folder):
    """The entries of the folder's ``objects.inv``, as text."""
    return zlib.decompress((folder / "objects.inv").read_bytes().split(b"\n", 4)[4]).decode()


def pdf_text(pdf, *options):
    """The text of a PDF's bytes, with a form feed after each sheet."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    return subprocess.check_output(["pdftotext", *options, "-", "-"], input=pdf).decode()


@dataclass
class Build:
    out: Path
    warnings: list[str]
    read: list[str]

    def page(self, name="index"):
        return BeautifulSoup((self.out / f"{name}.html").read_text("utf-8"), "html.parser")

    def typeset(self):
        """Compiles a LaTeX build, which must succeed, and gives its log."""
        if not shutil.which("latexmk"):
            pytest.skip("latexmk is not installed")
        command = ["latexmk", "-pdf", "-interaction=nonstopmode", "-halt-on-error", "test.tex"]
        done = subprocess.run(command, cwd=self.out, capture_output=True)
        assert done.returncode == 0, done.stdout[-2000:]
        return (self.out / "test.log").read_text("latin-1")

    def broken_links(self):
        """Local links that land on no id, and ids that are used twice."""
        pages = {
            path: path.read_text("utf-8") for path in self.out.rglob("*html") if path.is_file()
        }
        ids = {path: re.findall(r' id="([^"]*)"', html) for path, html in pages.items()}
        broken = [
            f"{path.name} repeats an id" for path in ids if len(set(ids[path])) < len(ids[path])
        ]
        known = {path.resolve(): {"", *found} for path, found in ids.items()}
        for path, html in pages.items():
            for href in set(
                re.findall(
                    r'<a [^>]*?href="([^"]*#(?:op|node|function|graph|input|output|layer|block)-[^"]*)"',
                    html,
                )
            ):
                parts = urlsplit(href)
                target = (path.parent / parts.path).resolve() if parts.path else path.resolve()
                target = target / "index.html" if target.is_dir() else target
                fragment = unquote(parts.fragment).replace(">", "&gt;")
                if not parts.scheme and fragment not in known.get(target, ()):
                    broken.append(f"{path.name}: {href}")
        return broken


class Project:
    def __init__(self, root, syntax="rst"):
        self.root = root
        self.source = root / "source"
        self.source.mkdir(parents=True)
        self.syntax = syntax
        self.configure()

    def configure(self, extensions=(), **settings):
        parsers = ["myst_parser"] if self.syntax == "md" else []
        settings = {
            "extensions": ["sphinxext.tfops", *parsers, *extensions],
            "project": "test",
            "version": "1",
            "copyright": "nobody",
            "tfops_installed_prose": False,
            **settings,
        }
        self.write("conf.py", "".join(f"{key} = {value!r}\n" for key, value in settings.items()))

    def write(self, name, content):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def page(self, name, *parts):
        title = f"# {name}\n\n" if self.syntax == "md" else f"{name}\n{'=' * 60}\n\n"
        self.write(f"{name}.{self.syntax}", title + "\n\n".join(parts) + "\n")

    def contents(self, *names):
        return self.directive("toctree", body="\n".join(names))

    def directive(self, *arguments, **options):
        return directive(self.syntax, *arguments, **options)

    def role(self, name, text):
        return role(self.syntax, name, text)

    def build(self, builder="html", parallel=0, out=None, run=Sphinx.build, **arguments):
        out = self.root / (out or builder)
        log, read = io.StringIO(), []
        with patch_docutils(self.source), docutils_namespace():
            app = Sphinx(
                self.source,
                self.source,
                out,
                self.root / "doctrees",
                builder,
                confoverrides={"nitpicky": True},
                warning=log,
                parallel=parallel,
                **{"status": None, **arguments},
            )
            app.connect("env-before-read-docs", lambda app, env, names: read.extend(names))
            run(app)
        plain = re.sub(r"\x1b\[[\d;]*m", "", log.getvalue()).replace(f"{self.source}/", "")
        return Build(out, plain.splitlines(), read)

    def graph(self, path="", body="", **options):
        """Builds a page of one graph, which must give no warning."""
        self.page("index", self.directive("tf-graph", path, body, **options))
        build = self.build()
        assert build.warnings == []
        return build.page()
