"""Every worked example runs as it is printed, and gives the result that stands below it."""

import re

import pytest

from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.examples import FOLDER, example_of, sources

CATEGORIES = sorted(path.stem for path in FOLDER.glob("*.toml"))
NUMBER = re.compile(r"(-?\d+\.\d+(?:e[-+]\d+)?)")


def with_numbers(results):
    """Another machine may round the last digit the other way."""
    parts = NUMBER.split(repr([tuple(result) for result in results]))
    return parts[::2], [*map(float, parts[1::2])]


@pytest.mark.parametrize("category", CATEGORIES)
def test_the_recorded_results_are_tensorflows(tf, category):
    from oracle.examples import run_example

    for op, code in sources(category).items():
        text, numbers = with_numbers(run_example(op, code))
        recorded_text, recorded = with_numbers(example_of(op).results)
        assert text == recorded_text, op
        assert numbers == pytest.approx(recorded, rel=2e-3, abs=1e-5), op


@pytest.mark.parametrize("category", CATEGORIES)
def test_an_example_is_short_and_calls_its_op(category):
    for op, code in sources(category).items():
        assert bundled.facts(op).category == category, op
        assert f"tf.raw_ops.{op}(" in code, op
        assert not re.search(r"^\s*(import|from) ", code, re.MULTILINE), op
        lines = code.splitlines()
        assert len(lines) <= 10, op
        assert max(map(len, lines)) <= 84, op
        results = example_of(op).results
        assert any(result.value for result in results), op
        assert all(len(result.value) <= 200 for result in results), op
