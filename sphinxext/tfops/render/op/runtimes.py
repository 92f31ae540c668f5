"""How an op fared in each converter."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sphinxext.tfops.options import RUNTIMES
from sphinxext.tfops.registry.runtimes import USUAL, Standing, fed_case, support
from sphinxext.tfops.render.content import Content, Fold, Line

_WORDS = {
    Standing.TAKEN: "yes",
    Standing.UNKNOWN: "unknown",
    Standing.SELECT: "with Select TF ops",
    Standing.REFUSED: "no",
}


def runtime_phrases(op: str) -> Iterator[str]:
    unknown = []
    for runtime, title in RUNTIMES.items():
        fared = support(runtime).of(op)
        if (usual := fared.get(USUAL, Standing.UNKNOWN)) is Standing.UNKNOWN:
            unknown.append(title)
        else:
            yield f"{title}: {_WORDS[usual]}{', with exceptions' if len(fared) > 1 else ''}"
    if unknown:
        yield f"{', '.join(unknown)}: unknown"


def runtime_exceptions(op: str) -> Iterator[Content]:
    rows = []
    for runtime, title in RUNTIMES.items():
        cases: dict[Standing, list[str]] = defaultdict(list)
        for case, standing in support(runtime).of(op).items():
            if case != USUAL:
                cases[standing].append(case)
        if cases:
            parts = (f"{_WORDS[it]} for {_listed(cases[it])}" for it in sorted(cases))
            rows.append(Line([" ", "; ".join(parts)], label=title))
    if rows:
        yield Fold(["Exceptions, among the settings that were tried"], rows, "tf-facts")


def _listed(cases: Iterable[str]) -> str:
    """Names each attribute once: ``T = int64, bool and for a non-constant axis``."""
    values: dict[str, list[str]] = defaultdict(list)
    for name, _, value in (case.partition("=") for case in cases):
        values[name].append(value)
    return " and for ".join(
        f"{name} = {', '.join(found)}"
        if any(found)
        else f"a non-constant {name.removesuffix(fed_case(''))}"
        for name, found in values.items()
    )
