"""Fonts, made-up words, and the setting of lines."""

from keras_textdet.synthetic.text.fonts import Fonts, Role
from keras_textdet.synthetic.text.lettering import Box, Line, Style, set_line, set_upright
from keras_textdet.synthetic.text.patterns import expand, variant
from keras_textdet.synthetic.text.scripts import CJK, LATIN, SCRIPTS, Script

__all__ = ["CJK", "LATIN", "SCRIPTS", "Box", "Fonts", "Line", "Role", "Script", "Style"]
__all__ += ["expand", "set_line", "set_upright", "variant"]
