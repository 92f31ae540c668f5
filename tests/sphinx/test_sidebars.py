import pytest

from sphinxext.tfops.sphinx import sidebars


@pytest.mark.parametrize("theme", ["furo", "alabaster"])
def test_sidebars_are_those_that_sphinx_would_draw(project, monkeypatch, theme):
    project.configure(html_theme=theme)
    project.page("index", project.contents("some", "nested", "bare"))
    project.page("some", project.directive("tf-ops", "Concat*"))
    project.page("nested", project.directive("tf-op", "Relu"), project.contents("inner"))
    project.page("inner", project.directive("tf-op", "Abs"))
    project.write("bare.rst", project.directive("tf-ops", "Max Min"))

    def pages(out):
        build = project.build(out=out, freshenv=True)
        assert build.warnings == []
        return {path.name: path.read_text() for path in build.out.glob("*.html")}

    shortened = pages("shortened")
    monkeypatch.setattr(sidebars, "shorten_contents", lambda *_: None)
    assert shortened == pages("whole")
    assert "op-ConcatV2" in shortened["some.html"]
