"""Pictures with known text, and ways to compare boxes and run the command."""

import json
import resource
import subprocess
import sys

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from keras_textdet.batch import Batch
from keras_textdet.geometry.polygons import axes, rectangle
from keras_textdet.heads.labels import Labels

SIGN_WORDS = [
    ("FRESH", 40, 30, 48),
    ("BREAD", 212, 30, 48),
    ("Open", 40, 130, 36),
    ("daily", 160, 130, 36),
    ("Bakery", 250, 230, 40),
]
TEXTDET = [sys.executable, "-m", "keras_textdet"]


def written(size, words, ink=(20, 30, 70), ground=(235, 230, 215), mode="RGB"):
    """`words` are (text, x, y, size). Returns the image and a quad round each."""
    image = Image.new(mode, size, ground)
    draw, boxes = ImageDraw.Draw(image), []
    for text, x, y, font_size in words:
        font = ImageFont.load_default(font_size)
        draw.text((x, y), text, ink, font)
        boxes.append(rectangle(*draw.textbbox((x, y), text, font)))
    return image, np.array(boxes)


def turned(width, height, degrees, centre=(128, 128)):
    level = rectangle(-width / 2, -height / 2, width / 2, height / 2)
    return (level @ axes(np.radians(degrees)) + centre).astype(np.float32)


def ious(first, second):
    first, second = shapely.polygons(np.array(first)), shapely.polygons(np.array(second))
    shared = shapely.area(shapely.intersection(first, second))
    return shared / (shapely.area(first) + shapely.area(second) - shared)


def assert_same_boxes(quads, expected, least_iou=0.55):
    """The same boxes, in the same order."""
    assert len(quads) == len(expected)
    assert ious(quads, expected).min() >= least_iou


def textdet(*arguments, cwd=None, room=None):
    """With `room`, the disk seems full once a file has that many bytes."""
    command = [*TEXTDET, *map(str, arguments)]
    limit = room and (lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    if room:
        command.insert(1, "-B")  # or Python would cache bytecode that is cut short
    return subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, timeout=200, preexec_fn=limit
    )


def run_batch(detector, *sources, **options):
    """The command's work, without a new process: its records, and its faults' messages."""
    with Batch([str(source) for source in sources], lambda _: detector, **options) as batch:
        outcomes = list(batch)
    faults = [str(outcome) for outcome in outcomes if isinstance(outcome, Exception)]
    return [outcome for outcome in outcomes if isinstance(outcome, dict)], faults


def contents(folder):
    """Every file under a folder, hidden ones included."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def quads_of(record):
    return np.array([box["quad"] for box in record["boxes"]])


def labelled(polygons, lines=None, shape=(768, 768), directed=True):
    polygons, none = [np.float32(each) for each in polygons], np.zeros(len(polygons), bool)
    return Labels(polygons, none, shape, 4, none | directed, lines and labelled(lines, shape=shape))


def write_labelled(folder, image, boxes):
    """Three copies of a picture, labelled as ICDAR 2015 is."""
    folder.mkdir(exist_ok=True)
    for number in (1, 2, 3):
        image.save(folder / f"img_{number}.png")
        rows = [",".join(map(str, box.astype(int).ravel())) + ",word\n" for box in boxes]
        (folder / f"gt_img_{number}.txt").write_text("".join(rows))
    return folder
