import time
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import shapely

from keras_textdet import training
from keras_textdet.contract import Contract
from keras_textdet.datasets import Dataset, Photo, Region, read_dataset
from keras_textdet.errors import LabelError
from keras_textdet.geometry.polygons import rectangle
from keras_textdet.sampling import workers
from keras_textdet.sampling.batches import Batches
from keras_textdet.sampling.crops import random_crop
from keras_textdet.sampling.targets import encode
from keras_textdet.sampling.workers import in_processes

WORDS, LINES = Contract("rbox", 4), Contract("rbox", 4, "line")


def crop_of(pixels, regions, *more):
    crop, labels = random_crop(pixels, {"word": regions}, *more)
    return crop, labels["word"]


@pytest.mark.parametrize("seed", range(12))
def test_a_crops_labels_follow_its_pixels(seed):
    pixels = np.zeros((2000, 2000, 3), np.uint8)
    pixels[930:970, 920:980] = 255
    cropping = training.Cropping(scale=(0.4, 1), turned_share=0.5, near_text_share=1)
    regions = [Region(rectangle(920, 930, 980, 970))]
    crop, (region,) = crop_of(pixels, regions, 256, cropping, np.random.default_rng(seed))
    white = np.argwhere(crop.min(2) > 127)[:, ::-1] + 0.5
    label = shapely.Polygon(region.polygon)
    assert len(white) == pytest.approx(label.area, rel=0.08)
    np.testing.assert_allclose(white.mean(0), label.centroid.coords[0], atol=0.5)


@pytest.mark.parametrize("seed", range(12))
def test_a_crop_of_a_word_in_a_corner_stays_inside_the_picture(seed):
    pixels, word = np.full((300, 400, 3), 255, np.uint8), [Region(rectangle(370, 2, 398, 14))]
    cropping = training.Cropping((0.2, 1), stretch=1, degrees=0, turned_share=0)
    cropping = replace(cropping, sideways_share=0.5, near_text_share=1, filled_share=1)
    crop, (region,) = crop_of(pixels, word, 128, cropping, np.random.default_rng(seed))
    assert crop[1:-1, 1:-1].min() == 255
    assert 0 <= region.polygon.min() < region.polygon.max() <= 128


def test_the_share_of_crops_that_lie_sideways():
    pixels, word = np.zeros((64, 64, 3), np.uint8), [Region(rectangle(22, 29, 42, 35))]
    cropping, rng = training.Cropping(turned_share=0, sideways_share=0.3), np.random.default_rng(0)
    crops = (crop_of(pixels, word, 32, cropping, rng) for _ in range(600))
    sizes = np.array([np.ptp(region.polygon, 0) for _, regions in crops for region in regions])
    assert (sizes[:, 1] > sizes[:, 0]).mean() == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize(("head", "expected"), [("ribbon", 0.3), ("rbox", 0)])
def test_a_model_that_gives_angles_sees_any_source_upside_down(head, expected):
    class Corner:
        def crop(self, draw):
            pixels = np.zeros((32, 32, 3), np.uint8)
            pixels[2:8, 3:23] = 255
            word = Region(rectangle(3, 2, 23, 8), directed=True)
            return pixels, {unit: [word] for unit in draw.units}

    batches = Batches({Corner(): 1}, Contract(head, 4), 32, augment=lambda pixels, _: pixels)
    turned = []
    for pixels, labels in (batches.crop(step, 0) for step in range(600)):
        polygon = labels["word"][0].polygon
        white = np.argwhere(pixels[..., 0])[:, ::-1] + 0.5
        np.testing.assert_allclose(white.mean(0), polygon.mean(0))
        turned.append(polygon[1, 0] < polygon[0, 0])
    assert np.mean(turned) == pytest.approx(expected, abs=0.04)


def test_a_batch_depends_on_its_seed_and_step_alone(labelled_folder):
    def batches(seed):
        scenes = training.Scenes(
            training.SceneGenerator((192, 192), fonts=training.Fonts(folders=[]))
        )
        return Batches(
            {training.Photos(read_dataset(labelled_folder)): 1, scenes: 1}, WORDS, 64, 8, seed
        )

    from_start = batches(0).starting_at(0)
    first, second = next(from_start)[0], next(from_start)[0]
    np.testing.assert_array_equal(next(batches(0).starting_at(1))[0], second)
    assert not np.array_equal(first, second)
    assert not np.array_equal(first, batches(1)(0)[0])


def test_sources_are_mixed_by_weight():
    class Counting:
        drawn = 0

        def crop(self, draw):
            self.drawn += 1
            return np.zeros((draw.size, draw.size, 3), np.uint8), {"word": []}

    rare, common = Counting(), Counting()
    Batches({rare: 1, common: 3}, WORDS, 32, 800)(0)
    assert common.drawn / rare.drawn == pytest.approx(3, rel=0.2)


