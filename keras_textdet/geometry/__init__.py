"""NumPy geometry. Each head's module turns polygons into targets, and maps into quads."""

from keras_textdet.geometry import proposals, quad, rbox

HEADS = {"rbox": rbox, "quad": quad, "proposals": proposals}
