"""Trains `edge`'s parent, which has the rotated-box head. Run the same command again to resume."""

from dataclasses import replace
from pathlib import Path

from keras_textdet import Detector, models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.sampling.batches import Batches
from keras_textdet.sampling.sources import SCENE_CROPPING
from keras_textdet.training import distribution, recipe
from keras_textdet.training.pruning import pruned

WIDTHS = {"stem": 16, "blocks_3": 256}

parser = recipe.options(__doc__, minutes=150, learning_rate=2e-3, validations=10)
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training split")
parser.add_argument("--total-text", type=Path, help="Total-Text's training photos, to mix in")
parser.add_argument("--td500", type=Path, help="MSRA-TD500's training split, to mix in")
parser.add_argument("--scenes", action="store_true", help="mix in synthetic scenes")
parser.add_argument("--mine-with", help="a model whose false alarms to train on")
parser.add_argument("--start", default="imagenet", help="imagenet, NAME@ID or a .keras file")
parser.add_argument("--muon", action="store_const", const=True, help="in place of AdamW")
parser.add_argument("--freeze", help="a regular expression for the layers not to train")
parser.add_argument("--prune", action="store_const", const=True, help="to the shipped widths")
args = parser.parse_args()

# A detector that sees a hint of sideways words looks again, at the picture turned.
turning = training.Cropping(stretch=1.5, turned_share=0.16, sideways_share=0.06)
real = [
    (*read_dataset(folder).split(), weight, replace(turning, scale=scale))
    for folder, weight, scale in (
        (args.icdar, 0.33, (0.7, 1.7)),
        (args.total_text, 0.31, (0.3, 1.3)),
        (args.td500, 0.05, (0.25, 1.1)),
    )
    if folder
]
run = recipe.begin(args, [held_out for _, held_out, *_ in real if held_out.unit == "word"])

cache = training.PhotoCache(gigabytes=9)
miner = args.mine_with and Detector(args.mine_with, threshold=0.5, max_side=cache.max_side)
sources: dict[training.Source, float] = {}
backgrounds = []
for photos, _, weight, cropping in real:
    if photos.unit == "line":
        splitter = Detector(args.mine_with or "edge", threshold=0.7)
        photos = training.split_into_words(photos, splitter)
    backgrounds.append(photos)
    sources[training.Photos(photos, cropping, cache)] = weight
    if miner:
        sources[training.FalseAlarms(photos, miner, cropping, cache)] = weight / 5
if args.scenes:
    generator = training.SceneGenerator(
        (640, 640), backgrounds=backgrounds, photos=cache, bent_share=0.2
    )
    cropping = replace(SCENE_CROPPING, scale=(0.65, 1.3), stretch=1.7, sideways_share=0.1)
    sources[training.Scenes(generator, args.seed, cropping)] = 0.25

with distribution.scope():
    if args.start in ("imagenet", "random"):
        backbone = models.mobilenetv4(None if args.start == "random" else args.start)
        model = models.edge(backbone).copy(args.precision)
    else:
        model = recipe.start_from(args.start, "edge", args.precision)
    if args.prune:
        crops, _ = Batches(sources, model.contract, crop_size=384, batch_size=64)(0)
        model = pruned(model, WIDTHS, crops).copy(args.precision)
    if args.freeze:
        recipe.freeze(model, args.freeze)
    model.compile((recipe.muon if args.muon else recipe.adamw)(args.learning_rate))

model.fit(training.dataset(sources, model, **recipe.sampling(args, run)), **run.fit_options())
