"""Standard error: faults and progress. Standard output holds results alone."""

import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from typer.core import TyperGroup

from keras_textdet.media.addresses import public_name

Item = TypeVar("Item")


def complain(fault: Exception) -> None:
    is_file_fault = isinstance(fault, OSError) and fault.filename
    message = f"{fault.filename}: {fault.strerror}" if is_file_fault else str(fault)  # type: ignore[attr-defined]
    print("textdet:", *_without_passwords(message).splitlines(), file=sys.stderr)


def _without_passwords(message: str) -> str:
    """A URL may be given where any path is expected, and messages quote paths."""
    for argument in sys.argv[1:]:
        typed = re.sub(r"^--([\w-]+=)?", "", argument)
        if (safe := public_name(typed)) != typed:
            for quoted in (typed, str(Path(typed)), repr(typed)[1:-1]):
                message = message.replace(quoted, safe)
    return message


class DiscreetGroup(TyperGroup):
    """Usage errors quote what was typed, and Typer prints them itself."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as fault:  # Typer does not export the class of its usage errors
            if hasattr(fault, "message"):
                fault.message = _without_passwords(fault.message)
            raise


def with_progress(items: Iterable[Item], total: int | None, action: str) -> Iterator[Item]:
    """A bar on a terminal, and nothing elsewhere."""
    if total == 1 or not sys.stderr.isatty():
        yield from items
        return
    from rich import console, progress  # not at the top: it would slow every start

    with progress.Progress(
        *progress.Progress.get_default_columns(),
        progress.MofNCompleteColumn(),
        console=console.Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        yield from bar.track(items, total, description=action)


def silence_native_libraries() -> None:
    """LiteRT, TensorFlow and the codecs chatter on descriptor 2. Python's messages still pass."""
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    warnings.filterwarnings("ignore", module="PIL")  # a damaged file already gets its one line
