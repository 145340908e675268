"""Made-up words in several writing systems. A detector needs their look, not their meaning."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from random import Random


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


def _everyday(encoding: str, first_row: int, last_row: int) -> str:
    """National character sets list their everyday characters in one block of rows."""
    rows, cells = range(first_row, last_row + 1), range(0xA1, 0xFF)
    return bytes(byte for row in rows for cell in cells for byte in (row, cell)).decode(encoding)


HANZI = _everyday("gb2312", 0xB0, 0xD6)
KANJI = _everyday("euc_jp", 0xB0, 0xCE)
HANGUL = _everyday("euc_kr", 0xB0, 0xC8)
KANA = _span(0x3041, 0x3093) + _span(0x30A1, 0x30F3)
ARABIC = _span(0x627, 0x63A) + _span(0x641, 0x64A)
DEVANAGARI_CONSONANTS = _span(0x915, 0x928) + "पफबभमयरलवशषसह"
DEVANAGARI_VOWEL_SIGNS = "ािीुूेैोौं"
VIRAMA = "्"


def _alphabetic(rng: Random, consonants: str, vowels: str) -> str:
    letters, vowel = "", rng.random() < 0.3
    for _ in range(rng.choice((2, 2, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 11, 13))):
        letters += rng.choice(vowels if vowel else consonants)
        vowel ^= rng.random() < 0.8
    return letters


def price(rng: Random) -> str:
    return f"{rng.choice(('$', '', ''))}{10 ** rng.uniform(0, 3.3):,.2f}"


def code(rng: Random, length: int) -> str:
    return "".join(rng.choices(string.ascii_uppercase + string.digits * 3, k=length))


def _latin(rng: Random) -> str:
    word = _alphabetic(rng, "ttttnnnsssrrrhhllddccmmfpgwybvkxjqz", "eeeaaooiiu")
    if rng.random() < 0.87:
        return word
    number = rng.randrange(10 ** rng.randint(1, 4))
    clock = f"{rng.randrange(24)}:{rng.randrange(60):02}"
    oddities = (price(rng), code(rng, 5), str(number), f"{number % 100}%", clock, rng.choice("aI"))
    if rng.random() < 0.15:
        return code(rng, 1)
    return rng.choice((*oddities, f"{word}.com", f"({word})", f"{word}'s", f"{word},", f"{word}!"))


def _devanagari(rng: Random) -> str:
    syllables = []
    for _ in range(rng.randint(2, 5)):
        cluster = VIRAMA.join(rng.choices(DEVANAGARI_CONSONANTS, k=1 + (rng.random() < 0.15)))
        syllables.append(cluster + rng.choice(DEVANAGARI_VOWEL_SIGNS) * (rng.random() < 0.6))
    return "".join(syllables)


def _run_of(characters: str, longest: int) -> Callable[[Random], str]:
    return lambda rng: "".join(rng.choices(characters, k=rng.randint(2, longest)))


@dataclass(frozen=True)
class Script:
    """A font serves a script only if it has every one of `characters`."""

    name: str
    weight: float
    characters: str
    word: Callable[[Random], str]
    package: str  # the Debian package with fonts for it
    shaped: bool = False  # letters join or reorder, which needs Pillow's Raqm layout
    right_to_left: bool = False


LATIN = Script(
    "Latin", 14, string.ascii_letters + string.digits + "$%.,:!()'-", _latin, "fonts-noto-core"
)
SCRIPTS = (
    LATIN,
    Script(
        "Cyrillic",
        1,
        _span(0x410, 0x44F),
        lambda rng: _alphabetic(rng, "ннттссррввллккмдпзбгчйхжшцщфь", "ооееааииуяыюэ"),
        "fonts-noto-core",
    ),
    Script("Chinese", 2, HANZI, _run_of(HANZI, 8), "fonts-noto-cjk"),
    Script("Japanese", 1, KANJI + KANA, _run_of(KANJI + KANA * 25, 8), "fonts-noto-cjk"),
    Script("Korean", 1, HANGUL, _run_of(HANGUL, 5), "fonts-noto-cjk"),
    Script(
        "Arabic", 1, ARABIC, _run_of(ARABIC, 7), "fonts-noto-core", shaped=True, right_to_left=True
    ),
    Script(
        "Devanagari",
        1,
        DEVANAGARI_CONSONANTS + DEVANAGARI_VOWEL_SIGNS + VIRAMA,
        _devanagari,
        "fonts-noto-core",
        shaped=True,
    ),
)
