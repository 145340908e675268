"""NumPy geometry. Each head's module turns polygons into targets, and maps into quads."""

from keras_textdet.geometry import rbox

HEADS = {"rbox": rbox}
