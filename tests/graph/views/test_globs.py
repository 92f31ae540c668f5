import pytest
from layer_graphs import Net


@pytest.mark.parametrize("glob", ["first", "fir*", "first/*", "*/first", "model/first/*"])
def test_a_layer_is_taken_by_any_glob_that_a_reader_of_the_table_would_write(glob):
    net = Net(-1, 4)
    net.dense("model/second", net.dense("model/first", net.x))
    view = net.view(view="model", include=[glob])
    assert [entry.name for entry in view.listed] == ["model/first/MatMul"]


def test_each_glob_takes_what_it_would_take_alone():
    net = Net(-1, 4)
    net.dense("model/third", net.dense("model/second", net.dense("model/first", net.x)))
    globs = ["model/first/*", "sec*"]
    included = net.view(view="model", include=globs)
    assert [it.name for it in included.listed] == ["model/first/MatMul", "model/second/MatMul"]
    excluded = net.view(view="model", exclude=globs)
    assert [it.name for it in excluded.listed] == ["x", "model/third/MatMul"]
