"""Traces the public Python functions, and writes which op does each one's work."""

import argparse
import sys

from maintain.python_traces import aliases, calls, working_op

from sphinxext.tfops.registry.lookup import PYTHON_NAMES


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows, failures = [], 0
    for function, arguments in calls():
        try:
            op = working_op(function, arguments)
        except Exception as error:
            print(f"FAILED {function}({arguments}): {' '.join(str(error).split())[:200]}")
            failures += 1
            continue
        if op:
            rows.append(f"{op}\t{' '.join(aliases(function))}\n")
        else:
            print(f"composite: {function}({arguments})")
    PYTHON_NAMES.write_bytes("".join(dict.fromkeys(rows)).encode())
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
