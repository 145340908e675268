"""The precision-recall curve, and recall by text height."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from keras_textdet.arrays import Array
from keras_textdet.evaluation.counts import Counts

HEIGHT_STEPS = (0, 8, 12, 16, 24, 32, 48, 64, 128, 256, np.inf)  # pixels
_SIDE = 340  # of the plot, whose axes both run from 0 to 1


def curve(counts: Mapping[float, Counts], used: float, best: float) -> str:
    """An SVG with a point for each threshold that finds anything."""
    parts = []
    for tick in np.linspace(0, 1, 6):
        x, y = tick * _SIDE, (1 - tick) * _SIDE
        parts += [
            f'<path class="grid" d="M{x:.0f} 0V{_SIDE}M0 {y:.0f}H{_SIDE}"/>',
            f'<text x="{x:.0f}" y="{_SIDE + 18}">{tick:.1f}</text>',
            f'<text x="-18" y="{y + 4:.0f}">{tick:.1f}</text>',
        ]
    parts += [
        f'<text x="{_SIDE / 2}" y="{_SIDE + 38}">Recall</text>',
        f'<text transform="translate(-42 {_SIDE / 2}) rotate(-90)">Precision</text>',
    ]
    points = {
        threshold: (round(tally.recall * _SIDE, 1), round((1 - tally.precision) * _SIDE, 1))
        for threshold, tally in counts.items()
        if tally.detections
    }
    line = " ".join(f"{x},{y}" for x, y in points.values())
    parts.append(f'<polyline class="curve" points="{line}"/>')
    marks = [(threshold, "point", 3) for threshold in points]
    for threshold, kind, radius in [*marks, (used, "used", 8), (best, "best", 5)]:
        if threshold in points:
            x, y = points[threshold]
            tip = f"<title>threshold {threshold:.3g}: F {counts[threshold].f:.3f}</title>"
            parts.append(f'<circle class="{kind}" cx="{x}" cy="{y}" r="{radius}">{tip}</circle>')
    frame = f'viewBox="-56 -12 {_SIDE + 72} {_SIDE + 58}"'
    return f'<svg {frame} role="img" aria-label="Precision against recall">{"".join(parts)}</svg>'


def threshold_table(counts: Mapping[float, Counts], used: float, best: float) -> str:
    rows = []
    for threshold, tally in counts.items():
        notes = [name for name, value in (("used", used), ("best", best)) if value == threshold]
        keys = " ".join(f'<span class="key {note}">{note}</span>' for note in notes)
        figures = "".join(f"<td>{v:.3f}</td>" for v in (tally.precision, tally.recall, tally.f))
        rows.append(f'<tr><td>{threshold:.3g}</td>{figures}<td class="wide">{keys}</td></tr>')
    return _table(("Threshold", "Precision", "Recall", "F", ""), rows)


def height_table(heights: Array, found: Array) -> str:
    """A bar for each band of heights that has labels. `found` is each label's credit."""
    rows = []
    for low, high in pairwise(HEIGHT_STEPS):
        if len(band := found[(low <= heights.round(2)) & (heights.round(2) < high)]):
            name = f"{low} and up" if np.isinf(high) else f"{low} to {high}"
            bar = f'<div class="bar"><div style="width:{band.mean():.1%}"></div></div>'
            cells = f"<td>{name}</td><td>{len(band):,}</td><td>{band.mean():.3f}</td>"
            rows.append(f'<tr>{cells}<td class="wide">{bar}</td></tr>')
    return _table(("Pixels", "Labels", "Recall", ""), rows)


def _table(headings: tuple[str, ...], rows: list[str]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    return f"<table><tr>{head}</tr>{''.join(rows)}</table>"
