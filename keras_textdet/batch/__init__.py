"""Many sources at once: what they expand to, where their outputs go, and the loop over them."""

from keras_textdet.batch.runner import Batch

__all__ = ["Batch"]
