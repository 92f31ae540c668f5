"""Finds the file that holds the graph, given that file or a folder."""

from pathlib import Path

from sphinxext.tfops.errors import InputError, suggestion

_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt", "model.json", "model.graphdef")


def graph_file(path: Path) -> Path:
    if path.is_file():
        return path
    if path.is_dir():
        if found := _file_in(path):
            return found
        versions = [child for child in path.iterdir() if child.name.isdecimal() and child.is_dir()]
        # The highest version, as TensorFlow Serving would load.
        for version in sorted(versions, key=lambda child: int(child.name), reverse=True):
            if found := _file_in(version):
                return found
        raise InputError(
            "this folder holds no saved_model.pb, numbered version, model.json or event file; "
            "give the model's own folder, or a graph file"
        )
    if path.exists():
        raise InputError("not a regular file; give a graph file or a SavedModel's folder")
    if path.with_name(path.name + ".meta").is_file():
        raise InputError(f"this is a checkpoint's prefix; its graph is in {path.name}.meta")
    if path.is_symlink():
        raise InputError("this link leads nowhere; mend it, or give the file itself")
    siblings = [child.name for child in path.parent.iterdir()] if path.parent.is_dir() else []
    raise InputError(
        "no such file or folder" + (suggestion(path.name, siblings) or "; check the path")
    )


def _file_in(folder: Path) -> Path | None:
    files = {child.name.lower(): child for child in sorted(folder.iterdir()) if child.is_file()}
    names = [*_MODEL_FILES, *(name for name in files if "tfevents" in name)]
    return next((files[name] for name in names if name in files), None)
