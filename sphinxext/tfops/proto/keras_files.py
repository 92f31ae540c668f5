"""The message for a Keras file, which holds layers and weights but no graph."""

import json
from pathlib import Path

from sphinxext.tfops.errors import InputError


class KerasFileError(InputError):
    def __init__(self, kind: str, path: Path) -> None:
        super().__init__(
            f"this is {kind}; export it with model.export(FOLDER) and give that folder"
        )
        self.path = path

    def about(self, name: object) -> str:
        # In Sphinx a leading slash stands for the source folder, which Python wouldn't know.
        path = self.path if Path(str(name)).anchor else name
        literal = json.dumps(str(path), ensure_ascii=False)
        # On one line, as every warning is.
        body = f"import keras; graph = keras.models.load_model({literal}, compile=False)"
        return (
            f"{super().about(name)}, or give :python: in place of the path, with this body: {body}"
        )
