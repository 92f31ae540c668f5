"""Guesses an op's signature from a few probes. Most guesses are then tried and thrown away."""

from collections import Counter
from collections.abc import Iterator
from itertools import count, islice, product
from string import ascii_letters
from typing import TypeAlias

from maintain.shape_probes import INTEGERS, Given, Probe, Prober, Sizes, dtypes_of, make_attrs
from sphinxext.tfops.registry.model import Op

#: A size that stands for a name, a run of such sizes, or a term as it will be written.
_Term: TypeAlias = int | tuple[int | None, ...] | str
_TRIED_RANKS = range(8)
_SAMPLE_RANK = 4
#: A label is a size given to one axis, to be recognised in the outputs. Smaller ones are constants.
_FIRST_LABEL = 101
_CONSTANTS = range(1, 17)


class _Sample:
    """One node that TensorFlow accepts, with sizes that differ wherever they may."""

    def __init__(self, prober: Prober, op: Op) -> None:
        self.prober, self.op = prober, op
        self.attrs = make_attrs(op, None, 2)
        takes_variables = op.name.startswith("Resource") and "Accumulator" not in op.name
        self.inputs = [
            [
                Given(is_held=takes_variables and it == "resource")
                for it in dtypes_of(arg, self.attrs)
            ]
            for arg in op.inputs
        ]
        # Steps of 2 keep a size plus one from passing for another's label.
        self.labels = count(_FIRST_LABEL, 2)
        self.used: list[int] = []

    def infer(self, arg: int = -1, tensors: list[Given] | None = None) -> list[Sizes] | None:
        inputs = [tensors or it if index == arg else it for index, it in enumerate(self.inputs)]
        return self.prober.infer(Probe(self.op, self.attrs, inputs))

    def of_rank(self, arg: int, rank: int) -> list[Given]:
        return [given._replace(dims=(None,) * rank) for given in self.inputs[arg]]

    def ranks(self, arg: int) -> list[int]:
        return [it for it in _TRIED_RANKS if self.infer(arg, self.of_rank(arg, it)) is not None]

    def give_value(self, arg: int, ranks: list[int]) -> None:
        """Makes the input a constant if its elements then show as sizes of an output."""
        definition = self.op.inputs[arg]
        if definition.is_list or definition.is_ref or ranks not in ([0], [1]):
            return
        if dtypes_of(definition, self.attrs)[0] in INTEGERS:
            value = tuple(next(self.labels) for _ in range(1 + ranks[0]))
            constant = [Given((2,) * ranks[0], value)]
            if any(set(value) <= set(dims or ()) for dims in self.infer(arg, constant) or ()):
                self.inputs[arg] = constant

    def give_size(self, arg: int, item: int, axis: int) -> bool:
        """A new label, else an earlier one, else the only constant that fits."""
        given, label = self.inputs[arg][item], next(self.labels)

        def resized(size: int) -> list[Given]:
            tensors, dims = [*self.inputs[arg]], [*(given.dims or ())]
            dims[axis] = size
            tensors[item] = given._replace(dims=tuple(dims))
            return tensors

        def fits(size: int) -> bool:
            return self.infer(arg, resized(size)) is not None

        sizes = [*islice(filter(fits, (label, *self.used)), 1)] or [*filter(fits, _CONSTANTS)]
        if len(sizes) != 1:
            return False
        self.inputs[arg] = resized(sizes[0])
        if sizes == [label]:
            self.used.append(label)
        return True


def guesses(prober: Prober, op: Op) -> Iterator[str]:
    sample = _Sample(prober, op)
    if sample.infer() is None:
        return
    ranks = [sample.ranks(arg) for arg in range(len(op.inputs))]
    if not all(ranks):
        return
    for arg, allowed in enumerate(ranks):
        rank = min(allowed[-1], max(_SAMPLE_RANK, allowed[0] + 1))
        sample.inputs[arg] = sample.of_rank(arg, rank)
    for arg, allowed in enumerate(ranks):
        sample.give_value(arg, allowed)
    for arg, tensors in enumerate(sample.inputs):
        for item, given in enumerate(tensors):
            axes = range(0 if given.value else len(given.dims or ()))
            if not all(sample.give_size(arg, item, axis) for axis in axes):
                return
    if (outputs := sample.infer()) is not None:
        ways = product("*~", range(3))
        yield from dict.fromkeys(_signature(sample, ranks, outputs, *way) for way in ways)


def _signature(
    sample: _Sample, ranks: list[list[int]], outputs: list[Sizes], mark: str, leading: int
) -> str:
    """The sample, written in the notation of ``graph/ops/helpers/patterns.py``.

    `mark` is "*" if runs of axes with one name must be equal, and "~" if they broadcast. An input
    of free rank has `leading` single axes before its run.
    """
    rows: list[tuple[str, list[_Term], str, _Term]] = []
    runs: list[tuple[int | None, ...]] = []
    for tensors, allowed in zip(sample.inputs, ranks, strict=True):
        first, last = tensors[0], tensors[-1]
        terms, others = (_cut(it.dims or (), allowed, leading) for it in (first, last))
        terms = [
            term if term == other else "*" if isinstance(term, tuple) else "?"
            for term, other in zip(terms, others, strict=True)
        ]
        gives: _Term = ""
        if first.value:
            terms = ["?"] if first.dims else []
            gives = first.value if first.dims else first.value[0]
        runs += [term for term in (*terms, gives) if isinstance(term, tuple)]
        bound = f"<{allowed[-1] + 1}" if allowed[0] < allowed[-1] < _TRIED_RANKS[-1] else ""
        rows.append(("@" if first.is_held else "", terms, bound, gives))
    port = 0
    for arg in sample.op.outputs:
        rows.append(("", _output_terms(outputs[port], runs), "", ""))
        port += len(dtypes_of(arg, sample.attrs))

    args = [*sample.op.inputs, *sample.op.outputs]
    uses: Counter[_Term] = Counter()
    for arg, (_, terms, _, gives) in zip(args, rows, strict=True):
        uses.update([*terms, gives] * (2 if arg.is_list else 1))
    names: dict[_Term, str] = {}

    def written(term: _Term) -> str:
        if isinstance(term, str) or (isinstance(term, int) and term < _FIRST_LABEL):
            return str(term)
        if uses[term] == 1:
            return "*" if isinstance(term, tuple) else "?"
        name = names.setdefault(term, ascii_letters[len(names)])
        if isinstance(term, int):
            return name
        return ("*" if any(term == gives for *_, gives in rows) else mark) + name

    words = [
        f"{held}[{','.join(map(written, terms))}]{bound}"
        + (f"={written(gives)}" if uses[gives] > 1 and gives else "")
        + ("+" if arg.is_list else "")
        for arg, (held, terms, bound, gives) in zip(args, rows, strict=True)
    ]
    words.insert(len(sample.inputs), "->")
    return " ".join(words)


def _cut(dims: tuple[int | None, ...], allowed: list[int], leading: int) -> list[_Term]:
    sizes: list[_Term] = [size or "?" for size in dims]
    if len(allowed) == 1:
        return sizes
    start = min(leading, allowed[0])
    end = len(dims) - allowed[0] + start
    return [*sizes[:start], dims[start:end], *sizes[end:]]


def _output_terms(dims: Sizes, runs: list[tuple[int | None, ...]]) -> list[_Term]:
    if dims is None:
        return ["*"]
    terms: list[_Term] = []
    while dims:
        run = next((run for run in runs if dims[: len(run)] == run), None)
        terms.append(run or ("?" if dims[0] is None else dims[0]))
        dims = dims[len(run) if run else 1 :]
    return terms
