"""One self-contained HTML page on how a detector fares on a data set."""

from keras_textdet.evaluation.report.page import Report

__all__ = ["Report"]
