"""A folder for each head: its `targets`, its `decoding`, its output `layers` and its `loss`.

The last two need Keras, so they are imported only by the models that use them.
"""

from keras_textdet.heads import proposals, quad, rbox

HEADS = {"rbox": rbox, "quad": quad, "proposals": proposals}
