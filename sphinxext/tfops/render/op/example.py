"""An op's worked example, with its result below."""

from collections.abc import Iterator

from sphinxext.tfops.registry.examples import example_of
from sphinxext.tfops.render.content import Box, Code, Inline, Line, code


def example_box(op: str) -> Iterator[Box]:
    if example := example_of(op):
        rows = []
        for label, dtype, value in example.results:
            parts: list[Inline] = [code(dtype, "tf-type"), "  "] if dtype else []
            rows.append(Line([*parts, code(value)] if value else parts, "tf-result", code(label)))
        yield Box([Code(example.code, "python"), *rows], "tf-example")
