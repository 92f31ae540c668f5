"""Work, counted in lines of Python that run, and the limits."""

import random

import pytest
from compared import LAYER_KINDS, diff_of, printed, random_model, side_of, text_of, written
from effort import capped_tfops, lines_run
from layer_graphs import Net

from sphinxext.tfops.graph.diff import aligning, compare
from sphinxext.tfops.render.graph.diff import MAX_LISTED_CHANGES


def chain(ops, stem="n"):
    x = (net := Net(4)).x
    for index, op in enumerate(ops):
        x = net.op(f"{stem}{index}", op, x)
    net.op("y", "Identity", x)
    return text_of(net)


def alike(size):
    ops = ["Sin"] * size
    return chain(ops), chain(["Cos", *ops, "Cos"], "m")


def shuffled(size):
    return [chain(random.Random(it).choices(("Sin", "Cos", "Abs"), k=size), it) for it in "nm"]


def disjoint(size):
    return chain(["Sin"] * size), chain(["Cos"] * size, "m")


def wide(size):
    def graph(stem, count):
        net = Net(4)
        terms = [net.op(f"{stem}{it}", "Sin", net.x) for it in range(count)]
        net.op("y", "AddN", *terms, N=f"{{ i: {count} }}")
        return text_of(net)

    return graph("n", size), graph("m", size + size // 2)


def layers(size):
    return [written(random_model(random.Random(it), LAYER_KINDS, size // 2))[0] for it in (1, 2)]


@pytest.mark.parametrize("make", [alike, shuffled, disjoint, wide, layers])
def test_work_grows_linearly(monkeypatch, make):
    monkeypatch.setattr(aligning, "MAX_ALIGNED_EDITS", 10)
    small, large = (lines_run(compare, *map(side_of, make(size))) for size in (150, 600))
    assert 3 * small < large < 5.5 * small


def test_a_page_lists_a_limited_number_of_changes():
    size = MAX_LISTED_CHANGES + 7
    words = printed(diff_of(chain(["Sin"] * size), chain(["Cos"] * size)))
    assert words.count("Sin → Cos") == MAX_LISTED_CHANGES
    assert "7 more changes not listed." in words


def test_past_400_edits_nothing_is_aligned():
    def aligned(edits):
        half = edits // 2
        return [*aligning.common_places("a" * half + "=", "b" * (edits - half) + "=")]

    assert aligned(399) == [(199, 200)]
    assert aligned(401) == []


def test_graphs_too_different_to_align_are_compared_in_little_memory_and_time(tmp_path):
    for name, graph in zip("ab", shuffled(6 * aligning.MAX_ALIGNED_EDITS), strict=True):
        (tmp_path / name).write_text(graph)
    done = capped_tfops("diff", tmp_path / "a", tmp_path / "b")
    assert (done.returncode, done.stderr) == (1, "")
    assert "nothing breaks a caller" in done.stdout
