"""Files of format version 1 hold weights with no architecture: a zoo name stood for that."""

from dataclasses import replace

from keras_textdet import models


def edge() -> models.TextModel:
    """What `edge` was built as. Its pruned channels were there, switched off."""
    model = models.edge(models.mobilenetv4(None), head="rbox")
    model.contract = replace(model.contract, threshold=0.8)
    return model


def frb() -> models.TextModel:
    return models.frb(24, crf="linear")


# The zoo names whose shapes have changed since, with their networks' own names.
RESHAPED = {"edge": edge, "frb": frb, "frb_resnet18": frb}
