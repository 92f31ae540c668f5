"""What ops are and what they mean."""
