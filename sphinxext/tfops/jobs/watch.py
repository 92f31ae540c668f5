"""Notes all that an author's code reads, or that it read something which can't be followed.

Python's own reads are followed one by one. Native code reads unseen, so the ways into it are
watched: TensorFlow's, h5py's, and the import of any other package with a compiled module.
"""

import builtins
import importlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from sphinxext.tfops.observed import Kind, state_of

#: Packages whose native code reads no file, or only in the ways that are watched here.
_UNDERSTOOD = {"tensorflow", "keras", "tf_keras", "numpy", "ml_dtypes", "google"}
_UNDERSTOOD |= sys.stdlib_module_names
#: Audit events after which anything may have been read.
_ESCAPES = re.compile(
    r"subprocess\.|os\.(system|exec|fork|spawn|posix_spawn)|_winapi\.CreateProcess"
    r"|socket\.(connect|sendto)|sqlite3\.connect|ctypes\.dlopen"
)
_NATIVE_READERS = {
    "tensorflow.python.lib.io._pywrap_file_io": r"[A-Z]",
    "tensorflow.python.lib.io._pywrap_record_io": r"RecordIterator|RandomRecordReader",
    "tensorflow.python.util._pywrap_checkpoint_reader": r"CheckpointReader",
    "tensorflow.python.client.pywrap_tf_session": r"TF_Load",
    "tensorflow.lite.python.interpreter": r"Interpreter$",
    "h5py": r"File$",
}
_READING_OP = re.compile(
    r"File|Restore|Reader|Record|TextLine|CSV|Sql|LMDB|Load|Snapshot|CacheDataset|Vocab"
    r"|ImmutableConst|DataService"
)
_RUNS_A_FUNCTION = re.compile(r"Iterator|Dataset|Call")


def _before(owner: Any, name: str, note: Callable[..., object]) -> None:
    """Has `note` called with the arguments of each call of `owner.name`."""
    original = getattr(owner, name)
    if isinstance(original, type):
        _before(original, "__init__", note)
        return

    @wraps(original)
    def noting(*arguments: Any, **keywords: Any) -> Any:
        note(*arguments, **keywords)
        return original(*arguments, **keywords)

    setattr(owner, name, noting)
    # shutil asks these sets what a function of `os` can do.
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if owner is os and original in able:
            able.add(noting)


