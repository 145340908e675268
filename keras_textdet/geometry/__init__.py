"""Polygons, lines and reading order, in NumPy and Shapely."""
