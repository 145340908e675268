"""Cues as SubRip or WebVTT, with their text kept as text."""

import html
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

SubtitleFormat = Literal["srt", "vtt"]
_WORD_JOINER = "\u2060"


class Cue(NamedTuple):
    start: float
    end: float
    text: str


def as_subtitles(cues: Iterable[Cue], form: SubtitleFormat) -> str:
    blocks = ["WEBVTT"] if form == "vtt" else []
    for number, cue in enumerate(cues, 1):
        times = f"{_clock(cue.start)} --> {_clock(cue.end)}"
        text = " ".join(cue.text.split())  # a blank line would end the cue
        if form == "vtt":
            blocks.append(f"{times}\n{html.escape(text, quote=False)}")
        else:
            blocks.append(f"{number}\n{times.replace('.', ',')}\n{_inert(text)}")
    return "".join(f"{block}\n\n" for block in blocks)


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _inert(text: str) -> str:
    """SubRip has no escapes, so an invisible character breaks up tags, entities, codes and arrows.

    Players hide whatever is in braces, so those become their full-width forms.
    """
    text = re.sub(r"[<\\]|&(?=[#\w]+;)|--(?=>)", rf"\g<0>{_WORD_JOINER}", text)
    return text.replace("{", "｛").replace("}", "｝")
