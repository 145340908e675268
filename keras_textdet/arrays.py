"""Names for the kinds of array that the modules hand to each other."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Pixels = Array  # uint8 RGB, (height, width, 3)
Polygon = Array  # float32, (corners, 2), as x and y; pixel (0, 0) spans 0 to 1
Quads = Array  # float32, (count, 4, 2)
Boxes = dict[str, Array]  # the fields of a `Detections`, by name
Maps = dict[str, Array]  # by name, each (rows, columns, channels)
