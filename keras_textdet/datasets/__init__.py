"""Labelled data sets: one module for each format."""

from keras_textdet.datasets.folders import read_dataset
from keras_textdet.datasets.labels import Dataset, Photo, Region
from keras_textdet.datasets.predictions import read_predictions

__all__ = ["Dataset", "Photo", "Region", "read_dataset", "read_predictions"]
