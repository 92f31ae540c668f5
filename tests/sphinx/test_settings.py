import subprocess
import sys

import pytest
from projects import CUSTOM_OPS, SMALL_GRAPH, Project, node_names

from sphinxext.tfops.sphinx.settings import SETTINGS
from sphinxext.tfops.sphinx.warnings import Cause


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("tfops_sources", 5),
        ("tfops_sources", [None]),
        ("tfops_sources", [""]),
        ("tfops_sources", ["~nobody_at_all/ops.cc"]),
        ("tfops_reference", True),
        ("tfops_reference", ["ops"]),
        ("tfops_target_version", 2.10),
        ("tfops_target_version", "newest"),
        ("tfops_installed_prose", "no"),
        ("tfops_diagram_timeout", "5"),
        ("tfops_tensorflow_timeout", 0),
    ],
)
def test_a_bad_value_warns_once_at_its_line_and_the_build_goes_on(project, name, value):
    project.configure(**{name: value})
    project.page("index", project.directive("tf-graph", body=SMALL_GRAPH))
    build = project.build()
    (warning,) = build.warnings
    lines = (project.source / "conf.py").read_text().splitlines()
    assert warning.startswith(
        f"conf.py:{lines.index(f'{name} = {value!r}') + 1}: WARNING: {name}: "
    )
    assert len(node_names(build.page())) == 4
    assert sorted(path.name for path in project.source.iterdir()) == ["conf.py", "index.rst"]


def test_the_last_mention_of_a_source_wins(project):
    project.write("a.cc", CUSTOM_OPS)
    project.write("b.cc", CUSTOM_OPS.replace("Folds", "Rolls"))
    project.configure(tfops_sources=["a.cc", "b.cc", "a.cc"])
    project.page("index", ":tfop:`Bakery>Knead`")
    assert project.build().page().select_one("abbr")["title"].startswith("Folds")


def test_sources_can_be_given_on_the_command_line_and_are_relative_to_conf(project):
    (project.root / "con f").mkdir()
    (project.source / "conf.py").rename(project.root / "con f/conf.py")
    (project.root / "con f/my ops.cc").write_text(CUSTOM_OPS)
    project.page("index", ":tfop:`Bakery>Knead`")
    arguments = ["-W", "-n", "-c", "con f", "-D", "tfops_sources=my ops.cc", "source", "html"]
    subprocess.run([sys.executable, "-m", "sphinx", *arguments], cwd=project.root, check=True)


def test_each_warning_has_a_type_that_suppresses_it(project):
    directive = project.directive
    newer = 'node { name: "e" op: "Erfinv" input: "a" attr { key: "T" value { type: DT_FLOAT } } }'
    project.page(
        "index",
        ":tfop:`Nope` :tfnode:`no:node`",
        directive("tf-op", "Mul") * 2,
        directive("tf-ops", category="none"),
        directive("tf-ops", source="gone"),
        directive("tf-graph", "gone"),
        directive("tf-graph", body='node { name: "y" op: "Mul" }', no_diagram=True),
        directive("tf-graph", body=SMALL_GRAPH + newer),
        directive("tf-graph", body="pass", python=True),
    )
    settings = {
        "tfops_target_version": "2.0",
        "tfops_reference": 1,
        "tfops_diagram_timeout": 1e-6,
        "tfops_tensorflow_timeout": 1e-6,
    }
    types = sorted(f"tfops.{cause.subtype}" for cause in Cause)
    project.configure(**settings)
    found = [warning.rpartition("[")[2][:-1] for warning in project.build().warnings]
    assert sorted(found) == types
    project.configure(suppress_warnings=types, **settings)
    build = project.build()
    assert (build.read, build.warnings) == (["index"], [])


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("value", ["a\0b", ["a\0b"]])
def test_a_nul_in_a_setting_warns_once(project, name, value):
    project.configure(**{name: value})
    project.page("index")
    (warning,) = project.build("text").warnings
    assert f"{name}: it holds a NUL character" in warning


def test_a_nul_in_an_argument_warns_once(project):
    project.page("index", project.directive("tf-graph", "a\0b.pb"))
    (warning,) = project.build().warnings
    assert "the argument holds a NUL" in warning


def test_a_nul_in_an_option_warns_once(tmp_path):
    # docutils drops one from an option, but MyST's options can spell it.
    project, value = Project(tmp_path, "md"), r'"a\0b"'
    graphs = (project.directive("tf-graph", "g.pb", **{key: value}) for key in ("name", "outputs"))
    project.page("index", *graphs, project.directive("tf-ops", source=value))
    assert ["holds a NUL" in warning for warning in project.build().warnings] == [True] * 3
