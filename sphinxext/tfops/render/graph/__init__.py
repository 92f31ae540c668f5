"""The parts of a graph's page."""
