"""Many sources at once: what they expand to, where their outputs go, and the loop over them."""

from keras_textdet.batch.analysis import Options
from keras_textdet.batch.outputs import Purpose
from keras_textdet.batch.results import ResultFormat, Results
from keras_textdet.batch.runner import Batch

__all__ = ["Batch", "Options", "Purpose", "ResultFormat", "Results"]
