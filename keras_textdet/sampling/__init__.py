"""Training batches in NumPy alone: sources, crops and the curriculum."""
