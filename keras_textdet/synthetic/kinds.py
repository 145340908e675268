"""The kinds of scene, and how often each is drawn."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

from keras_textdet.synthetic.colours import Colour
from keras_textdet.synthetic.documents.charts import chart
from keras_textdet.synthetic.documents.comics import comic
from keras_textdet.synthetic.documents.forms import form
from keras_textdet.synthetic.documents.lists import word_list
from keras_textdet.synthetic.documents.pages import page, upright_page
from keras_textdet.synthetic.documents.receipts import receipt
from keras_textdet.synthetic.documents.screens import listing, screen
from keras_textdet.synthetic.documents.tables import NUMBER_COLUMNS, table
from keras_textdet.synthetic.objects import signs
from keras_textdet.synthetic.objects.devices import date_code, display, keys
from keras_textdet.synthetic.objects.seals import seal
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import CJK, SCRIPTS, Fonts

MakeObject = Callable[[Fonts, int, int, Colour, Random], Sheet]


class Scatter(NamedTuple):
    """Objects strewn over a background. Their `largest` size is a share of the frame's side."""

    weight: float
    objects: tuple[MakeObject, ...]
    largest: float = 0.12
    level_share: float = 0.3
    plain_share: float = 0.0  # of backgrounds that are one colour
    crowding: float = 1.0


class Document(NamedTuple):
    """One sheet that fills the frame: printed on paper, or else shown on a screen."""

    weight: float
    make: Callable[[Fonts, int, int, Random], Sheet]
    paper_share: float = 0.75


_STREET = (signs.sign,) * 12 + (signs.banner, signs.plate, signs.subtitle)
_DENSE, _MATHS = "paragraph " * 9 + "heading", "formula " * 5 + "paragraph"
KINDS: dict[str, Scatter | Document] = {
    "street": Scatter(15, _STREET, largest=0.68),
    "curved": Scatter(6, (signs.curved,) * 5 + (signs.sign,), largest=0.2),
    "seals": Scatter(3, (seal,), largest=0.07, plain_share=0.6),
    "advert": Scatter(9, (signs.slogan,), largest=0.22, level_share=0.85, plain_share=0.3),
    "displays": Scatter(4, (display, date_code), level_share=0.5, plain_share=0.3),
    "characters": Scatter(4, (keys,), largest=0.2, level_share=0.7, plain_share=0.6, crowding=1.5),
    "strips": Scatter(2, (signs.strip,), largest=0.08, level_share=1, plain_share=0.9, crowding=2),
    "textless": Scatter(4, (), plain_share=0.3),
    "page": Document(5, page),
    "small_print": Document(2, partial(page, blocks="paragraph heading footnote", scale=2)),
    "dense_cjk": Document(4, partial(page, blocks=_DENSE, scripts=CJK, scale=0.85, columns=[1])),
    "other_scripts": Document(1, partial(page, scripts=SCRIPTS[1 + len(CJK) :])),
    "word_list": Document(4, word_list, paper_share=0.5),
    "upright": Document(2, upright_page),
    "formulas": Document(2, partial(page, blocks=_MATHS, scripts=SCRIPTS[:2])),
    "receipt": Document(7, receipt, paper_share=1),
    "form": Document(4, form, paper_share=0.9),
    "table": Document(5, table, paper_share=0.6),
    "numbers": Document(4, partial(table, contents=NUMBER_COLUMNS), paper_share=0.5),
    "spreadsheet": Document(2, partial(table, spreadsheet=True), paper_share=0),
    "chart": Document(1, chart, paper_share=0.3),
    "screen": Document(4, screen, paper_share=0),
    "code": Document(2, listing, paper_share=0.1),
    "terminal": Document(1, partial(listing, rule="shell"), paper_share=0),
    "long_strings": Document(3, partial(listing, rule="long"), paper_share=0.3),
    "comic": Document(5, comic, paper_share=0.4),
}
