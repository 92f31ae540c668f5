"""Scripts that write the bundled data. They need TensorFlow; the extension does not."""
