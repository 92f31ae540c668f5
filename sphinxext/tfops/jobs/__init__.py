"""Scripts that import TensorFlow. `child.run_job` runs them; nothing imports them."""
