"""Lists of bare words, in which only the letters' shapes tell which way up the text is."""

from random import Random

from keras_textdet.synthetic.documents.blank import blank
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import LATIN, Fonts
from keras_textdet.synthetic.text.scripts import latin_word

DESCENDERS = "ppppgggyyyqj"


def word_list(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    """In prose more letters rise than hang, and a network would go by that alone. Not so here."""
    sheet, style = blank(fonts, width, height, rng, scripts=[LATIN])
    style = style.scaled(rng.uniform(0.8, 1.6))
    hanging = DESCENDERS * rng.choice((0, 1, 2, 4))
    case = rng.choice((str.lower, str.lower, str.capitalize))
    words = [case(latin_word(rng, hanging)) for _ in range(rng.choice((1, 3, 100, 100)))]
    most_words, align = rng.choice((1, 1, 2, 4)), rng.choice((0, 0.5, 1))
    room, pitch = style.size * (3 + 3.5 * most_words), style.height * rng.uniform(1.2, 2.8)
    for x in range(style.size, width - 3 * style.size, round(room + 3 * style.size)):
        span = min(room, width - x - 2)
        for baseline in range(round(pitch), height, round(pitch)):
            text = " ".join(rng.choices(words, k=rng.randint(1, most_words)))
            sheet.put(text, style, x + align * span, baseline, align, span)
    return sheet
