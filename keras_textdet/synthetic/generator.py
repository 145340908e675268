"""Whole scenes: which sheets go on which background, and how they are posed and captured."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

import numpy as np

from keras_textdet.datasets.labels import Dataset
from keras_textdet.datasets.photo_cache import PhotoCache
from keras_textdet.media.degradations import fax, photograph, photograph_paper, scan, screenshot
from keras_textdet.synthetic.backgrounds import backdrop, part_of_photo, plain
from keras_textdet.synthetic.bending import waved
from keras_textdet.synthetic.colours import BLACK, WHITE, any_colour, brightness, paper_colour
from keras_textdet.synthetic.decoys.clutter import DECOYS
from keras_textdet.synthetic.kinds import KINDS, Document, Scatter
from keras_textdet.synthetic.objects.signs import bend, sign
from keras_textdet.synthetic.scene import Scene
from keras_textdet.synthetic.text import Fonts

PHOTO_SHARE = 0.85  # of backgrounds, when there are photos to use
SMALLEST_SIZE = 11  # capitals about 8 pixels high


@dataclass(frozen=True)
class SceneGenerator:
    """Scenes of `size` (width, height), mixed by the weights in `KINDS` or else by `kinds`.

    `document_share`, if given, is the share of documents and screens. `bent_share` of the street
    signs follow a curve, as do the kinds that are always curved.
    """

    size: tuple[int, int] = (1280, 720)
    document_share: float | None = None
    fonts: Fonts = field(default_factory=Fonts)
    backgrounds: Sequence[Dataset] = ()
    photos: PhotoCache = field(default_factory=PhotoCache)
    bent_share: float = 0.0
    kinds: Mapping[str, float] = field(default_factory=dict, hash=False)

    def __call__(self, seed: int, index: int, kind: str | None = None) -> Scene:
        """The same numbers give the same scene, given the same fonts and libraries."""
        rng = Random(f"{seed}/{index}/{kind}")
        scene = self.compose(rng, kind)
        scene.pixels = scene.camera(scene.pixels, np.random.default_rng(rng.getrandbits(64)))
        return scene

    def compose(self, rng: Random, kind: str | None = None) -> Scene:
        """A scene before the camera has blurred and compressed it."""
        weights = {kind: 1} if kind else self.kinds or {n: k.weight for n, k in KINDS.items()}
        if unknown := weights.keys() - KINDS.keys():
            raise ValueError(f"expected kinds from {', '.join(KINDS)}; received {min(unknown)!r}")
        names = list(weights)
        if self.document_share is not None:
            group = Document if rng.random() < self.document_share else Scatter
            names = [name for name in names if isinstance(KINDS[name], group)] or names
        (name,) = rng.choices(names, [weights[name] for name in names])
        how = KINDS[name]
        scene = self._document(how, rng) if isinstance(how, Document) else self._scatter(how, rng)
        scene.kind = name
        return scene

    def _background(self, rng: Random) -> Scene:
        if not self.backgrounds or rng.random() > PHOTO_SHARE:
            return Scene(backdrop(self.size, rng))
        dataset = rng.choice(self.backgrounds)
        return part_of_photo(*self.photos[rng.choice(dataset.photos)], dataset.unit, self.size, rng)

    def _scatter(self, kind: Scatter, rng: Random) -> Scene:
        if rng.random() < kind.plain_share:
            colour = rng.choice((WHITE, paper_colour(rng), any_colour(rng), BLACK, WHITE))
            scene = Scene(plain(self.size, colour))
            scene.camera = rng.choice((screenshot, screenshot, photograph))
        else:
            scene = self._background(rng)
        crowding = max(1.0, math.sqrt(scene.width * scene.height) / 500)
        for _ in range(round(rng.uniform(0, 2.5 if kind.objects else 8) * crowding)):
            decoy = rng.choice(DECOYS)(round(7 * 5 ** rng.random()), rng)
            if rng.random() < 0.4:
                decoy.weather(rng)
            scene.place(decoy, self._spot(rng), _angle(kind.level_share, rng), rng)
        count = round(rng.uniform(3, 8) * crowding * kind.crowding) if kind.objects else 0
        growth = max(kind.largest * min(self.size) / SMALLEST_SIZE, 1)
        skew = 2.2 if kind.largest > 0.3 else 1.2  # very large letters are rare
        # The largest go first, while there is room for them.
        for share in sorted((rng.random() ** skew for _ in range(count)), reverse=True):
            self._add_object(scene, kind, round(SMALLEST_SIZE * growth**share), rng)
        return scene

    def _spot(self, rng: Random) -> tuple[float, float]:
        return rng.random() * self.size[0], rng.random() * self.size[1]

    def _add_object(self, scene: Scene, kind: Scatter, size: int, rng: Random) -> None:
        make, spot = rng.choice(kind.objects), self._spot(rng)
        room = round(scene.width * rng.uniform(0.45, 0.95))
        sheet = make(self.fonts, size, room, scene.colour_at(*spot), rng)
        if make is sign and rng.random() < self.bent_share:
            sheet = bend(sheet, rng)
        if sheet.words:
            scene.place(sheet, spot, _angle(kind.level_share, rng), rng)

    def _document(self, kind: Document, rng: Random) -> Scene:
        camera = screenshot if rng.random() < 0.88 else photograph
        if rng.random() < kind.paper_share:
            camera = rng.choices((screenshot, scan, fax, photograph_paper), (1, 3, 1.5, 4))[0]
        photographed = camera in (photograph, photograph_paper)
        skew = 0 if camera is screenshot else rng.uniform(-1.5, 1.5)
        degrees = _angle(0.1, rng) if photographed else skew + 90 * max(rng.randint(-24, 3), 0)
        # A rotated sheet is made smaller, so that the frame cuts few of its lines.
        cos, sin = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
        width, height = self.size[::-1] if sin > cos else self.size
        shrink = (cos + sin) ** -0.8
        sheet = kind.make(self.fonts, round(width * shrink), round(height * shrink), rng)
        if camera is fax and brightness(sheet.ground or WHITE) < 200:
            camera = scan
        if camera is photograph_paper and rng.random() < 0.3:
            length = sheet.width * rng.uniform(0.8, 2.5)
            sheet = waved(sheet, length * rng.uniform(0.005, 0.03), length, rng.uniform(0, 7))
        scene = self._background(rng) if photographed else None
        if not scene or scene.labels["word"]:  # the sheet would hide a photo's own text
            scene = Scene(plain(self.size, rng.choice((sheet.ground or WHITE, any_colour(rng)))))
        scene.place(sheet, self._spot(rng), degrees, rng)
        scene.camera = camera
        return scene


def _angle(level_share: float, rng: Random) -> float:
    angles = rng.gauss(0, 7), rng.uniform(0, 360), rng.choice((90, 180, 270))
    return 0 if rng.random() < level_share else rng.choices(angles, (5, 1.3, 0.7))[0]
