"""Synthetic scenes with word and line labels, drawn with the installed fonts."""

from keras_textdet.synthetic.folder import write_scenes
from keras_textdet.synthetic.fonts import Fonts
from keras_textdet.synthetic.generator import SceneGenerator
from keras_textdet.synthetic.scene import Scene

__all__ = ["Fonts", "Scene", "SceneGenerator", "write_scenes"]
