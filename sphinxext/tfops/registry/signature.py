"""What follows from an op's signature alone."""

from collections.abc import Sequence

from sphinxext.tfops.registry.model import Arg, Op


def arg_type(arg: Arg) -> str:
    """``T``, ``N × T``, ``ref float32``."""
    text = arg.dtype or arg.type_attr or arg.type_list_attr
    if arg.is_ref:
        text = f"ref {text}"
    return f"{arg.number_attr} × {text}" if arg.number_attr else text


def governing_attrs(op: Op, *, inputs_only: bool = False) -> set[str]:
    """The attributes that type, count or list the types of the op's arguments."""
    return {
        attr
        for arg in (op.inputs if inputs_only else (*op.inputs, *op.outputs))
        for attr in (arg.type_attr, arg.number_attr, arg.type_list_attr)
        if attr
    }


def explain_attr(op: Op, attr: str) -> str:
    """A sentence that names the arguments which `attr` governs; nothing if there are none."""
    for role, lead in (
        ("type_attr", "Element type of"),
        ("number_attr", "Number of tensors in"),
        ("type_list_attr", "Element type of each tensor in"),
    ):
        groups = [
            f"the {side}{'s' if len(names) > 1 else ''} {join_words(names)}"
            for side, args in (("input", op.inputs), ("output", op.outputs))
            if (names := [f"`{arg.name}`" for arg in args if getattr(arg, role) == attr])
        ]
        if groups:
            joint = ", and of " if role != "number_attr" else ", and in "
            return f"{lead} {(joint if ' and ' in groups[0] else ' and ').join(groups)}."
    return ""


def join_words(words: Sequence[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"
