"""A frame that only shows an earlier one from a little further along can take over its boxes."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from keras_textdet.arrays import Array
from keras_textdet.detections import Detections
from keras_textdet.geometry.polygons import rectangle, transform
from keras_textdet.inference.video.motion import Motion, View

CARRY_SECONDS = 0.095  # text that comes in at an edge waits no longer to be found
MOST_TRAVEL = 0.08  # of the shorter side
MOST_DIFFERENCE = 14  # grey levels, in any block of 3 by 3 of a view
RIM = 3  # where a view's blur has nothing to go on


class Carry(NamedTuple):
    """From the `start`, which was examined at `time`, to a later view. `way` is 3x3."""

    start: View
    time: float
    way: Array = np.eye(3)

    def onto(self, view: View, motion: Motion, time: float) -> "Carry | None":
        """None unless the camera's motion explains all that has changed."""
        if motion.is_cut or time - self.time > CARRY_SECONDS:
            return None
        way, size = np.vstack([motion.camera, (0, 0, 1)]) @ self.way, view.grey.shape[::-1]
        corners = rectangle(0, 0, *size)
        travel = abs(transform(corners, way) - corners).max()
        if travel > MOST_TRAVEL * min(size):
            return None
        expected = cv2.warpAffine(self.start.grey, way[:2], size)
        rim = RIM + int(travel)
        difference = cv2.blur(cv2.absdiff(expected, view.grey), (3, 3))[rim:-rim, rim:-rim]
        return self._replace(way=way) if difference.max(initial=0) <= MOST_DIFFERENCE else None

    def boxes(self, found: Detections) -> Detections:
        """Those of the start that are still in the frame, where they now are."""
        zoom, size = self.start.zoom, self.start.size
        found = found.moved(lambda points: (transform(points * zoom - 0.5, self.way) + 0.5) / zoom)
        centres = found.quads.mean(1)
        found = found[((centres > 0) & (centres < size)).all(1)]
        if found.angles is not None:
            turn = np.degrees(np.arctan2(self.way[1, 0], self.way[0, 0]))
            found = replace(found, angles=(found.angles + turn).round(2) % 360)
        return found.moved(lambda points: points.clip(0, size))
