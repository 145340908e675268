"""Tallies that add up over photos, and the scores that follow from them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Counts:
    """Don't-care regions, and the detections that they excuse, are in none of these.

    DetEval gives partial credit, so its tallies of what is right and found are not whole.
    """

    detections: int = 0
    right_detections: float = 0
    labels: int = 0
    found_labels: float = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.detections + other.detections,
            self.right_detections + other.right_detections,
            self.labels + other.labels,
            self.found_labels + other.found_labels,
        )

    @property
    def precision(self) -> float:
        return self.right_detections / self.detections if self.detections else 0.0

    @property
    def recall(self) -> float:
        return self.found_labels / self.labels if self.labels else 0.0

    @property
    def f(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0
