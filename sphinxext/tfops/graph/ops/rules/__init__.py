"""The rules of each op, in files by category. Each registers itself with `ops.table`."""
