"""Times each kind of input, beside RapidOCR and through the command, on Linux."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import cv2
import numpy as np
import peers
from measuring import DETECT, whole_process
from PIL import Image

from keras_textdet import Detector
from keras_textdet.media.pictures import read_picture
from keras_textdet.synthetic import Fonts, documents


def milliseconds(detect: Callable, sources: list) -> float:
    """The mean over the sources."""
    start = time.perf_counter()
    for source in sources:
        detect(source)
    return 1000 * (time.perf_counter() - start) / len(sources)


def made_inputs(photos: list[Path], sharp: list[Path], folder: Path) -> dict[str, list[Path]]:
    fonts = Fonts(held_out=True)
    makers = {
        "160x90 thumbnails.jpg": lambda n: Image.open(photos[n]).resize((160, 90)),
        "12-megapixel photos.jpg": lambda n: Image.open(sharp[n]).resize((4000, 3000)),
        "A4 pages at 300 dpi.png": lambda n: documents.page(
            fonts, 1240, 1754, Random(n)
        ).image.resize((2480, 3508)),
        "4K screenshots.png": lambda n: documents.screen(fonts, 3840, 2160, Random(n)).image,
    }
    kinds: dict[str, list[Path]] = {}
    for name, make in makers.items():
        kinds[Path(name).stem] = paths = [folder / f"{number} {name}" for number in range(6)]
        for number, path in enumerate(paths):
            make(number).convert("RGB").save(path, quality=92)
    return kinds


def time_pictures(detector: Detector, kinds: dict[str, list[Path]]) -> None:
    rapidocr = peers.rapidocr(2)
    rapidocr(np.eye(64, dtype=np.uint8)[..., None].repeat(3, 2))
    print("| Input | From pixels | RapidOCR's times ours | From a file | Command | Its memory |")
    print("|---" * 6 + "|")
    for name, paths in kinds.items():
        pixels = [read_picture(path) for path in paths]
        ours, theirs = milliseconds(detector, pixels), milliseconds(rapidocr, pixels)
        seconds, megabytes = whole_process([*DETECT, paths[0]], 3)
        print(
            f"| {name} | {ours:.0f} ms | {theirs / ours:.1f} | "
            f"{milliseconds(detector, paths):.0f} ms | {seconds:.2f} s | {megabytes:.0f} MB |"
        )


def time_pdf(pages: list[Path], folder: Path) -> None:
    first, *rest = map(Image.open, pages * 2)
    first.save(folder / "scan.pdf", save_all=True, append_images=rest, resolution=300)
    seconds, megabytes = whole_process([*DETECT, folder / "scan.pdf"], 1)
    print(f"Command on a PDF of {len(pages) * 2} scans: {seconds:.1f} s, {megabytes:.0f} MB")


def time_batches(detector: Detector, photos: list[Path], folder: Path) -> None:
    video = cv2.VideoWriter(folder / "clip.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 30, (1280, 720))
    for frame in range(len(photos)):  # a slow pan over each photo
        video.write(np.roll(cv2.imread(photos[frame // 10]), 4 * (frame % 10), 1))
    video.release()
    start_up = whole_process([*DETECT, photos[0]])[0]
    for name, sources in (("folder of JPEGs", photos), ("video", [folder / "clip.mp4"])):
        each = 1000 * (whole_process([*DETECT, *sources], 1)[0] - start_up) / (len(photos) - 1)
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
    parser.add_argument("mixed", type=Path, help="a folder of photos of mixed sizes")
    parser.add_argument("receipts", type=Path, help="a folder of scanned receipts")
    parser.add_argument("sharp", type=Path, help="a folder of sharp 4:3 photos, to be enlarged")
    folders = vars(parser.parse_args()).values()
    photos, mixed, receipts, sharp = (sorted(each.glob("*.[jJ][pP][gG]")) for each in folders)
    detector = Detector(threads=2)
    watch_memory(detector, photos[0], 5000)
    with tempfile.TemporaryDirectory() as folder:
        kinds = {"Photos of mixed sizes": mixed[:40], "Scanned receipts": receipts[::30]}
        kinds |= made_inputs(photos, sharp, Path(folder))
        time_pictures(detector, kinds)
        time_pdf(kinds["A4 pages at 300 dpi"], Path(folder))
        time_batches(detector, photos[:300], Path(folder))


if __name__ == "__main__":
    main()
