"""Times each kind of input, through Python and through the command, on Linux."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import cv2
import numpy as np
from measuring import whole_process
from PIL import Image

from keras_textdet import Detector
from keras_textdet.datasets import Photo
from keras_textdet.evaluation import score
from keras_textdet.media.pictures import read_picture
from keras_textdet.synthetic import Fonts, documents

COMMAND = [sys.executable, "-m", "keras_textdet", "detect"]


def milliseconds(detector: Detector, sources: list) -> float:
    """The median over the sources, taken in turn at least fifteen times in all."""
    seconds = []
    for source in sources * -(-15 // len(sources)):
        start = time.perf_counter()
        detector(source)
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)


def time_pictures(detector: Detector, photos: list[Path], large: list[Path], folder: Path) -> None:
    fonts = Fonts(held_out=True)
    screenshot = documents.screen(fonts, 600, 15000, Random(1))
    made = {
        "160x90 thumbnail": ("thumbnail.jpg", Image.open(photos[0]).resize((160, 90))),
        "4K frame": ("4k.jpg", Image.open(photos[0]).resize((3840, 2160))),
        "1240x1754 dense page": ("page.png", documents.page(fonts, 1240, 1754, Random(1)).image),
        "600x15000 screenshot": ("screenshot.png", screenshot.image),
    }
    kinds = {"720p JPEG": photos[:40], "12-megapixel JPEG": []}
    for number, photo in enumerate(large[:15]):
        kinds["12-megapixel JPEG"].append(folder / f"large{number}.jpg")
        Image.open(photo).resize((4000, 3000)).save(kinds["12-megapixel JPEG"][-1], quality=92)
    for name, (file_name, image) in made.items():
        image.convert("RGB").save(folder / file_name, quality=92)
        kinds[name] = [folder / file_name]

    print("| Input | From pixels, ms | From a file, ms | Command, s | Command, MB |")
    print("|---" * 5 + "|")
    for name, paths in kinds.items():
        decoded = milliseconds(detector, [read_picture(path) for path in paths])
        from_file = milliseconds(detector, paths)
        seconds, megabytes = whole_process([*COMMAND, paths[0]], 3)
        print(f"| {name} | {decoded:.1f} | {from_file:.1f} | {seconds:.2f} | {megabytes:.0f} |")
    labels = Photo(folder / "screenshot.png", tuple(screenshot.lines))
    recall = score([labels], [detector(labels.path).lines().quads], "coverage").recall
    print(f"\nLines found in the screenshot: {recall:.1%} of {len(labels.regions)}")


def time_batches(detector: Detector, photos: list[Path], folder: Path) -> None:
    video = cv2.VideoWriter(folder / "clip.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 30, (1280, 720))
    for frame in range(len(photos)):  # a slow pan over each photo
        video.write(np.roll(cv2.imread(photos[frame // 10]), 4 * (frame % 10), 1))
    video.release()
    start_up = whole_process([*COMMAND, photos[0]])[0]
    for name, sources in (("folder of JPEGs", photos), ("video", [folder / "clip.mp4"])):
        each = 1000 * (whole_process([*COMMAND, *sources], 1)[0] - start_up) / (len(photos) - 1)
        print(f"Command on a 720p {name}: {each:.1f} ms a frame")
    start = time.perf_counter()
    frames = sum(1 for _ in detector.stream(folder / "clip.mp4"))
    print(f"Detector.stream: {1000 * (time.perf_counter() - start) / frames:.1f} ms a frame")


def watch_memory(detector: Detector, photo: Path, count: int) -> None:
    pixels, rng, readings = read_picture(photo), Random(0), []
    for index in range(1, count + 1):
        detector(pixels[: rng.randint(1, 720), : rng.randint(1, 1280)])
        if index % (count // 5) == 0:
            resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
            readings.append(round(resident_pages * 4096e-6))
    print(f"Memory at each fifth of {count} pictures of different sizes: {readings} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of 720p JPEGs")
    parser.add_argument("sharp", type=Path, help="a folder of sharp 4:3 photos, to be enlarged")
    args = parser.parse_args()
    photos, detector = sorted(args.photos.glob("*.jpg"))[:300], Detector()
    watch_memory(detector, photos[0], 5000)
    with tempfile.TemporaryDirectory() as folder:
        time_pictures(detector, photos, sorted(args.sharp.glob("*.[jJ][pP][gG]")), Path(folder))
        time_batches(detector, photos, Path(folder))


if __name__ == "__main__":
    main()
