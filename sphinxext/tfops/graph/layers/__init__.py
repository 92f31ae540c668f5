"""Finds a model's layers and names them. The table, the diagram, notes and the diff share them."""
