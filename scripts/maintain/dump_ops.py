"""Writes the OpList that TensorFlow's shared libraries register, through the C API.

Runs under the Python that the wheel was built for, as old as 3.7, and needs nothing installed.
Usage: dump_ops.py OUTPUT CORE_LIBRARY [OP_LIBRARY ...]
"""

import ctypes
import os
import sys
from pathlib import Path


class Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("length", ctypes.c_size_t))


def main() -> None:
    output, core_path, *op_libraries = sys.argv[1:]
    core = ctypes.CDLL(core_path)
    core.TF_NewStatus.restype = ctypes.c_void_p
    core.TF_Message.restype = ctypes.c_char_p
    core.TF_GetAllOpList.restype = ctypes.POINTER(Buffer)

    status = ctypes.c_void_p(core.TF_NewStatus())
    for path in op_libraries:
        core.TF_LoadLibrary(os.fsencode(path), status)
        if core.TF_GetCode(status):
            sys.exit(core.TF_Message(status).decode())
    buffer = core.TF_GetAllOpList().contents
    Path(output).write_bytes(ctypes.string_at(buffer.data, buffer.length))


if __name__ == "__main__":
    main()
