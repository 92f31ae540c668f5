"""The kinds of op that tell a model from what trains, saves and measures it."""

import re

from sphinxext.tfops.graph.ops.traits import ENTERS, EXITS, MERGES, SWITCHES, ops

CHECKPOINTS = re.compile(r"Save(V2|Slices)?|Restore(V2|Slice)?|ShardedFile.*|MergeV2Checkpoints")
SUMMARIES = re.compile(r"(?!Debug).*Summary.*")
UPDATES = re.compile(
    r"(Resource)?((Sparse)?Apply.*|Scatter(Nd)?(Add|Sub|Update))|Assign(Add|Sub)(VariableOp)?"
)
INITIALISERS = re.compile(
    r"Assign(VariableOp)?|InitializeTable.*|LookupTableImport.*|MakeIterator"
    r"|VarIsInitializedOp|IsVariableInitialized"
)
#: They hand on the variable's new value, which the model itself may go on to use.
WRITES = re.compile(r"Assign.*|Scatter.*")
STORES = re.compile(r"Assign|(Resource)?Scatter")
ACCUMULATIONS = ops("AssignAdd AssignAddVariableOp")

#: They have no outputs, yet what they take is there for them.
CHECKS_AND_PRINTS = ops("Assert PrintV2")
#: Control flow and cleanup leave such nodes without consumers.
NEVER_RESULTS = re.compile(
    r"(Ref)?(Switch|Enter|NextIteration)|LoopCond|Stack(Push|Close).*|.*Close(V\d)?"
    r"|Iterator(To|From)StringHandle.*"
)
#: All their outputs but the first are by-products.
WITH_BY_PRODUCTS = re.compile(r"^(FusedBatchNorm|Merge)|CrossEntropy")
#: A recurrent layer's first state reaches its last through these.
STATE_CARRIERS = ENTERS | EXITS | SWITCHES | MERGES | ops("Identity StridedSlice Unpack")
#: They turn a model's scores into its answer, which is often only compared with labels.
SEQUENCE_DECODERS = ops("CTCGreedyDecoder CTCBeamSearchDecoder")

# The parts of a loss.
LAYERS = re.compile(r"MatMul|Conv|Einsum|Gather|RNN|LSTM|GRU|While|PartitionedCall")
CROSS_ENTROPY = re.compile(r"CrossEntropy|CTCLoss")
LOGARITHMS = ops("Log Log1p LogSoftmax")
SQUARES = ops("Square SquaredDifference L2Loss Pow")
DIFFERENCES = ops("Sub SquaredDifference")
REDUCTIONS = ops("Sum Mean")
ARITHMETIC = ops("Add AddV2 AddN Sub Neg Mul Div RealDiv DivNoNan Identity")
#: With a constant, these keep a logarithm's argument off zero.
GUARDS = ops("Add AddV2 Sub Minimum Maximum ClipByValue")
PROBABILITIES = ops("Softmax Sigmoid")
SIGMOID_CROSS_ENTROPY_TERMS = ("Sub", "Log1p")
MEAN = "Mean"
GATHER, MULTIPLY, RESHAPE, STOP_GRADIENT = "Gather", "Mul", "Reshape", "StopGradient"
