"""The categories of the reference, in the order of its pages."""

#: Ops that a project's own sources define.
CUSTOM = "custom"
#: Ops that are registered outside the ``tensorflow`` wheel, and have only a note.
EXTERNAL = "external"

TITLES = {
    "math": "Math",
    "reductions": "Reductions and segments",
    "logic": "Comparison, logic and bits",
    "linalg": "Linear algebra",
    "arrays": "Arrays and shapes",
    "nn": "Neural networks",
    "rnn": "Recurrent networks and CTC",
    "images": "Images",
    "signal": "Audio and signals",
    "strings": "Strings",
    "parsing": "Parsing",
    "random": "Random numbers",
    "sparse": "Sparse tensors and sets",
    "ragged": "Ragged tensors",
    "quantization": "Quantization",
    "variables": "Variables",
    "optimizers": "Optimizers",
    "control-flow": "Control flow and functions",
    "lists": "Tensor lists, arrays and maps",
    "tables": "Lookup tables",
    "datasets": "Datasets",
    "iterators": "Iterators",
    "queues": "Queues and staging",
    "io": "Files and checkpoints",
    "summaries": "Summaries",
    "debugging": "Debugging",
    "classical": "Trees, clustering and linear models",
    "distributed": "Distributed computing",
    "tpu": "TPU",
    "tpu-embedding": "TPU embeddings",
    "xla": "XLA",
    "risc": "RISC",
    "mkl": "oneDNN (MKL)",
    "internal": "Internal",
    EXTERNAL: "Registered elsewhere",
    CUSTOM: "Custom ops",
}