def test_words_and_lines_never_teach_a_head_that_knows_one_unit(labelled_folder):
    with pytest.raises(LabelError, match="labelled by word, but the model finds lines"):
        Batches({training.Photos(read_dataset(labelled_folder)): 1}, LINES)
    scenes = training.Scenes(training.SceneGenerator((256, 256), 1, training.Fonts(folders=[])))
    for unit, has_spaces in (("word", False), ("line", True)):
        crops = [
            scenes.crop(training.Draw(128, (unit,), np.random.default_rng(seed)))
            for seed in range(5)
        ]
        assert (
            any(" " in region.text for _, labels in crops for region in labels[unit]) == has_spaces
        )


def test_the_cache_shrinks_labels_with_their_photo_and_keeps_to_its_size(labelled_folder):
    first, second, _ = read_dataset(labelled_folder)
    cache = training.PhotoCache(max_side=240, gigabytes=1.5 * 240 * 180 * 3 / 2**30)
    pixels, regions = cache[first]
    assert pixels.shape == (160, 240, 3)
    np.testing.assert_allclose(regions[0].polygon, first.regions[0].polygon / 2)
    assert cache[first][0] is pixels
    cache[second]
    assert cache[first][0] is not pixels


def test_a_set_too_large_for_the_cache_is_decoded_once_for_many_crops():
    decoded = []

    class Blank(Photo):
        def shrunk(self, max_side):
            decoded.append(self)
            return np.zeros((8, 8, 3), np.uint8), []

    photos = Dataset("many", tuple(Blank(Path(f"{index}.jpg"), ()) for index in range(5000)))
    batches = Batches({training.Photos(photos): 1}, WORDS, 32, 16)
    for step in range(100):
        batches(step)
    assert 150 < len(set(decoded)) == len(decoded) < 300


def test_the_parts_of_a_batch_make_up_the_whole(labelled_folder):
    batches = Batches({training.Photos(read_dataset(labelled_folder)): 1}, WORDS, 64, 6)
    parts = [batches(5, part, 3)[0] for part in range(3)]
    np.testing.assert_array_equal(np.concatenate(parts), batches(5)[0])


def test_word_labels_join_into_lines(labelled_folder):
    words = read_dataset(labelled_folder)
    lines = training.joined_into_lines(words)
    assert lines.unit == "line"
    assert len(lines.photos[0].regions) < len(words.photos[0].regions)
    covered = shapely.union_all([shapely.Polygon(r.polygon) for r in lines.photos[0].regions])
    assert all(
        covered.buffer(0.1).covers(shapely.Polygon(r.polygon)) for r in words.photos[0].regions
    )


def test_false_alarms_are_the_boxes_without_a_label(labelled_folder, detector):
    dataset = read_dataset(labelled_folder)
    photo = dataset.photos[0]
    lacking = replace(dataset, photos=(replace(photo, regions=photo.regions[:-1]),))
    ((_, quad),) = training.FalseAlarms(lacking, detector).alarms
    np.testing.assert_allclose(quad, photo.regions[-1].polygon, atol=8)
    assert not training.FalseAlarms(dataset, detector).alarms


def test_a_mosaic_holds_four_crops_with_their_own_targets(labelled_folder):
    sources = {training.Photos(read_dataset(labelled_folder)): 1}
    batches = Batches(sources, WORDS, 128, 2, mosaic_share=1)
    pixels, targets = batches.example(0, 1)
    for quarter, (row, column) in enumerate(np.ndindex(2, 2), 1):
        crop, labels = batches.crop(0, 1, quarter)
        np.testing.assert_array_equal(pixels[64 * row :, 64 * column :][:64, :64], crop)
        score = targets["score"][16 * row :, 16 * column :][:16, :16]
        np.testing.assert_array_equal(score, encode(labels, (64, 64), WORDS)["score"])
    assert targets["score"].any()


def test_processes_give_each_steps_batch_in_order(labelled_folder):
    batches = Batches({training.Photos(read_dataset(labelled_folder)): 1}, WORDS, 64, 2)
    with closing(in_processes(batches, 5, processes=2)) as stream:
        for step, (pixels, targets) in enumerate(list(islice(stream, 7)), 5):
            expected = replace(batches, lanes=2)(step)
            np.testing.assert_equal((pixels, targets), expected)


def test_slow_processes_are_covered_by_replays_up_to_the_limit(labelled_folder, monkeypatch):
    def slowly(pixels, rng):
        time.sleep(0.02)
        return pixels

    monkeypatch.setattr(workers, "KEPT_FOR_REPLAY", 3)
    sources = {training.Photos(read_dataset(labelled_folder)): 1}
    batches = Batches(sources, WORDS, 64, 2, augment=slowly)
    with closing(in_processes(batches, 0, processes=1, replays=1)) as stream:
        fresh = {pixels.tobytes() for pixels, _ in list(islice(stream, 20))}
    assert 10 <= len(fresh) < 20
