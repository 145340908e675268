"""Synthetic scenes with word and line labels, drawn with the installed fonts."""

from keras_textdet.synthetic.backgrounds import unlabelled_photos
from keras_textdet.synthetic.folder import write_scenes
from keras_textdet.synthetic.generator import SceneGenerator
from keras_textdet.synthetic.kinds import KINDS
from keras_textdet.synthetic.scene import Scene
from keras_textdet.synthetic.text import Fonts

__all__ = ["KINDS", "Fonts", "Scene", "SceneGenerator", "unlabelled_photos", "write_scenes"]
