"""Finds the text in a folder of pictures and PDFs on a Dask cluster. Copy it and edit it.

Each file gets a file of JSON lines under OUT, and is skipped on later runs.
Every worker needs keras-textdet, and must see both folders at the same paths.
"""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from distributed import Client, LocalCluster, as_completed

from keras_textdet import Detector, TextDetError, read_pages
from keras_textdet.media.files import is_document, is_picture, visible_files
from keras_textdet.media.saving import locked, whole_file

MOST_PENDING = 2000  # a scheduler would run out of memory on millions of tasks at once


def unfinished(folder: Path, out: Path) -> Iterator[tuple[Path, Path]]:
    for source in visible_files(folder):
        result = out / f"{source.relative_to(folder)}.jsonl"
        if (is_picture(source) or is_document(source)) and not result.exists():
            yield source, result


def detect_file(detector: Detector, source: Path, result: Path) -> str | None:
    """The fault, if there is one. `result` then does not appear, so the next run tries again."""
    try:
        with whole_file(result) as partial, partial.open("w", encoding="utf-8") as file:
            for page in read_pages(source):
                record = {"source": str(source), **page.describe()}
                print(json.dumps(record | {"boxes": detector(page).to_json()}), file=file)
    except TextDetError as fault:
        return str(fault)
    return None


def run(client: Client, detector: Detector, jobs: Iterable[tuple[Path, Path]]) -> tuple[int, int]:
    """How many files were done, and how many failed.

    The detector travels with each task as a few settings, and a worker opens its model once.
    """
    jobs, pending, sources = iter(jobs), as_completed(), {}

    def submit(count: int) -> None:
        for source, result in islice(jobs, count):
            task = client.submit(detect_file, detector, source, result, pure=False)
            sources[task.key] = source
            pending.add(task)

    done = failed = 0
    submit(MOST_PENDING)
    for task in pending:
        source, crash = sources.pop(task.key), task.exception()
        if fault := f"{source}: {crash!r}" if crash else task.result():
            print(fault, file=sys.stderr)
        done, failed = done + (not fault), failed + bool(fault)
        submit(1)
    return done, failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="searched to any depth")
    parser.add_argument("out", type=Path, help="the folder for the results")
    parser.add_argument("--scheduler", help="a cluster's address; by default, this machine is used")
    parser.add_argument(
        "--workers", type=int, help="on this machine; by default, one for each core"
    )
    parser.add_argument(
        "--model", default="edge", help="a zoo name, or a file that workers can see"
    )
    args = parser.parse_args()
    if not args.folder.is_dir():
        parser.error(f"{args.folder} is not a folder")
    try:
        detector = Detector(args.model, threads=1)  # Dask runs a task on each core
        with (
            locked(args.out),
            nullcontext(args.scheduler) if args.scheduler else local(args.workers) as cluster,
            Client(cluster) as client,
        ):
            done, failed = run(
                client, detector, unfinished(args.folder.resolve(), args.out.resolve())
            )
    except TextDetError as fault:
        sys.exit(str(fault))
    print(f"{done} done, {failed} failed")
    sys.exit(int(failed > 0))


def local(workers: int | None) -> LocalCluster:
    """On this machine, and closed to others."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health pages, which stay on
    )


if __name__ == "__main__":
    main()
