"""Generators side by side, each on a thread: a live source never ends, so none can wait for it."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from queue import Empty, Queue
from threading import Event, Thread
from typing import TypeVar

Item = TypeVar("Item")


def side_by_side(
    lanes: Sequence[Generator[Item, None, None]], stop: Event
) -> Generator[Item, None, None]:
    """Their items as they come. As it ends it sets `stop`, which a lane that waits must heed."""
    arrivals: Queue[list[Item] | BaseException] = Queue(2 * len(lanes))

    def run(lane: Generator[Item, None, None]) -> None:
        try:
            for item in lane:
                arrivals.put([item])
                if stop.is_set():
                    break
            lane.close()
        except BaseException as fault:
            arrivals.put(fault)

    def until_all_end() -> Iterator[list[Item] | BaseException]:
        while any(thread.is_alive() for thread in threads) or not arrivals.empty():
            with suppress(Empty):
                yield arrivals.get(timeout=0.1)

    threads = [Thread(target=run, args=(lane,), daemon=True) for lane in lanes]
    try:
        for thread in threads:
            thread.start()
        for arrival in until_all_end():
            if isinstance(arrival, BaseException):
                raise arrival
            yield arrival[0]
    finally:  # each lane finishes its recording
        stop.set()
        faults = [arrival for arrival in until_all_end() if isinstance(arrival, BaseException)]
        if faults:
            raise faults[0]
