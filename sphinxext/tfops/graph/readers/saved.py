"""Reads what a MetaGraph says of a model's named functions and asset files."""

from typing import Any

from sphinxext.tfops.graph.saved import SavedParts


def saved_parts(meta_graph: Any) -> SavedParts:
    return SavedParts(tuple(asset.filename for asset in meta_graph.asset_file_def))
