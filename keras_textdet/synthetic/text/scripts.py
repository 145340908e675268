"""Made-up words in several writing systems. A detector needs their look, not their meaning."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random

LEXICON_SIZE = 4000


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


def _everyday(encoding: str, first_row: int, last_row: int) -> str:
    """National character sets list their everyday characters in one block of rows."""
    rows, cells = range(first_row, last_row + 1), range(0xA1, 0xFF)
    return bytes(byte for row in rows for cell in cells for byte in (row, cell)).decode(encoding)


HANZI, TRADITIONAL = _everyday("gb2312", 0xB0, 0xD6), _everyday("big5", 0xA4, 0xC5)
KANJI, HANGUL = _everyday("euc_jp", 0xB0, 0xCE), _everyday("euc_kr", 0xB0, 0xC8)
KANA = _span(0x3041, 0x3093) + _span(0x30A1, 0x30F3) + "ー" * 4
SPARSE_HANZI = "一一一二三十人八小川上下了不大中的"  # these look like rules, or like two characters
ENGLISH = (
    "a a I the the the of of and and to to in in is it if on or at as by we be no for you are not "
    "all was with this that from will have your more when which their about after little people"
).split()


def _alphabetic(consonants: str, vowels: str, rng: Random) -> str:
    letters, vowel = "", rng.random() < 0.3
    for _ in range(rng.choice((2, 2, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 11, 13))):
        letters += rng.choice(vowels if vowel else consonants)
        vowel ^= rng.random() < 0.8
    return letters


def latin_word(rng: Random, more_consonants: str = "") -> str:
    vowels = "eeeaaooiiu" + "éüåã" * (rng.random() < 0.06)
    word = _alphabetic("ttttnnnsssrrrhhlllddccmmffppgwybvkxjqz" + more_consonants, vowels, rng)
    return rng.choice(ENGLISH) if rng.random() < 0.2 else word


def _syllabic(consonants: str, joiner: str, signs: str, rng: Random) -> str:
    clusters = (rng.choices(consonants, k=1 + (rng.random() < 0.15)) for _ in range(4))
    syllables = [joiner.join(c) + rng.choice(signs) * (rng.random() < 0.6) for c in clusters]
    return "".join(syllables[: rng.randint(1, 4)])


def _run(characters: str, shortest: int, longest: int, rng: Random) -> str:
    return "".join(rng.choices(characters, k=rng.randint(shortest, longest)))


@dataclass(frozen=True, eq=False)
class Script:
    """A font serves a script only if it has every one of `characters`."""

    name: str
    weight: float
    characters: str
    word: Callable[[Random], str]
    tallest: str  # letters that reach the top and the bottom of a line
    space: str = " "
    stops: str = ",,,..;:?!"
    square: bool = False  # characters fill equal squares, and may be set in upright columns
    shaped: bool = False  # letters join or reorder, which needs Pillow's Raqm layout
    right_to_left: bool = False

    @cached_property
    def lexicon(self) -> list[str]:
        rng = Random(self.name)
        return [self.word(rng) for _ in range(LEXICON_SIZE)]

    @property
    def package(self) -> str:
        """The Debian package with fonts for it."""
        return "fonts-noto-cjk" if self.square else "fonts-noto-core"


def _alphabet(name: str, consonants: str, vowels: str, tallest: str) -> Script:
    letters, word = consonants + vowels, partial(_alphabetic, consonants, vowels)
    return Script(name, 0.6, letters + letters.upper(), word, tallest)


def _abjad(name: str, letters: str, tallest: str, shaped: bool) -> Script:
    word = partial(_run, letters, 2, 7)
    return Script(name, 0.6, letters, word, tallest, shaped=shaped, right_to_left=True)


def _ideographic(name: str, weight: float, letters: str) -> Script:
    word = partial(_run, letters, 1, 3)
    return Script(name, weight, letters, word, "永", "", "，，，。。、：！？", square=True)


_DEVANAGARI = _span(0x915, 0x928) + "पफबभमयरलवशषसह", "्", "ािीुूेैोौं"
_THAI = "กขคงจชญดตถทนบปผพฟมยรลวสหอเแโไ", "", "าาะัิีืุู่้"
LATIN = Script("Latin", 13, string.ascii_letters + string.digits + "$%.,:!()'-", latin_word, "Hdpy")
CJK = (
    _ideographic("Chinese", 3, HANZI + SPARSE_HANZI * 40),
    _ideographic("Traditional Chinese", 0.6, TRADITIONAL + SPARSE_HANZI * 40),
    _ideographic("Japanese", 1.4, KANJI + KANA * 30),
    Script("Korean", 0.9, HANGUL, partial(_run, HANGUL, 1, 5), "활", square=True),
)
SCRIPTS = (
    LATIN,
    *CJK,
    _alphabet("Cyrillic", "ннттссррввллккмдпзбгчйхжшцщфь", "ооееааииуяыюэ", "бру"),
    _alphabet("Greek", "ττννσσςκκπρρμλδγθχφβξζψ", "ααοοεειιηυωάέό", "δβρ"),
    _abjad("Hebrew", _span(0x5D0, 0x5EA), "לק", shaped=False),
    _abjad("Arabic", _span(0x627, 0x63A) + _span(0x641, 0x64A), "الع", shaped=True),
    Script("Thai", 0.6, "".join(_THAI), partial(_syllabic, *_THAI), "ปีดู", "", " "),
    Script(
        "Devanagari",
        0.6,
        "".join(_DEVANAGARI),
        partial(_syllabic, *_DEVANAGARI),
        "किकु",
        shaped=True,
    ),
)
