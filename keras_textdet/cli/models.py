"""`textdet models`."""

from keras_textdet.zoo import CARDS, DEFAULT_MODEL


def models() -> None:
    """List the models in the zoo."""
    for card in CARDS.values():
        default = " (the default)" * (card.name == DEFAULT_MODEL)
        megabytes = card.tflite.stat().st_size / 1e6
        print(f"{card.name}{default}: {card.purpose}. {megabytes:.1f} MB, from {card.recipe}")
