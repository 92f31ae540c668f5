"""What stops a model at tflite."""

from collections.abc import Iterator

from sphinxext.tfops.graph.compat.runtimes.probed import Judgement, as_probed
from sphinxext.tfops.graph.compat.runtimes.work import Work
from sphinxext.tfops.graph.views.model import Entry, View
from sphinxext.tfops.registry.runtimes import support


def judge(view: View, entries: list[Entry]) -> Iterator[Judgement]:
    work = Work(view, entries, lambda _: True)
    for entry in work.steps:
        yield as_probed(work, support("tflite"), entry)
