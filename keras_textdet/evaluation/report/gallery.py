"""A photo with its misses and false alarms drawn over it."""

import base64
import io
from html import escape
from itertools import compress

import numpy as np
from PIL import Image

from keras_textdet.arrays import Polygon
from keras_textdet.datasets.labels import Photo
from keras_textdet.errors import PictureError
from keras_textdet.evaluation.matching import Verdict
from keras_textdet.evaluation.scoring import Outlines
from keras_textdet.media.headers import read_header

LONGER_SIDE = 1100  # pixels
KINDS = {"miss": "missed", "alarm": "false alarm", "right": "right", "ignored": "don't-care"}
LEGEND = " ".join(f'<span class="key {kind}">{name}</span>' for kind, name in KINDS.items())


def figure(photo: Photo, name: str, found: Outlines, verdict: Verdict) -> str:
    labels = [region for region in photo.regions if not region.ignored]
    shapes = [_shape(region.polygon, "ignored") for region in photo.regions if region.ignored]
    shapes += [_shape(box, "right") for box in compress(found, verdict.right)]
    shapes += [_shape(box, "alarm") for box in compress(found, verdict.false_alarms)]
    missed = list(compress(labels, verdict.missed))
    shapes += [_shape(region.polygon, "miss", region.text) for region in missed]

    alarms = int(verdict.false_alarms.sum())
    caption = f"{len(missed)} of {len(labels)} missed, {alarms} false alarm{'s' * (alarms != 1)}"
    try:
        width, height = read_header(photo.path).size(photo.turned)
        picture = (
            f'<image width="{width}" height="{height}" preserveAspectRatio="none" '
            f'href="{_embedded(photo)}"/>'
        )
    except PictureError:  # saved predictions can be scored without the photos
        corners = np.concatenate([*found, *(region.polygon for region in photo.regions)])
        width, height = (1.05 * corners.max(0).clip(1)).round().tolist()
        picture, caption = "", f"{caption}; the photo cannot be read"
    return (
        f'<figure><svg viewBox="0 0 {width} {height}">{picture}{"".join(shapes)}</svg>'
        f"<figcaption><b>{escape(name)}</b> {caption}</figcaption></figure>"
    )


def _shape(polygon: Polygon, kind: str, text: str = "") -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in polygon.tolist())
    tip = escape(f"{KINDS[kind]}: {text}" if text else KINDS[kind])
    return f'<polygon class="{kind}" points="{points}"><title>{tip}</title></polygon>'


def _embedded(photo: Photo) -> str:
    file = io.BytesIO()
    Image.fromarray(photo.shrunk(LONGER_SIDE)[0]).save(file, "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
