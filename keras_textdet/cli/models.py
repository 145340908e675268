"""`textdet models`."""

from keras_textdet.zoo import CARDS, DEFAULT_MODEL


def models() -> None:
    """List the models in the zoo."""
    for card in CARDS.values():
        default = " (the default)" * (card.name == DEFAULT_MODEL)
        state = f"No trained weights; train it with {card.recipe}"
        if card.shipped:
            state = f"{card.shipped.stat().st_size / 1e6:.1f} MB, from {card.recipe}"
            state += "; needs the 'train' extra" * (card.shipped != card.tflite)
        print(f"{card.name}{default}: {card.purpose}. {state}")