class Watch:
    def __init__(self, module_name: str, scratch: Path) -> None:
        self._root = module_name
        self._seen: dict[tuple[Kind, str], str] = {}
        #: What the code made itself is no input, and the kernel's files never look the same.
        self._ignored = {str(scratch), "/proc", "/sys", "/dev"}
        self._imports: dict[str, set[str]] = defaultdict(set)
        self._has_escaped = self._has_reading_op = self._has_run_graph = False
        self._library_imports = 0

    def start(self) -> None:
        try:
            self._watch_native_code()
        except (ImportError, AttributeError):  # A TensorFlow that is laid out otherwise.
            self._escape()
        for file in _module_files().values():
            self._note_path(file)
        for name in ("stat", "lstat", "access", "readlink"):
            _before(os, name, lambda path, *_, **__: self._note_path(path))
        if os.name == "nt":  # There, these don't go through os.stat.
            for name in ("exists", "lexists", "isfile", "isdir"):
                _before(os.path, name, lambda path: self._note_path(path))
        variables = type(os.environ)
        _before(variables, "__getitem__", lambda _, key: self._note("variable", os.fsdecode(key)))
        _before(variables, "__iter__", self._escape)
        self._watch_imports(builtins, "__import__")
        self._watch_imports(importlib, "import_module")
        sys.meta_path.insert(0, self)
        sys.addaudithook(self._audit)

    def inputs(self) -> list[tuple[Kind, str, str]] | None:
        """Each input with its state when it was first read. None if there may be others."""
        has_read_in_graph = self._has_reading_op and self._has_run_graph
        if self._has_escaped or has_read_in_graph or self._uses_other_native_code():
            return None
        return [(kind, name, state) for (kind, name), state in [*self._seen.items()]]

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Notes each place where a module could be: one may appear there, and hide another."""
        for folder in sys.path if path is None else path:
            for ending in ("", ".py"):
                self._note_path(f"{folder or '.'}{os.sep}{name.rpartition('.')[2]}{ending}")

    def _note(self, kind: Kind, name: str) -> None:
        # Finding the state calls the watched functions again.
        if (kind, name) not in self._seen:
            self._seen[kind, name] = ""
            self._seen[kind, name] = state_of(kind, name)

    def _note_path(self, path: object, kind: Kind = "path") -> None:
        if (full := _absolute(path)) and (kind, str(full)) not in self._seen:
            places = (full, *full.parents)
            if full.suffix != ".pyc" and self._ignored.isdisjoint(map(str, places)):
                self._note(kind, str(full))

    def _escape(self, *_: object, **__: object) -> None:
        # Libraries probe the machine as they load.
        self._has_escaped |= not self._library_imports

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if not arguments[2] & (os.O_TRUNC | os.O_EXCL):
                self._note_path(arguments[0])
            elif (made := _absolute(arguments[0])) and not os.path.isdir(made):  # noqa: PTH112
                self._ignored.add(str(made))
        elif event in ("os.listdir", "os.scandir"):
            # The import system lists whole folders, of which `find_spec` notes what matters.
            if not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
                self._note_path(arguments[0] or ".", "listing")
        elif event == "tempfile.mkdtemp":
            self._ignored.add(str(_absolute(arguments[0])))
        elif event == "import" and arguments[1]:
            self._note_path(arguments[1])
        elif _ESCAPES.match(event):
            self._escape()

    def _watch_imports(self, owner: Any, function_name: str) -> None:
        original = getattr(owner, function_name)

        def importing(name: str, *arguments: Any, **keywords: Any) -> Any:
            importer = _package(sys._getframe(1).f_globals.get("__name__") or "")
            self._imports[importer].add(_package(name))
            # A relative import has a level, and its name is no package's.
            is_library = _package(name) in _UNDERSTOOD and not any(arguments[3:])
            self._library_imports += is_library
            try:
                return original(name, *arguments, **keywords)
            finally:
                self._library_imports -= is_library

        setattr(owner, function_name, importing)

    def _uses_other_native_code(self) -> bool:
        reached, pending = set(), [self._root]
        while pending:
            if (package := pending.pop()) not in reached and package not in _UNDERSTOOD:
                reached.add(package)
                pending += self._imports[package]
        return any(
            _package(name) in reached and file.endswith(tuple(EXTENSION_SUFFIXES))
            for name, file in _module_files().items()
        )

    def _watch_native_code(self) -> None:
        from tensorflow.python import pywrap_tfe
        from tensorflow.python.client import pywrap_tf_session
        from tensorflow.python.framework import ops

        for module_name, pattern in _NATIVE_READERS.items():
            # What isn't installed reads nothing.
            with suppress(ImportError):
                module = importlib.import_module(module_name)
                for name in filter(re.compile(pattern).match, dir(module)):
                    _before(module, name, self._escape)

        def note_eager_op(context: object, op: str | bytes, *_: object) -> None:
            self._has_escaped |= bool(_READING_OP.search(os.fsdecode(op)))
            self._has_run_graph |= bool(_RUNS_A_FUNCTION.search(os.fsdecode(op)))

        def note_op_or_function(context: object, _: object, name: str | bytes, *__: object) -> None:
            note_eager_op(context, name)
            note_run()

        def note_run(*_: object) -> None:
            self._has_run_graph = True

        def note_node(operation: Any, *_: object) -> None:
            self._has_reading_op |= bool(_READING_OP.search(operation.type))

        _before(pywrap_tfe, "TFE_Py_FastPathExecute", note_eager_op)
        _before(pywrap_tfe, "TFE_Py_Execute", note_op_or_function)
        for name in ("TF_SessionRun_wrapper", "TF_SessionPRun_wrapper", "TF_SessionRunCallable"):
            _before(pywrap_tf_session, name, note_run)
        _before(ops.Operation, "_init", note_node)


def _absolute(path: object) -> Path | None:
    """None for an open file's number."""
    is_path = isinstance(path, str | bytes | os.PathLike)
    return Path(os.fsdecode(path)).absolute() if is_path else None  # type: ignore[arg-type]


def _package(module_name: str) -> str:
    return module_name.partition(".")[0]


def _module_files() -> dict[str, str]:
    # Through __dict__: a lazy module would import itself on attribute access.
    modules = [*sys.modules.items()]
    files = {name: getattr(one, "__dict__", {}).get("__file__") for name, one in modules}
    return {name: file for name, file in files.items() if isinstance(file, str)}
