"""Which values of a graph are shown only on request, since they may be a path, address or key.

A string is private unless its attribute is known to be for something else, so an op that a later
release adds is safe too.
"""

import re

from sphinxext.tfops.graph.model import Node
from sphinxext.tfops.graph.ops.origins import constants_behind
from sphinxext.tfops.graph.ops.traits import VARIABLES
from sphinxext.tfops.graph.program import Program
from sphinxext.tfops.graph.wiring import Wired
from sphinxext.tfops.registry import bundled
from sphinxext.tfops.registry.registry import Registry
from sphinxext.tfops.values import Value, text_of

#: Patterns, equations, separators and feature keys: part of what the op computes, in any spelling.
_LITERAL_ATTRS = frozenset(
    """equation pattern rewrite separator delimiter field_delim end fill left_pad right_pad
    placeholder na_value set_operation dense_keys sparse_keys ragged_keys context_dense_keys
    context_sparse_keys feature_list_dense_keys feature_list_sparse_keys
    feature_list_dense_missing_assumed_empty field_names""".split()
)
#: Each names a part of the graph.
_NAME_ATTRS = frozenset(
    """debug_name var_name frame_name tensor_array_name stack_name source tensor_name node_name
    op_name func_name io_of_node ancestors table_name sa_name message_type call_target_name
    target_name segment_funcdef_name _class _user_specified_name _gradient_op_type _kernel
    _XlaCluster""".split()
)
_DEVICE_ATTRS = frozenset(
    {"allowed_devices", "device_name", "device_names", "devices", "recv_device", "send_device"}
)
#: Each picks one of a few words, though the registry doesn't list them.
_CHOICE_ATTRS = frozenset(
    """combiner combiners communication_hint compression data_transfer_protocol deterministic
    disabled_checks fused_ops input_order noise op_names platforms row_partition_types
    step_marker_location target_workers""".split()
)
#: The same for any op, by the last word of the attribute's name.
_CHOICE_ENDINGS = frozenset(
    """activation algorithm direction encoding form format interpolation method mode padding policy
    precision reduction strategy type""".split()
)
#: Numbers that are secret keys, as attributes and as inputs.
_KEY_ATTRS = {
    ("StringToHashBucketStrong", "key"),
    ("SparseCross", "hash_key"),
    ("RaggedCross", "hash_key"),
}
_KEY_INPUTS = {"SparseCrossHashed": "salt"}
_KEY_NAME = re.compile(
    r"(^|_|(?<=[a-z])(?=[A-Z]))"
    r"(?i:keys?|salts?|seeds?|nonce|secret|password|passphrase|pin|token|port)_?\d*$"
)
#: Any other stream is a file.
_STREAMS = frozenset({"stdout", "stderr", "log(info)", "log(warning)", "log(error)"})

_CHOICE = re.compile(r"[\w-]{0,32}", re.ASCII)
_PUNCTUATION = re.compile(r"[\W_]*")
_PATH_OR_ADDRESS = re.compile(r"(^|[\s'\"=])(/|~|\\|\.\.?/|[A-Za-z]:[\\/])|://")
#: What a pattern or other literal may not hold. A bare scheme or a lone slash is no place.
_PLACE = re.compile(
    r"""://[(?:]*+(?!www\b(?!\.\w))\w          # A scheme with a host
    | (?<!\w)/\.?\w[\w.@ -]*+/[(?:]*+\.?\w     # An absolute path of two or more parts
    | (?<!\w)[A-Za-z]:\\++\w[\w. -]++\\++\w     # The same on Windows
    | (?<![\w\\])\\\\++\w[\w.-]++\\++\w\w       # A shared folder
    """,
    re.VERBOSE,
)
_ESCAPED_PUNCTUATION = re.compile(r"\\(?=[/.-])")
#: A relative path, a file's or host's name, a port or a mailbox.
_MAY_BE_PLACE = re.compile(r"[\w*]/|/[\w*]|[\w*]\.[^\W\d]|\d\.\d+\.\d|\w@\w|\w:\d\d|\w\w\\+\w\w")
_DEVICE_PART = re.compile(r"((job|replica|task|device|[cgt]pu)(:[\w*-]*){0,2})?", re.I)


def is_private_attr(registry: Registry, wired: Wired, name: str, value: Value) -> bool:
    """Tensors are not judged here: all string tensors are private."""
    op = wired.node.op
    own = bundled.op(op)
    declared = own.attrs.get(name) if own else None
    if declared and value == declared.default:
        return False
    items = value if isinstance(value, tuple) else (value,)
    if any(type(item) is int for item in items):
        return (op, name) in _KEY_ATTRS if declared else bool(_KEY_NAME.search(name))
    strings = [item for item in items if isinstance(item, bytes)]
    attr = wired.op.attrs.get(name) if wired.op and strings else None
    choices = registry.known_values(op, attr) if attr else ()
    is_enum = bool(attr and attr.allowed)
    return not all(
        item in choices or _is_readable(op, name, text_of(item), declared is not None, is_enum)
        for item in strings
    )


def _is_readable(op: str, attr: str, text: str, is_tensorflows: bool, is_enum: bool) -> bool:
    if _PUNCTUATION.fullmatch(text):
        return True
    if attr == "output_stream":
        return text in _STREAMS
    if attr in _DEVICE_ATTRS:
        return not is_private_device(text)
    if attr in _LITERAL_ATTRS or attr in _NAME_ATTRS:
        unescaped = _ESCAPED_PUNCTUATION.sub("", text)
        if is_tensorflows and attr in _LITERAL_ATTRS:
            return not _PLACE.search(unescaped)
        if is_tensorflows or attr.startswith("_"):
            return not is_private_name(text)
        # An op that we don't know may mean anything by one of these names.
        return not (attr == "source" or is_private_name(text) or _MAY_BE_PLACE.search(unescaped))
    if attr == "shared_name":  # A table's holds the path of its vocabulary.
        return op in VARIABLES and not is_private_name(text)
    is_picked = is_enum or attr in _CHOICE_ATTRS or attr.rpartition("_")[2] in _CHOICE_ENDINGS
    return is_picked and is_choice(text)


def is_choice(text: str) -> bool:
    """Whether this is one word, as the values of an enum are."""
    return _CHOICE.fullmatch(text) is not None


def is_private_name(name: str) -> bool:
    """Whether what should name a part of the graph is a path or an address instead."""
    return _PATH_OR_ADDRESS.search(name) is not None


def is_private_device(device: str) -> bool:
    return not (device.isalnum() or all(map(_DEVICE_PART.fullmatch, device.split("/"))))


def key_constants(program: Program) -> set[Node]:
    """The constants that an op takes as its secret key, by whatever way they reach it."""
    bodies = [
        program.body(function) if function else program.main
        for function in (None, *program.graph.functions)
        if any(node.op in _KEY_INPUTS for node in (function or program.graph).nodes)
    ]
    keys = [
        (body, end)
        for body in bodies
        for wired in body.nodes
        if wired.op and wired.node.op in _KEY_INPUTS
        for arg, start, length in wired.slots(wired.op.inputs, len(wired.inputs))
        if arg.name == _KEY_INPUTS[wired.node.op]
        for end in wired.inputs[start : start + (length or 0)]
    ]
    return constants_behind(program, keys) if keys else set()
