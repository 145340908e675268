"""Turns `edge`'s maps into boxes with NumPy and OpenCV alone. Port it to use an export elsewhere.

Usage: python decode.py MODEL.onnx PICTURE
"""

import json
import sys

import cv2
import numpy as np

SHRINK = 0.3  # of a text's thickness, on every side of its core
OUTWARDS = np.array([-1, 1, 1, -1])  # at the top, right, bottom and left


def decode(maps: dict[str, np.ndarray], contract: dict) -> list[dict]:
    """Boxes in the network's input pixels, from float maps of shape (rows, columns, channels)."""
    least, stride = contract["core_threshold"], contract["stride"]
    words = cv2.connectedComponents(np.uint8(maps["score"][..., 0] > least))[1]
    lines = cv2.connectedComponents(np.uint8(maps["line_score"][..., 0] > min(least, 0.35)))[1]
    boxes = []
    for word in range(1, words.max() + 1):
        line = int(lines[words == word].max() or lines.max() + word)
        boxes.append(_box(maps, "", words == word, stride) | {"line": line})
    for box in boxes:  # a word's score rises halfway to that of the surest word in its line
        surest = max(other["score"] for other in boxes if other["line"] == box["line"])
        box["score"] = (box["score"] + surest) / 2
    for line in np.setdiff1d(lines[lines > 0], lines[words > 0]).tolist():  # those with no word
        boxes.append(_box(maps, "line_", lines == line, stride) | {"line": line})
    support = np.interp(sum(box["score"] >= 0.9 for box in boxes), (10, 20), (0, 0.4))
    for box in boxes:  # and among many sure words, every score rises towards 1
        box["score"] += float(support) * (1 - box["score"])
    return [box for box in boxes if box["score"] >= contract["threshold"]]


def _box(maps: dict[str, np.ndarray], prefix: str, core: np.ndarray, stride: int) -> dict:
    """Points are complex, as x + iy, so that a product rotates them."""
    rows, columns = core.nonzero()
    points = (columns + 0.5 + 1j * (rows + 0.5)) * stride
    scores, tilts = (maps[prefix + name][core][:, 0] for name in ("score", "angle"))
    distances = np.exp(maps[prefix + "distances"][core])

    def mean(values: np.ndarray) -> np.ndarray:
        return np.average(values, weights=scores)

    # The tilt is the cells' own, corrected by the slope of the middle line where that is long.
    top, right, bottom, left = distances.T
    thickness = mean(np.minimum(left + right, top + bottom))
    shifts = np.where(left + right >= top + bottom, 0.5j * (bottom - top), 0.5 * (right - left))
    middles = points + shifts * np.exp(1j * tilts)
    tilt = np.angle(mean(np.exp(4j * tilts))) / 4
    skew = mean((middles - mean(middles)) ** 2) * np.exp(-2j * tilt)
    tilt += np.arctan2(skew.imag * np.sign(skew.real), abs(skew.real) + thickness**2) / 2
    tilt = (tilt + np.pi / 4) % (np.pi / 2) - np.pi / 4

    # A cell whose tilt is a right angle from the box's names the same sides differently.
    turns = np.rint((tilts - tilt) / (np.pi / 2)).astype(int)
    distances = np.take_along_axis(distances, (np.arange(4) - turns[:, None]) % 4, 1)
    level = points * np.exp(-1j * tilt)
    places = np.stack([level.imag, level.real] * 2, 1)
    is_near = OUTWARDS * places > (OUTWARDS * places).max(0) - 2 * thickness - stride
    trust = is_near * scores[:, None] / (distances + stride) ** 2
    top, right, bottom, left = np.average(places + OUTWARDS * distances, 0, trust)
    corners = np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])
    corners *= np.exp(1j * tilt)

    length, height = max(right - left, 1), max(bottom - top, 1)
    reading = mean(maps["direction"][core] @ (1, 1j)) * np.exp(-1j * tilt)
    is_long = max(length, height) > 4 * min(length, height)
    doubt = 0.25 if height < 2 * length else -0.25  # near zero, the shape decides
    if height > length if is_long else abs(reading.imag) > abs(reading.real) + doubt:
        length, height, reading = height, length, 1j * reading.imag
    else:
        reading = reading.real
    whole_core = (length - 2 * SHRINK * min(length, height)) * (1 - 2 * SHRINK) * height
    return {
        "quad": np.stack([corners.real, corners.imag], 1).tolist(),
        "score": float(mean(scores) * min(len(scores) * stride**2 / whole_core, 1) ** 0.15),
        "angle": float(np.degrees(tilt + np.angle(reading)) % 360),
    }


if __name__ == "__main__":
    import onnxruntime

    session = onnxruntime.InferenceSession(sys.argv[1])
    pixels = cv2.imread(sys.argv[2], cv2.IMREAD_COLOR_RGB)
    padding = [(0, -side % 32) for side in pixels.shape[:2]]
    batch = np.pad(pixels, [*padding, (0, 0)], constant_values=114)[None]
    names = [output.name for output in session.get_outputs()]
    outputs = zip(names, session.run(names, {"pixels": batch}), strict=True)
    stored = json.loads(session.get_modelmeta().custom_metadata_map["keras_textdet.json"])
    print(json.dumps({"boxes": decode({name: values[0] for name, values in outputs}, stored)}))
