"""The parts of the op reference."""
