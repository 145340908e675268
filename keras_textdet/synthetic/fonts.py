"""The installed fonts, sorted by the scripts that they can write in full."""

import logging
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from typing import cast

from fontTools import agl
from fontTools.ttLib import TTFont
from PIL import ImageFont, features

from keras_textdet.synthetic.scripts import LATIN, SCRIPTS, Script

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

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Face:
    """A font file, or Pillow's built-in font for no path, with the script that it is to write."""

    path: Path | None
    script: Script

    def at(self, size: int) -> ImageFont.FreeTypeFont:
        return _load(self.path, size, self.script.shaped)


@lru_cache(256)
def _load(path: Path | None, size: int, shaped: bool) -> ImageFont.FreeTypeFont:
    if path is None:
        return cast(ImageFont.FreeTypeFont, ImageFont.load_default(size))
    layout = ImageFont.Layout.RAQM if shaped else ImageFont.Layout.BASIC
    return ImageFont.truetype(path, size, layout_engine=layout)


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
        self.families.setdefault(LATIN, [[Face(None, LATIN)]])
        self._missing = [script for script in SCRIPTS if script not in installed]

    def choose(self, rng: Random, script: Script | None = None) -> Face:
        scripts = list(self.families)
        script = script or rng.choices(scripts, [script.weight for script in scripts])[0]
        return rng.choice(rng.choice(self.families[script]))

    def advice(self) -> str | None:
        """What to install for the scripts that cannot be written here."""
        if not self._missing:
            return None
        packages = {script.package for script in self._missing}
        if not features.check("raqm"):
            packages.add("libfribidi0")
        names = ", ".join(script.name for script in self._missing)
        return f"no usable fonts for {names}; on Debian, install {' '.join(sorted(packages))}"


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
            family, scripts = _inspect(path)
        except Exception as error:  # fontTools has no one error for a damaged file
            log.warning("%s: skipped, not a readable font (%s)", path, error)
            continue
        for script in scripts:
            found[script][family].append(Face(path, script))
    return dict(found)


def _inspect(path: Path) -> tuple[str, list[Script]]:
    """The font's family, by the first two words of its name, and the scripts that it writes."""
    with TTFont(path, fontNumber=0, lazy=True) as font:
        family = " ".join(font["name"].getBestFamilyName().split()[:2])
        if "OS/2" in font and font["OS/2"].usWeightClass < LIGHTEST_WEIGHT:
            return family, []
        glyphs = font.getBestCmap() or {}
    # Symbol fonts put pictures at the codes of Latin letters; the glyph's name gives them away.
    has_letters = agl.toUnicode(glyphs.get(ord("a"), "")) == "a"
    return family, [
        script
        for script in SCRIPTS
        if all(ord(character) in glyphs for character in script.characters)
        and (has_letters or script is not LATIN)
        and (features.check("raqm") or not script.shaped)
    ]
