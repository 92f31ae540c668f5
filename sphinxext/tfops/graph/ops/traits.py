"""The kinds of op that give a graph its structure: sources, state, calls and control flow."""

import re


def ops(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Where tensors start.
PLACEHOLDER, OPTIONAL_PLACEHOLDER = "Placeholder", "PlaceholderWithDefault"
#: Its empty shape is a scalar in a graph of any age.
STRICT_PLACEHOLDER = "PlaceholderV2"
PLACEHOLDERS = frozenset({PLACEHOLDER, STRICT_PLACEHOLDER, OPTIONAL_PLACEHOLDER})
#: They stand for a function's arguments and results, once it has been made a graph.
ARGUMENTS, RESULTS = ops("_Arg _DeviceArg"), ops("_Retval _DeviceRetval")
#: A traced function takes the variables that it captured through these.
CAPTURES = ops("Placeholder _Arg")
CONST = "Const"
CONSTANTS = frozenset({CONST, "HostConst"})
PIPELINE_ENDS = re.compile(r"IteratorGetNext(Sync)?|QueueDequeue.*|_Arg|_Recv")
DECODERS = re.compile(
    r"Decode(Jpeg|AndCropJpeg|Png|Gif|Bmp|WebP|Image|Wav|CSV)|Parse(Single)?Example(V2)?"
)
#: PyTorch logs both ends of a model under this name.
PYTORCH_END = "IO Node"

# State.
HANDLE, READ, ASSIGN = "VarHandleOp", "ReadVariableOp", "AssignVariableOp"
#: It can't tell a scalar from an unknown shape.
OLDEST_VARIABLE = "Variable"
VARIABLES = frozenset({OLDEST_VARIABLE, "VariableV2", HANDLE})
REFERENCE_ASSIGN = "Assign"
OVERWRITES = frozenset({REFERENCE_ASSIGN, ASSIGN})
#: They change the variable that is their first input.
WRITERS = re.compile(
    r"(Ref|Xla)?Assign.*|Resource(?!Gather).*|Scatter(Nd)?(Add|Sub|Update)|Apply.*"
)
RESTORES = ops("Restore RestoreV2 RestoreSlice")
#: They read part of a variable straight from its handle.
PARTIAL_READS = ops("ResourceGather ResourceGatherNd")
TABLES = re.compile(r"(Mutable(Dense)?|Anonymous)?HashTable.*")
#: Each takes a table, its keys and its values.
TABLE_FILLS = ops("InitializeTable InitializeTableV2 LookupTableImport LookupTableImportV2")
TABLE_FILLS_FROM_FILES = ops("InitializeTableFromTextFile InitializeTableFromTextFileV2")

# Nodes that compute nothing of their inputs' values.
IDENTITY, IDENTITIES, NO_OP = "Identity", "IdentityN", "NoOp"
#: Output i is input i, or for a read the value of the variable that it names.
PASS_THROUGH = frozenset({IDENTITY, IDENTITIES, "RefIdentity", READ})
SHAPE_QUERIES = ops("Shape ShapeN Size Rank")
SHAPE_READERS = SHAPE_QUERIES | ops("ZerosLike OnesLike")

# Calls, and control flow with functions for bodies.
STATEFUL_CALL = "StatefulPartitionedCall"
CALLS = frozenset({"PartitionedCall", STATEFUL_CALL})
IFS, CASES = ops("If StatelessIf _If XlaIf"), ops("Case StatelessCase")
BRANCHES = IFS | CASES
LOOPS = ops("While StatelessWhile _While XlaWhile")
#: They run one function on their inputs, batched or on another device.
LAUNCHERS = ops("BatchFunction TPUPartitionedCall XlaLaunch TRTEngineOp")
PYTHON_OPS = ops("PyFunc PyFuncStateless EagerPyFunc")

# The control flow of TensorFlow 1.
ENTERS, EXITS = ops("Enter RefEnter"), ops("Exit RefExit")
SWITCHES, MERGES = ops("Switch RefSwitch _SwitchN"), ops("Merge RefMerge _XlaMerge")
NEXT_ITERATIONS = ops("NextIteration RefNextIteration")
LOOP_CONDITION = "LoopCond"
#: Which tensor they give depends on a function, or on a condition.
STEERING = CALLS | BRANCHES | LOOPS | SWITCHES | MERGES


def empty_shape_means_any(op: str, producer: int | None) -> bool:
    """Up to GraphDef version 21, a Placeholder couldn't be declared a scalar."""
    is_old = producer is not None and producer <= 21
    return op == OLDEST_VARIABLE or (op == PLACEHOLDER and is_old)
