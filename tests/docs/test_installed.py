"""The package as a user gets it: built, installed elsewhere, and with no TensorFlow."""

import subprocess
import sys
import venv

import pytest
from projects import ROOT, SMALL_GRAPH, Project


def run(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    root = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", root, ROOT)
    venv.create(root / "venv", with_pip=True)
    python = root / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    run(python, "-m", "pip", "install", *root.glob("*.whl"), "myst-parser", "sphinxext-opengraph")
    assert "tensorflow" not in run(python, "-m", "pip", "freeze").replace(str(root), "")
    return python


@pytest.mark.parametrize("syntax", ["rst", "md"])
def test_a_new_project_builds_beside_another_sphinxext(environment, tmp_path, syntax):
    p = Project(tmp_path, syntax)
    p.configure(
        ["sphinxext.opengraph"], ogp_site_url="https://example.org/", tfops_installed_prose=True
    )
    parts = [
        p.directive("tf-graph", body=SMALL_GRAPH),
        p.directive("tf-op-index", "Re*"),
        p.directive("tf-op", "Mul"),
    ]
    p.page("index", p.role("tfop", "Conv2D"), *parts)
    run(environment, "-m", "sphinx", "-W", "-n", p.source, tmp_path / "html", cwd=tmp_path)
    html = (tmp_path / "html/index.html").read_text("utf-8")
    assert all(
        part in html
        for part in ('id="op-Mul"', 'class="tf-diagram"', "og:description", "Model-written")
    )
    assert (tmp_path / "html/_static/tfops.css").exists()


def test_the_command_is_installed(environment, tmp_path):
    assert "Conv2D(input: T" in run(
        environment.with_name("tfops"), "op", "Conv2D", cwd=tmp_path, encoding="utf-8"
    )


def test_autodoc_can_import_tensorflow_in_the_same_process(project, tf):
    extensions = ["sphinx.ext.autodoc", "sphinxext.tfops"]
    project.write("model.py", 'import tensorflow\n\ndef build():\n    """Uses :tfop:`Mul`."""\n')
    project.write(
        "conf.py",
        f"import sys\nsys.path.insert(0, {str(project.source)!r})\nextensions = {extensions}\n",
    )
    project.page("before", project.directive("tf-op", "Mul"))
    project.page(
        "index",
        project.contents("before"),
        ".. autofunction:: model.build",
        project.directive("tf-graph", body=SMALL_GRAPH),
    )
    run(sys.executable, "-m", "sphinx", "-W", project.source, project.root / "html")
    assert (project.root / "html/index.html").read_text("utf-8").count("before.html#op-Mul") >= 2
