"""A compiled custom-op library's ops as text, to check in and use as a source."""

from pathlib import Path

from google.protobuf import text_format

from sphinxext.tfops.child import TENSORFLOW_SECONDS, run_job
from sphinxext.tfops.errors import InputError
from sphinxext.tfops.proto.schema import new_message


def dump_library(path: Path) -> str:
    """A text OpList, sorted by name. Loading a library runs its code. Raises InputError."""
    if not path.is_file():
        problem = "this is a folder" if path.is_dir() else "no such file"
        raise InputError(f"{problem}; give the path of a compiled op library, such as my_ops.so")
    # Absolute, or the loader would look for a bare name among the system's libraries.
    listed = run_job(
        "dump_library",
        [str(path.absolute())],
        purpose="loading the library",
        seconds=TENSORFLOW_SECONDS,
    )
    op_list = new_message("OpList")
    op_list.ParseFromString(listed)
    if not op_list.op:
        raise InputError(
            "the library registers no ops beyond TensorFlow's own; "
            "give the one that is built from the files with REGISTER_OP"
        )
    op_list.op.sort(key=lambda op_def: op_def.name)
    return text_format.MessageToString(op_list, as_utf8=True)
