"""Surfaces that are mostly text. Each is made by a function of fonts, width, height and rng."""

from keras_textdet.synthetic.documents.pages import page
from keras_textdet.synthetic.documents.screens import screen

__all__ = ["page", "screen"]
