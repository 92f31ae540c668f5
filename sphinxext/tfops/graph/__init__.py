"""What a graph file holds, and what follows from it."""
