"""The two views of a graph: its NodeDefs as they are, and the model that they compute."""
