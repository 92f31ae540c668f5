"""Ops that draw random numbers. Those that only fill a given shape are among the families."""

from sphinxext.tfops.graph.ops.operands import Operands
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import (
    SCALAR,
    UNKNOWN,
    Fact,
    MisfitError,
    same_size,
    shaped,
)
from sphinxext.tfops.graph.shapes.sizes import Unknown


@shape_rule(
    "AllCandidateSampler",
    "FixedUnigramCandidateSampler",
    "LearnedUnigramCandidateSampler",
    "LogUniformCandidateSampler",
    "ThreadUnsafeUnigramCandidateSampler",
    "UniformCandidateSampler",
)
def candidates(node: Operands) -> list[Fact]:
    batch, _ = node.ranked(0, 2)
    sampled, true = node.integer("num_sampled"), node.integer("num_true")
    if min(sampled, true) < 1:
        return [UNKNOWN] * 3
    return [shaped(sampled), shaped(batch, true), shaped(sampled)]


@shape_rule("ComputeAccidentalHits")
def accidental_hits(node: Operands) -> list[Fact]:
    same_size(node.ranked(0, 2)[1], node.integer("num_true"))
    node.within(1, 1, 1)
    return [shaped(Unknown())] * 3


@shape_rule("RandomIndexShuffle")
def index_shuffle(node: Operands) -> Fact:
    index, seed, limit = node.within(0, 0, 1), node.within(1, 1, 2), node.within(2, 0, 1)
    if seed and seed[-1] != 3:
        raise MisfitError("the last size of 'seed' must be known to be 3")
    batches = [index, seed and seed[:-1], limit]
    lengths = [dims[0] for dims in batches if dims]
    if not lengths:
        return UNKNOWN if None in batches else SCALAR
    count = next((length for length in lengths if isinstance(length, int)), lengths[0])
    if count != 1:
        same_size(count, *[length for length in lengths if length != 1])
    return shaped(count)
