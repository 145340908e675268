"""Labelled data sets: one module for each format."""

from keras_textdet.datasets.checking import Findings, check
from keras_textdet.datasets.folders import read_dataset
from keras_textdet.datasets.labels import Dataset, Photo, Region
from keras_textdet.datasets.predictions import read_predictions

__all__ = ["Dataset", "Findings", "Photo", "Region", "check", "read_dataset", "read_predictions"]
