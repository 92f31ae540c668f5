"""What each converter does with particular ops, where a one-op probe can't tell."""
