"""The installed fonts, sorted by the scripts that they can write in full."""

import logging
import os
import re
import string
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal

from fontTools import agl
from fontTools.ttLib import TTFont
from PIL import features

from keras_textdet.synthetic.colours import Colour
from keras_textdet.synthetic.text.glyphs import Face
from keras_textdet.synthetic.text.lettering import Style
from keras_textdet.synthetic.text.scripts import LATIN, LEXICON_SIZE, SCRIPTS, Script

Role = Literal["display", "text", "monospaced", "handwritten"]
FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
)
HELD_OUT_ONE_IN = 5
LIGHTEST_WEIGHT = 300  # hairline faces vanish at small sizes
SIGNS = frozenset(
    string.printable.strip() + "éüåãÉÜÅÃ€£¥°±µΜ×·−–—≤≈→∑√αβγθλμπσωΔ²³，。、：！？"
)  # a font may lack any of these
HANDWRITING = re.compile("hand|script|kouzan|kai|comic|humor|breip|kristi|steve|because", re.I)
EVERYDAY = re.compile("liberation|dejavu|nimbus|roboto|noto|opensans|carlito|arial|times", re.I)

log = logging.getLogger(__name__)


class Fonts:
    """The families for training or, with `held_out`, the ones that training never sees.

    A family's name alone decides its side, so the sides never mix from machine to machine.
    """

    def __init__(
        self, held_out: bool = False, folders: Iterable[str | Path] = FONT_FOLDERS
    ) -> None:
        installed = _survey(tuple(folders))
        self.families: dict[Script, list[list[Face]]] = {}
        for script, families in installed.items():
            ours = [faces for name, faces in families.items() if _is_held_out(name) == held_out]
            if ours:
                self.families[script] = ours
        self.families.setdefault(LATIN, [[Face(None, LATIN, SIGNS - set(string.printable))]])
        self._missing = [script for script in SCRIPTS if script not in installed]
        self._by_role: dict[tuple[Script, Role], list[list[Face]]] = {}

    def style(
        self,
        rng: Random,
        size: float,
        ink: Colour,
        role: Role = "display",
        scripts: Sequence[Script] = SCRIPTS,
    ) -> Style:
        """A random font. A script or a role that no font serves gives way to another."""
        scripts = [script for script in scripts if script in self.families] or [LATIN]
        script = rng.choices(scripts, [script.weight for script in scripts])[0]
        faces, latin = (rng.choice(self._suiting(each, role)) for each in (script, LATIN))
        regular = [face for face in faces if not (face.bold or face.italic)]
        face = rng.choice((role != "display" and rng.random() < 0.85 and regular) or faces)
        bold = next((other for other in faces if other.bold and other.italic == face.italic), face)
        topic = rng.randrange(LEXICON_SIZE)
        figures = min(latin, key=lambda other: (other.italic, other.bold != face.bold))
        return Style(face, bold, figures, round(size), ink, topic).scaled(1)

    def _suiting(self, script: Script, role: Role) -> list[list[Face]]:
        if (script, role) not in self._by_role:
            families = self.families[script]
            suiting = [faces for faces in families for _ in range(_votes(faces, role))]
            self._by_role[script, role] = suiting or families
        return self._by_role[script, role]

    def advice(self) -> str | None:
        """What to install for the scripts that cannot be written here."""
        if not self._missing:
            return None
        packages = {script.package for script in self._missing}
        if not features.check("raqm"):
            packages.add("libfribidi0")
        names = ", ".join(script.name for script in self._missing)
        return f"no usable fonts for {names}; on Debian, install {' '.join(sorted(packages))}"


def _votes(family: list[Face], role: Role) -> int:
    """Most print is in a few everyday families, and in those that come with a bold."""
    name = family[0].path.name if family[0].path else ""
    if role == "display" or HANDWRITING.search(name):
        return int(role != "monospaced")
    votes = 14 if EVERYDAY.search(name) else 4 if any(face.bold for face in family) else 1
    return votes if role == ("monospaced" if family[0].monospaced else "text") else 0


def _is_held_out(family: str) -> bool:
    """By the first word, which keeps relatives such as Noto Sans and Noto Serif together."""
    return zlib.crc32(family.split()[0].encode()) % HELD_OUT_ONE_IN == 0


@cache
def _survey(folders: tuple[str | Path, ...]) -> dict[Script, dict[str, list[Face]]]:
    roots = (Path(os.path.expandvars(folder)).expanduser() for folder in folders)
    files = (path for root in roots for path in sorted(root.rglob("*")))
    found: dict[Script, dict[str, list[Face]]] = defaultdict(lambda: defaultdict(list))
    for path in files:
        if path.suffix.lower() not in (".ttf", ".otf", ".ttc"):
            continue
        try:
            family, faces = _inspect(path)
        except Exception as error:  # fontTools has no one error for a damaged file
            log.warning("%s: skipped, not a readable font (%s)", path, error)
            continue
        for face in faces:
            found[face.script][family + " Mono" * face.monospaced].append(face)
    return dict(found)


def _inspect(path: Path) -> tuple[str, list[Face]]:
    """The font's family, by the first two words of its name, and a face for each of its scripts."""
    with TTFont(path, fontNumber=0, lazy=True) as font:
        family = " ".join(font["name"].getBestFamilyName().split()[:2])
        if "OS/2" in font and font["OS/2"].usWeightClass < LIGHTEST_WEIGHT:
            return family, []
        glyphs, name = font.getBestCmap() or {}, font["name"].getBestFullName()
    # Symbol fonts put pictures at the codes of Latin letters; the glyph's name gives them away.
    has_letters = agl.toUnicode(glyphs.get(ord("a"), "")) == "a"
    scripts = [
        script
        for script in SCRIPTS
        if all(ord(character) in glyphs for character in script.characters)
        and (has_letters or script is not LATIN)
        and (features.check("raqm") or not script.shaped)
    ]
    if ord("あ") in glyphs:  # such a font gives other alphabets the width of its own characters
        scripts = [script for script in scripts if script.square or script is LATIN]
    lacks = frozenset(sign for sign in SIGNS if ord(sign) not in glyphs)
    monospaced = LATIN in scripts and len({*map(Face(path, LATIN).at(20).getlength, "iM")}) == 1
    bold, italic = (bool(re.search(words, name)) for words in ("Bold|Black", "Ital|Obli|Slant"))
    return family, [Face(path, script, lacks, bold, italic, monospaced) for script in scripts]
