"""Twice the graph takes twice the work, counted in lines of Python that run."""

import pytest
from effort import Meter
from layer_graphs import FLOAT, Net

from sphinxext.tfops.graph.views import build


def loose_chain(net, size):
    x = net.x
    for index in range(size):
        x = net.op(f"n{index}", ("Relu", "Neg", "Sin")[index % 3], x)


def loose_dense_chain(net, size):
    x, kernel = net.x, net.weight("kernel", 4, 4)
    for index in range(size):
        x = net.op(f"add{index}", "AddV2", x, net.op(f"product{index}", "MatMul", x, kernel))


def wide_sum(net, size):
    kernel = net.weight("kernel", 4, 4)
    net.op("sum", "AddN", *(net.op(f"n{it}", "MatMul", net.x, kernel) for it in range(size)))


def scoped_chain(net, size):
    x = net.x
    for index in range(size):
        x = net.dense(f"model/stage{index // 10}/dense{index}", x)


def interleaved_scopes(net, size):
    x = net.x
    for index in range(size):
        x = net.op(f"{'ab'[index % 2]}/n{index}", "Sin", x)
    net.dense("head", x)


def functions(net, size):
    x = net.x
    for index in range(size):
        net.library.append(
            f"""function {{ signature {{ name: "f{index}" input_arg {{ name: "x" type: DT_FLOAT }}
            output_arg {{ name: "y" type: DT_FLOAT }} }} ret {{ key: "y" value: "n:y:0" }}
            node_def {{ name: "n" op: "Sin" input: "x" attr {{ key: "T" value {FLOAT} }} }} }}"""
        )
        x = net.node(f"call{index}", f"f{index}", x)


def work(monkeypatch, fill, size):
    meter = Meter()

    def counting(function):
        def run(*arguments):
            with meter:
                return function(*arguments)

        return run

    fill(net := Net(-1, 4), size)
    with monkeypatch.context() as patch:
        for name in ("build_layers", "in_blocks"):
            patch.setattr(build, name, counting(getattr(build, name)))
        net.view()
    return meter.lines


@pytest.mark.parametrize(
    "fill", [loose_chain, loose_dense_chain, wide_sum, scoped_chain, interleaved_scopes, functions]
)
def test_work_grows_linearly(monkeypatch, fill):
    small, large = (work(monkeypatch, fill, size) for size in (150, 600))
    assert 3 * small < large < 5 * small
