"""As much of an op's definition as its Go wrapper shows: no types of arguments, no flags."""

from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.attrs import value_from_proto
from sphinxext.tfops.proto.lines import parse_lines
from sphinxext.tfops.registry.model import Arg, Attr, Op
from sphinxext.tfops.registry.sources.go.comments import parse_setter, parse_wrapper
from sphinxext.tfops.registry.sources.go.syntax import Setter, Wrapper

# Go type → the attribute's kind, and the field of AttrValue that holds it.
_KINDS = {
    "int64": ("int", "i"),
    "float32": ("float", "f"),
    "bool": ("bool", "b"),
    "string": ("string", "s"),
    "tf.DataType": ("type", "type"),
    "tf.Shape": ("shape", "shape"),
    "tf.Tensor": ("tensor", "tensor"),
}
# Stands in for the attribute that counts or types a list, which Go leaves out.
_SOME_LIST = "list"


def op_from_wrapper(wrapper: Wrapper) -> Op:
    attrs = [
        Attr(attr, _kind(wrapper.parameters.get(parameter, ""))[0])
        for parameter, attr in wrapper.required_attrs.items()
    ]
    attrs += map(_optional_attr, wrapper.setters)
    return Op(
        wrapper.op,
        tuple(_arg(name, wrapper.parameters.get(name, "")) for name in wrapper.inputs),
        tuple(_arg(name, go_type) for name, go_type in wrapper.outputs.items()),
        {attr.name: attr for attr in attrs},
        deprecation=parse_wrapper(wrapper, reformatted=False).deprecation,
        is_partial=True,
    )


def _arg(go_name: str, go_type: str) -> Arg:
    # The generator puts an underscore after a name that Go reserves.
    name = go_name.removesuffix("_")
    return Arg(name, type_list_attr=_SOME_LIST if go_type.startswith("[]") else "")


def _kind(go_type: str) -> tuple[str, str]:
    element = go_type.removeprefix("[]")
    kind, field = _KINDS.get(element, (element, ""))
    return (kind, field) if element == go_type else (f"list({kind})", "list")


def _optional_attr(setter: Setter) -> Attr:
    kind, field = _kind(setter.go_type)
    comment = parse_setter(setter, reformatted=False)
    try:
        default = value_from_proto(parse_lines(f"{field}: {comment.default}", "AttrValue"))
    except InputError:
        default = None
    return Attr(setter.attr, kind, default, minimum=comment.minimum)
