from contextlib import suppress
from random import Random

import pytest

from sphinxext.tfops.proto.checkpoints import shard_sizes
from sphinxext.tfops.proto.wire import DamagedError


def saved(tf, folder, shards, count, name_length):
    """A checkpoint that is merged from parts, as one from several devices is."""
    parts = [str(folder / f"part{shard}") for shard in range(shards)]
    for shard, part in enumerate(parts):
        names = [f"{shard}/{number}/".ljust(name_length, "x") for number in range(count)]
        tensors = [tf.ones([number % 5 + shard]) for number in range(count - 1)] + ["text"]
        tf.raw_ops.SaveV2(
            prefix=part, tensor_names=names, shape_and_slices=[""] * count, tensors=tensors
        )
    tf.raw_ops.MergeV2Checkpoints(checkpoint_prefixes=parts, destination_prefix=str(folder / "all"))
    return (folder / "all.index").read_bytes()


# The longest names fill several blocks of the index.
@pytest.mark.parametrize(
    ("shards", "count", "name_length"), [(1, 1, 5), (3, 40, 9), (2, 300, 2000)]
)
def test_the_sizes_are_those_of_the_files(tf, tmp_path, shards, count, name_length):
    sizes = shard_sizes(saved(tf, tmp_path, shards, count, name_length))
    files = sorted(tmp_path.glob("all.data-*"))
    assert sizes == {shard: file.stat().st_size for shard, file in enumerate(files)}


def test_damage_gives_sizes_or_a_refusal(tf, tmp_path):
    sound, random, read = saved(tf, tmp_path, 2, 8, 9), Random(0), 0
    for _ in range(2000):
        index = bytearray(sound)
        index[random.randrange(len(index))] = random.choice([0, 0x7F, 0xFF, random.randrange(256)])
        with suppress(DamagedError):
            shard_sizes(bytes(index))
            read += 1
    assert 0 < read < 2000
