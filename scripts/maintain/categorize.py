"""Decides each op's category: by name where a rule applies, else by its Python module."""

import re

# The first rule that matches wins.
_BY_NAME = (
    ("mkl", r"__?Mkl.*"),
    ("internal", r"_.*|Fact|MlirPassthroughOp"),
    ("risc", r"Risc.*"),
    ("tpu-embedding", r".*(TPUEmbedding|DedupData|SparseCore|CooTensor|Minibatch).*|XlaSparse.*"),
    ("tpu-embedding", r"GlobalIterId"),
    ("xla", r"Xla.*|.*Xla(Split|Concat)ND"),
    ("distributed", r"DTensor.*|AllToAll|CollectivePermute|CrossReplicaSum"),
    ("tpu", r".*(TPU|Tpu).*|UpdateTaskIdAndGlobalCoreArray|KthOrderStatistic|MakeUnique"),
    ("tpu", r"TopK(With)?Unique"),
    ("quantization", r"(?!BoostedTrees).*([Qq]uantiz|FakeQuant).*"),
    ("quantization", r"CalibrationStatisticsSaver|CustomAggregator"),
    ("iterators", r".*Iterator.*|Optional.*|.*StatsAggregator(Handle|Summary|SetSummary).*"),
    ("lists", r"TensorArray.*|Stack(Close|Pop|Push)?(V2)?"),
    ("debugging", r"Assert|Print(V2)?|Timestamp|CheckNumerics.*|Debug.*|DumpTensor"),
    ("optimizers", r".*Accumulator.*"),
    ("sparse", r"SparseSegment.*|SparseMatMul|SparseBincount"),
    ("ragged", r"Ragged.*"),
    ("reductions", r"(Unsorted)?Segment.*|Sum|Prod|Mean|Min|Max|All|Any|Arg(Min|Max)|Cum.*"),
    ("reductions", r"EuclideanNorm|(Dense)?Bincount|HistogramFixedWidth"),
    ("logic", r"(Not|Approximate)?Equal|(Less|Greater)(Equal)?|Logical.*|Select(V2)?"),
    ("logic", r"Is(Finite|Inf|Nan)"),
    ("linalg", r"(Batch)?MatMul(V\d)?|Cross|(Batch)?Matrix(Set)?(Diag|BandPart).*|Diag(Part)?"),
    ("arrays", r"HostConst|(Parallel)?Dynamic(Partition|Stitch)|Range|LinSpace|Cast"),
    ("control-flow", r"(Get|Delete)Session.*"),
    ("random", r"StochasticCastToInt"),
    ("classical", r"NegTrain|Skipgram"),
    ("io", r"RecordInput"),
    ("images", r"Extract(Image|Volume)Patches"),
)
_MODULES = {
    "math": "math special_math",
    "logic": "bitwise",
    "linalg": "linalg",
    "arrays": "array manip",
    "nn": "nn",
    "rnn": "rnn cudnn_rnn ctc",
    "images": "image",
    "signal": "audio audio_microfrontend spectral",
    "strings": "string",
    "parsing": "parsing decode_proto encode_proto",
    "random": "random stateful_random stateless_random random_index_shuffle candidate_sampling",
    "sparse": "sparse sparse_csr_matrix set count",
    "variables": "state resource_variable",
    "optimizers": "training",
    "control-flow": "control_flow functional script batch composite_tensor sync",
    "lists": "list map",
    "tables": "lookup",
    "datasets": "dataset experimental_dataset",
    "queues": "data_flow",
    "io": "io checkpoint filesystem",
    "summaries": "summary logging",
    "debugging": "debug",
    "classical": "boosted_trees clustering sdca",
    "distributed": "collective nccl sendrecv rpc dtensor",
    "tpu": "tpu tpu_partition",
    "tpu-embedding": "xla",
}
_BY_MODULE = {module: key for key, modules in _MODULES.items() for module in modules.split()}


def categorize(name: str, module: str) -> str:
    """`module` is the stem of the op's wrapper file, such as ``gen_math_ops``, if it has one."""
    for category, pattern in _BY_NAME:
        if re.fullmatch(pattern, name):
            return category
    topic = re.sub(r"^gen_|_ops?(_v2)?$", "", module)
    if topic not in _BY_MODULE:
        raise SystemExit(f"{name} (module {module!r}) has no category: add a rule to {__name__}")
    return _BY_MODULE[topic]
