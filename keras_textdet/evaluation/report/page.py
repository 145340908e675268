"""Scores every threshold, and lays out the page."""

from collections import defaultdict
from collections.abc import Iterable
from html import escape
from pathlib import Path

import numpy as np

from keras_textdet.datasets.labels import Dataset
from keras_textdet.datasets.pairing import relative
from keras_textdet.evaluation.counts import Counts
from keras_textdet.evaluation.report import charts, gallery
from keras_textdet.evaluation.report.style import STYLE
from keras_textdet.evaluation.scoring import judge
from keras_textdet.evaluation.sweeps import Sweep
from keras_textdet.media.saving import write_whole

WORST_PHOTOS = 12
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Report:
    """`counts` are those at `threshold` or, without one, of every box in the sweeps."""

    def __init__(
        self, dataset: Dataset, sweeps: Iterable[Sweep], protocol: str, threshold: float | None
    ) -> None:
        self._dataset, self._protocol = dataset, protocol
        self._by_threshold: dict[float, Counts] = defaultdict(Counts)
        self._outcomes = []
        for photo, sweep in zip(dataset, sweeps, strict=True):
            self.threshold = min(sweep) if threshold is None else threshold
            for tried, outlines in sweep.items():
                verdict = judge(photo, outlines, protocol)
                self._by_threshold[tried] += verdict.counts
                if tried == self.threshold:
                    self._outcomes.append((photo, outlines, verdict))
        self.counts = self._by_threshold[self.threshold]
        self.best_threshold = max(
            self._by_threshold, key=lambda t: (self._by_threshold[t].f, -abs(t - self.threshold))
        )

    def write(self, path: Path, subject: str) -> None:
        """`subject` names the model, or the saved predictions."""
        title = escape(f"{subject} on {self._dataset.name}")
        page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{STYLE}</style>
<h1>{title}</h1>
{self._headline()}
<h2>Precision and recall</h2>
{self._thresholds()}
<h2>Recall by text height</h2>
{self._heights()}
<h2>The worst photos</h2>
{self._worst_photos()}
</html>
"""
        write_whole(path, page.encode(errors="replace"))  # a file's name may not be Unicode

    def _headline(self) -> str:
        counts = self.counts
        scores = {"F": counts.f, "Precision": counts.precision, "Recall": counts.recall}
        figures = "".join(f"<div><dt>{k}</dt><dd>{v:.3f}</dd></div>" for k, v in scores.items())
        return (
            f"<p>{len(self._dataset):,} photos, {counts.labels:,} {self._dataset.unit}s and "
            f"{counts.detections:,} detections, by the {self._protocol} protocol.</p>"
            f"<dl>{figures}</dl>"
        )

    def _thresholds(self) -> str:
        if len(self._by_threshold) == 1:
            return "<p>These predictions have no range of scores, so there is no curve.</p>"
        sweep = self._by_threshold, self.threshold, self.best_threshold
        return (
            f"<p>The best threshold is <b>{self.best_threshold:.3g}</b>, with F "
            f"{self._by_threshold[self.best_threshold].f:.3f}; the rest of this page uses "
            f"{self.threshold:.3g}. Choose a threshold on validation photos, never on a test set."
            f'</p><div class="columns">{charts.curve(*sweep)}'
            f"<div>{charts.threshold_table(*sweep)}</div></div>"
        )

    def _heights(self) -> str:
        heights = [r.height for photo in self._dataset for r in photo.regions if not r.ignored]
        found = np.concatenate([verdict.found for _, _, verdict in self._outcomes])
        return charts.height_table(np.array(heights), found)

    def _worst_photos(self) -> str:
        faults = [int(v.missed.sum() + v.false_alarms.sum()) for _, _, v in self._outcomes]
        ranked = sorted(np.flatnonzero(faults), key=lambda index: -faults[index])
        if not ranked:
            return "<p>No photo has a miss or a false alarm.</p>"
        top = self._dataset.folder
        figures = [
            gallery.figure(photo, str(relative(photo.path, top)), outlines, verdict)
            for photo, outlines, verdict in (self._outcomes[i] for i in ranked[:WORST_PHOTOS])
        ]
        return (
            f"<p>Photos with a fault: {len(ranked):,}. Those with the most come first. "
            f'{gallery.LEGEND}</p><div class="columns">{"".join(figures)}</div>'
        )
