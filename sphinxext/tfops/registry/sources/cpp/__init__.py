"""Reads the ``REGISTER_OP`` chains of a C++ file, without compiling it.

An op whose signature the file alone doesn't settle is left out, with a diagnostic. An op that
stands whole inside an ``#if`` is read: only its presence depends on the build.
"""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from sphinxext.tfops.errors import Diagnostic, InputError
from sphinxext.tfops.proto.utf8 import NOT_UTF8, STRAY_BYTE, file_text
from sphinxext.tfops.registry.model import Source
from sphinxext.tfops.registry.opdef import source_from_protos
from sphinxext.tfops.registry.sources.cpp.builder import build_op_def
from sphinxext.tfops.registry.sources.cpp.chains import REGISTRARS, Chain, find_chains
from sphinxext.tfops.registry.sources.cpp.constants import UnresolvedError
from sphinxext.tfops.registry.sources.cpp.tokens import USE_DUMP, tokenize

MAX_FILE_BYTES = 5_000_000


def defines_ops(text: str) -> bool:
    """Whether `text`, or this start of it, registers an op outside comments and strings."""
    if not any(name in text for name in REGISTRARS):
        return False
    directive = ""
    with suppress(InputError):
        for token, after in pairwise(tokenize(text[:MAX_FILE_BYTES])):
            if token.kind == "newline":
                directive = ""
            elif token.text == "#":
                directive = directive or after.text
            # After any other #, the line may be a comment of a text proto.
            elif token.text in REGISTRARS and (
                directive == "define" or (not directive and after.text == "(")
            ):
                return True
    return False


def read_cpp(path: Path) -> Source:
    """Raises InputError for a file that can't be read, is cut short or is past a limit."""
    op_defs: dict[str, Any] = {}
    left_out: set[str] = set()
    diagnostics = []
    for chain in find_chains(cpp_text(path)):
        try:
            op_defs[chain.name] = _op_def(chain, op_defs.get(chain.name))
        except (UnresolvedError, InputError) as error:
            if chain.name not in left_out:
                diagnostics.append(_diagnostic(chain, error, path))
            if chain.name:
                left_out.add(chain.name)
    kept = (op_def for name, op_def in op_defs.items() if name not in left_out)
    return source_from_protos(kept, path.name)._replace(diagnostics=tuple(diagnostics))


def cpp_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"the file is over {MAX_FILE_BYTES:,} bytes; {USE_DUMP}")
        return file_text(path)
    except OSError as error:
        raise InputError(f"can't read the file: {error.strerror}") from None


def _op_def(chain: Chain, earlier: Any) -> Any:
    if chain.failure:
        raise chain.failure
    op_def = build_op_def(chain)
    if earlier is not None and earlier != op_def:
        if chain.branches:
            raise UnresolvedError.by_branch(chain.branches[-1])
        raise InputError("it is registered twice, in different ways", chain.line)
    return op_def


def _diagnostic(chain: Chain, error: UnresolvedError | InputError, path: Path) -> Diagnostic:
    subject = f"op {chain.name[:80]!r}" if chain.name else "an op"
    if STRAY_BYTE.search(str(error)):
        message = f"{subject} is left out: {NOT_UTF8}"
    elif isinstance(error, UnresolvedError):
        message = f"{subject} is left out: {error}; {USE_DUMP}"
    else:
        message = f"{subject} is left out as invalid: {error}"
    return Diagnostic(message, str(path), error.line)
