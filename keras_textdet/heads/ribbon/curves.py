"""The outline of a curved text, from the points on its middle line that its cells gave."""

import numpy as np
from numpy.polynomial import chebyshev

from keras_textdet.arrays import Array, Polygon
from keras_textdet.geometry.ribbons import from_rungs
from keras_textdet.heads.cores import margin

MOST_RUNGS = 32


def fit_curve(middles: Array, thicknesses: Array, directions: Array, stride: int) -> Polygon:
    """A ribbon. `middles` and the `directions` of reading are complex."""
    places, sweep = _places_along(middles - middles.mean())
    places = 2 * (places - places.min()) / np.ptp(places) - 1
    degree = 3 + int(sweep)
    values = np.stack([middles, thicknesses], -1)
    series = np.linalg.lstsq(chebyshev.chebvander(places, degree), values, rcond=1e-3)[0]
    slope = chebyshev.chebder(series[:, 0])
    speeds = chebyshev.chebval(places, slope)

    count = np.clip(round(2 * abs(speeds).mean() / thicknesses.mean()) + 2, 4, MOST_RUNGS)
    way = 1 if (speeds * directions.conj()).real.sum() >= 0 else -1
    knots = np.linspace(-way, way, count)
    points, widths = chebyshev.chebval(knots, series)
    widths = widths.real.clip(thicknesses.min(), thicknesses.max())
    headings = np.exp(1j * np.angle(way * chebyshev.chebval(knots, slope)))
    # The ends get back what shrinking took. Some cell of a thick core is near its very end.
    ends = [0, -1]
    points[ends] += (-1, 1) * headings[ends] * (margin(widths[ends], stride) + stride / 4)
    pairs = points[:, None] + np.outer(1j * headings * widths, (-0.5, 0.5))
    return from_rungs(np.stack([pairs.real, pairs.imag], -1))


def _places_along(points: Array) -> tuple[Array, float]:
    """A number for each point that rises along the curve, and the angle that the curve sweeps.

    It is the angle round a circle where one fits better than a line does, as on a seal.
    """
    level = points * np.exp(-0.5j * np.angle((points**2).sum()))
    terms = np.stack([2 * points.real, 2 * points.imag, np.ones(len(points))], -1)
    x, y, _ = np.linalg.lstsq(terms, abs(points) ** 2, rcond=None)[0]
    spokes = points - complex(x, y)
    if abs(spokes).std() > level.imag.std() / 2:
        return level.real, 0.0
    angles = np.sort(np.angle(spokes))
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    places = (np.angle(spokes) - angles[gaps.argmax()] - gaps.max() / 2) % (2 * np.pi)
    return places, float(np.ptp(places))
