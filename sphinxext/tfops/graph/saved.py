"""What a model keeps beside its graph: named functions, and asset files."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SavedParts:
    #: The names of the files in a SavedModel's ``assets`` folder.
    assets: tuple[str, ...] = ()
