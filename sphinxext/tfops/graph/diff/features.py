"""The changes to the features that an input of ``tf.train.Example`` records must hold."""

from collections.abc import Iterator, Sequence

from sphinxext.tfops.graph.diff.model import Change, remark
from sphinxext.tfops.graph.ops.decoders import Feature
from sphinxext.tfops.graph.ops.privacy import is_private_name
from sphinxext.tfops.values import clipped


def feature_changes(name: str, old: Sequence[Feature], new: Sequence[Feature]) -> Iterator[Change]:
    """One change of the input `name` for each feature."""
    before, after = ({one.key: one for one in side} for side in (old, new))
    gone = [one for one in old if one.key not in after]
    added = [one for one in new if one.key not in before]

    def change(words: str, is_breaking: bool) -> Change:
        return Change("changed", "input", name, "", (remark(words),), is_breaking)

    # A parser ignores what it isn't asked for, so old callers would lose this one in silence.
    if len(gone) == len(added) == 1 and _text(gone[0]) == _text(added[0]):
        yield change(f"{_title(gone.pop())} is now {_title(added.pop())}", True)
    for one in gone:
        yield change(f"{_title(one)} is no longer read", False)
    for one in added:
        yield change(f"new {_title(one)}, {_text(one)}", one.is_required)
    for one in new:
        if (earlier := before.get(one.key, one)) != one:
            words = f"{_title(one)} is now {_text(one)}; it was {_text(earlier)}"
            yield change(words, not _takes_all(one, earlier))


def _title(feature: Feature) -> str:
    is_hidden = is_private_name(feature.key)
    return "feature (name hidden)" if is_hidden else f"feature {clipped(feature.key)!r}"


def _text(feature: Feature) -> str:
    sizes = ["?"] if feature.is_list else []
    sizes += [] if feature.is_list and feature.size == 1 else [str(feature.size)]
    text = f"{feature.dtype}[{','.join(sizes)}]"
    return f"{text}, required" if feature.is_required else text


def _takes_all(new: Feature, old: Feature) -> bool:
    """Whether every record that suited the old one suits the new one."""
    if new.is_list:
        fits = new.size > 0 and old.size % new.size == 0
    else:
        fits = not old.is_list and new.size == old.size
    return fits and new.dtype == old.dtype and new.is_required <= old.is_required
