"""Ops that parse records into tensors."""

from sphinxext.tfops.graph.ops.helpers.patterns import signature_rule
from sphinxext.tfops.graph.ops.operands import MAX_OUTPUTS, Operands, UnsureError, each_output
from sphinxext.tfops.graph.ops.table import shape_rule
from sphinxext.tfops.graph.shapes.facts import SCALAR, UNKNOWN, Dims, Fact, MisfitError, shaped
from sphinxext.tfops.graph.shapes.sizes import Unknown, unknowns

_BATCH_SPLITS = ("row_splits", "outer_splits")
#: For each op, the least and the greatest rank of its first inputs.
_RANKS = {
    "ParseExample": [(1, 1), (1, 1)],
    "ParseExampleV2": [(0, 1), (0, 1)],
    "ParseSingleExample": [(0, 0)],
    "ParseSequenceExample": [(1, 1), (1, 1)],
    "ParseSequenceExampleV2": [(0, 1), (0, 1)],
    "ParseSingleSequenceExample": [(0, 0), (1, 1)],
}


@shape_rule(*_RANKS)
def parse_examples(node: Operands) -> list[Fact]:
    """Outputs are named for their group of features, their kind and their part."""
    ranks = _RANKS[node.op]
    for index, (least, most) in enumerate(ranks):
        node.within(index, least, most)
    batch = node.dims(0) if ranks[0] == (0, 1) else node.ranked(0, ranks[0][0])
    if node.wired.output_count > MAX_OUTPUTS:
        raise UnsureError
    dense = len(node.argument("context_dense_defaults")) if "Sequence" in node.op else 0
    if dense and node.integer("Ncontext_dense", dense) != dense:
        raise MisfitError("the attributes disagree on the number of dense features")
    outputs: list[Fact] = []
    counts: dict[tuple[str, str], int] = {}
    for arg, _, length in node.wired.output_slots:
        group = next((it for it in ("context_", "feature_list_") if arg.name.startswith(it)), "")
        kind, _, part = arg.name.removeprefix(group).partition("_")
        if length is None:
            raise UnsureError
        if counts.setdefault((group, kind), length) != length:
            raise MisfitError(f"the attributes disagree on the number of {kind} features")
        if (kind, part) == ("dense", "values"):
            outputs += _dense_features(node, group, batch, length)
        elif part in _BATCH_SPLITS and group and not batch:
            # For a single sequence the kernel leaves a scalar here, whatever TensorFlow infers.
            outputs += [UNKNOWN] * length
        else:
            outputs += [_feature_part(part, batch, group == "feature_list_") for _ in range(length)]
    return outputs


def _dense_features(node: Operands, group: str, batch: Dims | None, count: int) -> list[Fact]:
    shapes = node.shapes(f"{group}dense_shapes")
    if len(shapes) != count:
        raise MisfitError(f"there are {len(shapes)} shapes for {count} dense features")
    # Only the ops for plain examples check this, and they have no groups.
    for dims in () if group else shapes:
        if dims is None or not all(isinstance(size, int) for size in dims[1:]):
            raise MisfitError("only the first size of a dense feature may be unknown")
    steps = int(group == "feature_list_")
    return [
        UNKNOWN if batch is None or dims is None else Fact(batch + unknowns(steps) + dims)
        for dims in shapes
    ]


def _feature_part(part: str, batch: Dims | None, has_steps: bool) -> Fact:
    if part == "lengths":
        return Fact(batch)
    if part in _BATCH_SPLITS and batch:
        return shaped(batch[0] + 1)
    dense = None if batch is None else batch + unknowns(2 if has_steps else 1)
    if part == "indices":
        return shaped(Unknown(), len(dense) if dense else Unknown())
    return Fact((len(dense),), dense) if part == "shapes" and dense else shaped(Unknown())


def _check_defaults(node: Operands) -> None:
    for default in node.argument("record_defaults"):
        size, *others = default.dims or (1,)
        if others or (isinstance(size, int) and size > 1):
            raise MisfitError("a column's default must be a scalar, or a vector of one at most")


@shape_rule("DecodeCSV")
def decode_csv(node: Operands) -> list[Fact]:
    _check_defaults(node)
    return [Fact(node.dims(0))] * (len(node.inputs) - 1)


@shape_rule("CSVDataset", "CSVDatasetV2", "ExperimentalCSVDataset")
def csv_dataset(node: Operands) -> Fact:
    last = " [?]" if node.op == "CSVDatasetV2" else ""
    signature_rule(f"[*]<2 [] [] [] [] [] [] [?] [*]+{last} ->")(node)
    _check_defaults(node)
    return SCALAR


@shape_rule("DecodePaddedRaw")
def decode_padded_raw(node: Operands) -> Fact:
    dims, length = node.dims(0), node.size(1)
    if node.elements(1) is not None:
        node.scalars(1)
    width = int("".join(filter(str.isdigit, node.dtype("out_type"))) or 0) // 8
    if width and isinstance(length, int) and length % width:
        raise MisfitError(f"{length} bytes aren't a whole number of elements")
    if dims is None or not width:
        return UNKNOWN
    return shaped(*dims, length // width)


@shape_rule("DecodeProtoV2")
def decode_proto(node: Operands) -> list[Fact]:
    dims, fields = node.dims(0), node.wired.output_count - 1
    if dims is None:
        return [UNKNOWN] * (fields + 1)
    return each_output(node, [lambda: shaped(*dims, fields), lambda: shaped(*dims, Unknown())])


shape_rule("ParseTensor")(signature_rule("[*] -> [*]"))
