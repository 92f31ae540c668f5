"""One random edit is reported, and nothing else."""

import copy
import os
import random

import pytest
from compared import (
    JOINS,
    LAYER_KINDS,
    NODE_KINDS,
    diff_of,
    diff_of_files,
    printed,
    random_model,
    random_part,
    rows,
    written,
)

from sphinxext.tfops.graph.diff.aligning import common_places
from sphinxext.tfops.graph.diff.opening import SideError

SEEDS = range(int(os.environ.get("TFOPS_DIFF_SEEDS", "20")))
both_kinds = pytest.mark.parametrize("kinds", [LAYER_KINDS, NODE_KINDS], ids=["layers", "nodes"])


def redirect(parts, old, new):
    for part in parts:
        part.sources = [new if it is old else it for it in part.sources]


# Each edits the model, and returns the kind of change, the part, and words of the report.


def insert(rng, parts, kinds):
    place = rng.randrange(len(parts))
    part = random_part(rng, kinds, parts[place])
    redirect(parts, parts[place], part)
    parts.insert(place + 1, part)
    return "added", part, ""


def remove(rng, parts, kinds):
    part = rng.choice([it for it in parts[1:-1] if len(it.sources) == 1])
    parts.remove(part)
    redirect(parts, part, part.sources[0])
    # A tensor added to itself makes another kind of layer.
    is_sound = all(len({*it.sources}) == len(it.sources) for it in parts)
    return ("removed", part, "") if is_sound else None


def resize(rng, parts, kinds):
    sized = [it for it in parts if it.kind in ("conv2d", "max_pooling2d", "LeakyRelu")]
    if not sized:
        return None
    part = rng.choice(sized)
    before, part.size = part.size, 8 - part.size
    if part.kind == "LeakyRelu":
        return "changed", part, f"alpha {(before - 1) / 10} → {(part.size - 1) / 10}"
    return "changed", part, f"kernel {before}×{before} → {part.size}×{part.size}"


def swap_function(rng, parts, kinds):
    part = rng.choice([it for it in parts if it.kind == kinds[0]])
    if kinds is NODE_KINDS:
        part.kind = "Tanh"
        return "changed", part, "Sin → Tanh"
    before, part.activation = part.activation, "Tanh"
    return "changed", part, f"{before.lower() or 'linear'} → tanh"


def rewire(rng, parts, kinds):
    joins = [
        it for it in parts if it.kind == JOINS[kinds] and it.sources[0] in it.sources[1].sources
    ]
    joins = [it for it in joins if parts[0] not in it.sources]
    if not joins:
        return None
    part = rng.choice(joins)
    part.sources[0] = parts[0]
    return "changed", part, "takes"


@both_kinds
@pytest.mark.parametrize("edit", [insert, remove, resize, swap_function, rewire])
def test_one_edit_is_one_change(kinds, edit):
    tried = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        parts = random_model(rng, kinds, rng.randint(6, 30))
        old, old_names = written(parts)
        if not (made := edit(rng, parts, kinds)):
            continue
        tried += 1
        change, part, words = made
        new, new_names = written(parts, rng.choice((0, 2, 100)), rng.choice((None, seed)), seed % 2)
        found = rows(diff_of(old, new))
        what = "layer" if kinds is LAYER_KINDS else "node"
        assert [row[:2] for row in found] == [(change, what)], (seed, found)
        assert words in found[0][3], (seed, found)
        # Of several that are alike and in a row, any one may be named.
        names = old_names if change == "removed" else new_names
        alike = [name for it, name in names.items() if it and it.kind == part.kind]
        assert found[0][2] in alike, (seed, found)
        if change == "changed" and not _has_twin(part, parts):
            assert found[0][2] == names[part], (seed, found)
    assert tried > len(SEEDS) / 4


def _has_twin(part, parts):
    return any(it is not part and it.sources == part.sources for it in parts)


@both_kinds
def test_renumbered_reordered_and_with_defaults_written_is_no_change(kinds):
    for seed in SEEDS:
        parts = random_model(rng := random.Random(seed), kinds, 40)
        again, _ = written(parts, rng.choice((0, 1, 3, 50)), seed, writes_defaults=True)
        assert rows(diff_of(written(parts)[0], again)) == [], seed


@both_kinds
def test_three_insertions_are_nearly_always_three_changes(kinds):
    """Between several edits, twin branches may be taken for each other."""
    exact = 0
    for seed in SEEDS:
        parts = random_model(rng := random.Random(seed), kinds, 40)
        old, _ = written(parts)
        for _ in range(3):
            insert(rng, parts, kinds)
        found = rows(diff_of(old, written(parts, 100, seed)[0]))
        assert sum(row[0] == "added" for row in found) >= 3, (seed, found)
        exact += len(found) == 3
    assert exact >= 0.85 * len(SEEDS)


def test_the_alignment_is_a_longest_common_subsequence():
    rng = random.Random(0)
    for _ in range(200):
        old, new = (rng.choices("abc", k=rng.randint(0, 9)) for _ in range(2))
        best = [0] * (len(new) + 1)
        for item in old:
            before = copy.copy(best)
            for at, other in enumerate(new):
                best[at + 1] = before[at] + 1 if item == other else max(before[at + 1], best[at])
        places = [*common_places(old, new)][::-1]
        assert len(places) == best[-1]
        assert all(old[one] == new[other] for one, other in places)
        assert all([*it] == sorted({*it}) for it in zip(*places, strict=True))


def damaged(rng, text):
    lines = text.splitlines()
    names = [line.split('"')[1] for line in lines]
    for _ in range(rng.randint(1, 4)):
        place = rng.randrange(len(lines))
        line = lines[place]
        lines[place] = rng.choice(
            [
                "",
                f"{line} {line}",
                line.replace("input: ", f'input: "{rng.choice(names)}" input: ', 1),
                line.replace('input: "', f'input: "{rng.choice(names)}:7" input: "^', 1),
                line.replace('op: "', 'op: "No'),
                line.replace("size: 4", f"size: {rng.choice((-1, 0, 2**40))}"),
                line.replace("DT_FLOAT", rng.choice(("DT_STRING", "DT_INT32", "DT_INVALID"))),
                line.replace("float_val: 1", "float_val: nan"),
                line.replace("list { i: [", "list { f: ["),
                line.partition(" attr")[0].rstrip("} ") + " }" if line else "",
                line[: len(line) // 2] if rng.random() < 0.1 else line,
            ]
        )
    return "\n".join(lines)


@both_kinds
def test_a_damaged_graph_is_compared_or_refused_and_equals_itself(kinds, tmp_path):
    sound, broken, compared = tmp_path / "sound.pbtxt", tmp_path / "broken.pbtxt", 0
    for seed in range(2 * len(SEEDS)):
        text, _ = written(random_model(rng := random.Random(seed), kinds, 8))
        sound.write_text(text)
        broken.write_text(damaged(rng, text))
        try:
            for pair in ((sound, broken), (broken, sound)):
                assert "not compared" in " ".join(printed(diff_of_files(*pair), True).split())
        except SideError:
            continue
        compared += 1
        assert rows(diff_of_files(broken, broken)) == [], seed
    assert compared > len(SEEDS)
