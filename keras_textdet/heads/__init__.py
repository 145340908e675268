"""A folder for each head: its `targets`, its `decoding`, its output `layers` and its `loss`.

The last two need Keras, so they are imported only by the models that use them.
"""

from collections.abc import Collection

from keras_textdet.heads import proposals, quad, rbox, ribbon

HEADS = {"rbox": rbox, "quad": quad, "proposals": proposals, "ribbon": ribbon}


def heads_in(maps: Collection[str]) -> tuple[str, ...]:
    """The heads that a model with these maps trains. One that is part of another does not count."""
    whole = {n: h.CHANNELS.keys() for n, h in HEADS.items() if h.CHANNELS.keys() <= set(maps)}
    return tuple(name for name in whole if not any(whole[name] < other for other in whole.values()))
