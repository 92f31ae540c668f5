import pytest

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.registry import bundled, history
from sphinxext.tfops.values import DType


@pytest.mark.parametrize("text", ["2.4", "2.4.1", "v2.4", " 2.4.0-rc1\n", "2.4.x", "2.4.0rc1"])
def test_a_version_is_read_to_its_minor_number(text):
    assert history.parse_version(text) == (2, 4)


def test_versions_compare_as_numbers():
    assert history.parse_version("2") < history.parse_version("2.9") < history.parse_version("2.10")
    assert history.version_text((2, 10)) == "2.10"


@pytest.mark.parametrize("text", ["", "latest", "2.", "2,4", "-2.4", "٢.٤", "9" * 5000])
def test_what_is_no_version_is_refused(text):
    with pytest.raises(InputError, match=r"such as '2\.4'"):
        history.parse_version(text)


def test_the_history_ends_at_the_bundled_release():
    release = bundled.release()
    newest = history.parse_version(release.tensorflow)
    assert max(history.every_release()) == newest
    assert min(history.every_release()) == history.OLDEST
    assert history.graph_def_versions()[newest] == release.graph_def_version


def test_the_newest_release_has_all_that_the_registry_has():
    newest = max(history.every_release())
    for name in bundled.names():
        assert history.op_removed(name) is None
        if newest not in history.with_op(name):
            continue
        for attr in bundled.op(name).attrs.values():
            assert newest in history.with_attr(name, attr.name)
            assert all(newest in history.with_value(name, attr.name, it) for it in attr.allowed)


def test_arrivals():
    assert history.op_since("Erfinv") == (2, 1)
    assert history.attr_since("MaxPool", "explicit_paddings") == (2, 4)
    assert history.value_since("MaxPool", "padding", b"EXPLICIT") == (2, 4)
    assert history.value_since("Acos", "T", DType("float32")) is None


def test_what_was_always_there_or_is_unknown_has_no_date():
    assert history.op_since("Conv2D") is history.op_since("NoSuchOp") is None
    assert history.attr_since("Erfinv", "T") is history.attr_since("Erfinv", "other") is None
    assert history.value_since("MaxPool", "padding", b"SAME") is None
    assert history.op_removed("NoSuchOp") is None


def test_a_lifted_limit_dates_the_values_that_it_kept_out():
    assert history.value_since("Equal", "T", DType("variant")) == (2, 4)
    assert history.value_since("Equal", "T", DType("float32")) is None


def test_removal():
    assert history.op_removed("Rpc") == (2, 5)


def test_a_gap_is_neither_an_arrival_nor_a_removal():
    op = "RaggedTensorToTensor"
    assert history.every_release() - history.with_op(op) == {(2, 0)}
    assert history.op_since(op) is history.op_removed(op) is None


@pytest.mark.parametrize("op", ["_MklConv2D", "TpuHandleToProtoKey", "_CopyFromGpuToHost"])
def test_the_flavour_of_a_wheel_is_no_removal(op):
    assert op in bundled.names()
    assert history.op_removed(op) is None


@pytest.mark.parametrize("op", ["_MklConv2D", "QuantizedConcatV2", "XlaDot", "AudioMicrofrontend"])
def test_the_flavour_of_a_wheel_is_no_arrival(op):
    assert op in bundled.names()
    assert history.op_since(op) is None


@pytest.mark.parametrize(
    ("producer", "release"),
    [
        (0, ""),
        (-1, ""),
        (27, "before 1.15"),
        (119, "2.0"),
        (134, "1.15"),
        (150, "between 2.0 and 2.1"),
        (175, "2.1 or 2.2"),
        (444, "between 2.3 and 2.4"),
        (561, "2.4"),
        (10**6, "after 2.22"),
    ],
)
def test_release_of_producer(producer, release):
    assert history.release_of_producer(producer) == release
