"""Sphinx's LaTeX writer searches each target's siblings, so their number sets its time."""

from docutils import nodes

from sphinxext.tfops.render.content import Anchors, Box, Item, Line
from sphinxext.tfops.render.writers.doctree import DoctreeWriter

COUNT = 3000


def test_long_lists_have_few_siblings_and_no_runs_of_targets():
    items = [Item(Line([f"n{n}"]), [], anchor=f"listed-{n}") for n in range(COUNT)]
    kept = Anchors([f"kept-{n}" for n in range(COUNT)])
    root = nodes.container("", *DoctreeWriter("latex").blocks([Box([*items, kept])]))

    targets = [*root.findall(nodes.target)]
    assert len({one for target in targets for one in target["ids"]}) == 2 * COUNT
    assert len(targets) == COUNT + 1
    assert max(len(target.parent) for target in targets) <= 500
    assert root.astext().split() == [f"n{n}" for n in range(COUNT)]
