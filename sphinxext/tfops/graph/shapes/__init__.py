"""What is known of each tensor without running the graph: its shape and, if small, its value."""
