import pytest

from sphinxext.tfops.sphinx import toctrees


@pytest.mark.parametrize("theme", ["furo", "alabaster"])
@pytest.mark.parametrize(
    "options", [{}, {"maxdepth": 1}, {"maxdepth": 2}, {"maxdepth": 3}, {"titlesonly": True}]
)
def test_tables_and_sidebars_are_those_that_sphinx_would_draw(project, monkeypatch, theme, options):
    project.configure(html_theme=theme)
    project.page("index", project.directive("toctree", body="some\nnested\nbare", **options))
    project.page("some", project.directive("tf-ops", "Concat*"))
    project.page("nested", project.directive("tf-op", "Relu"), project.contents("inner"))
    project.page("inner", project.directive("tf-op", "Abs"))
    project.write("bare.rst", project.directive("tf-ops", "Max Min"))

    def pages(out):
        build = project.build(out=out, freshenv=True)
        assert build.warnings == []
        return {path.name: path.read_text() for path in build.out.glob("*.html")}

    shortened = pages("shortened")
    monkeypatch.setattr(toctrees, "shorten_sidebar", lambda *_: None)
    monkeypatch.setattr(toctrees, "resolve_short_tables", lambda *_: None)
    assert shortened == pages("whole")
    assert "op-ConcatV2" in shortened["some.html"]
