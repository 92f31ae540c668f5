"""The changes in what must be installed to load a model."""

from collections.abc import Iterator

from sphinxext.tfops.graph.compat.needs import Needs
from sphinxext.tfops.graph.diff.model import RUNTIME, Change, Difference, Side
from sphinxext.tfops.registry.history import version_text


def needs_changes(old: Side, new: Side) -> Iterator[Change]:
    if old.graph.runtime != new.graph.runtime:
        yield _changed(RUNTIME, Difference("", old.graph.runtime, new.graph.runtime), True)
    if not (old.graph.loaders and new.graph.loaders):
        return
    # Whether an exporter writes default attributes out is no change of the model.
    first, second = (it.needs.release_if_stripped or it.needs.release for it in (old, new))
    if first != second:
        was, now = (f"{version_text(release)} or later" for release in (first, second))
        yield _changed("TensorFlow", Difference("", was, now), second > first)
    last, next_last = old.needs.last_release, new.needs.last_release
    if last != next_last:
        was, now = (version_text(it) if it else "any" for it in (last, next_last))
        is_lower = next_last is not None and (last is None or next_last < last)
        yield _changed("TensorFlow", Difference("latest release", was, now), is_lower)
    before, after = _besides_tensorflow(old.needs), _besides_tensorflow(new.needs)
    for name, purpose in after.items():
        if name not in before:
            yield Change("added", "needs", name, purpose, is_breaking=True)
    yield from (Change("removed", "needs", it, before[it]) for it in before if it not in after)


def _changed(name: str, difference: Difference, is_breaking: bool) -> Change:
    return Change("changed", "needs", name, "", [difference], is_breaking)


def _besides_tensorflow(needs: Needs) -> dict[str, str]:
    """Each with what it is needed for."""
    found = {package.title: f"for {', '.join(ops[:5])}" for package, ops in needs.packages.items()}
    found |= dict.fromkeys((*needs.custom_ops, *needs.unknown_ops), "a custom op")
    found |= dict.fromkeys(needs.python_types, "a Python type")
    if needs.python_ops:
        found["the Python process that built it"] = f"for {', '.join(needs.python_ops)}"
    if needs.xla:
        found["XLA"] = ""
    if needs.keras_2:
        found["tf_keras"] = "to load it in Python"
    return found
