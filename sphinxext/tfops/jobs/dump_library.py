"""Writes the ops of a custom-op library as a binary OpList: RESULT_FILE LIBRARY."""

import sys
from pathlib import Path

from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.framework.errors import OpError


def main(result: str, library: str) -> None:
    try:
        handle = pywrap_tf_session.TF_LoadLibrary(library)
    except OpError as error:
        reason = " ".join(error.message.replace(f"{library}: ", "").split())[:300]
        sys.exit(
            f"TensorFlow can't load it ({reason}); "
            "give a custom-op library that was built for the installed TensorFlow"
        )
    # The library's own list has the docs and the underscore ops, which other listings drop.
    Path(result).write_bytes(pywrap_tf_session.TF_GetOpList(handle))


if __name__ == "__main__":
    main(*sys.argv[1:])
