"""Aligns two sequences."""

from collections.abc import Hashable, Iterator, Sequence

#: Aligning takes time by the square of the differences. With this many, nothing is aligned.
MAX_ALIGNED_EDITS = 400


def common_places(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """A longest common subsequence, by Myers's method, from its end.

    ``difflib`` takes quadratic time where many items are equal, as a model's layers are.
    """
    if abs(len(old) - len(new)) >= MAX_ALIGNED_EDITS:
        return
    rounds: list[dict[int, tuple[int, int, int]]] = []
    furthest = {1: (0, 0, 0)}
    for edits in range(MAX_ALIGNED_EDITS):
        # By diagonal: where its run of equal items starts and ends, and the diagonal before.
        reached: dict[int, tuple[int, int, int]] = {}
        rounds.append(reached)
        for diagonal in range(-edits, edits + 1, 2):
            above, left = furthest.get(diagonal + 1), furthest.get(diagonal - 1)
            if above and (not left or left[1] < above[1]):
                start, before = above[1], diagonal + 1
            else:
                start, before = left[1] + 1 if left else 0, diagonal - 1
            end = start
            while end < len(old) and end - diagonal < len(new) and old[end] == new[end - diagonal]:
                end += 1
            reached[diagonal] = start, end, before
            if end >= len(old) and end - diagonal >= len(new):
                for found in reversed(rounds):
                    start, end, before = found[diagonal]
                    yield from ((it, it - diagonal) for it in reversed(range(start, end)))
                    diagonal = before
                return
        furthest = reached
