"""Protobuf messages, in a private pool. They go no further than the readers."""
