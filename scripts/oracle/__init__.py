"""Asks TensorFlow and Keras for the answers that tests and scripts compare ours with."""
