"""Synthetic scenes with word and line labels, drawn with the installed fonts."""

from keras_textdet.training.scenes.folder import write_scenes
from keras_textdet.training.scenes.fonts import Fonts
from keras_textdet.training.scenes.generator import SceneGenerator
from keras_textdet.training.scenes.scene import Scene

__all__ = ["Fonts", "Scene", "SceneGenerator", "write_scenes"]
