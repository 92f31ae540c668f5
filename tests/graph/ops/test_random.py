import numpy as np
import pytest

pytest.importorskip("tensorflow")
from rule_calls import faults
from shape_trials import Call, ints, sizes


def sampler(random, op):
    dims = sizes(random, 2, 2)
    attrs = {"num_true": dims[1], "num_sampled": random.randint(2, 4), "unique": False}
    if op != "AllCandidateSampler":
        attrs["range_max"] = 5
    if op == "FixedUnigramCandidateSampler":
        attrs["unigrams"] = [1.0] * 5
    return Call({"true_classes": np.ones(dims, np.int64)}, attrs)


def hits(random, op):
    dims = sizes(random, 2, 2)
    inputs = {"true_classes": np.ones(dims, np.int64), "sampled_candidates": ints([1, 2], np.int64)}
    return Call(inputs, {"num_true": dims[1]})


KINDS = ("All", "FixedUnigram", "LearnedUnigram", "LogUniform", "ThreadUnsafeUnigram", "Uniform")
CALLS = {**{f"{kind}CandidateSampler": sampler for kind in KINDS}, "ComputeAccidentalHits": hits}


@pytest.mark.parametrize("op", CALLS)
def test_the_rule_agrees_with_tensorflow(op):
    assert faults(op, CALLS[op]) == []
