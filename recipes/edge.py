"""Trains `edge`. Run the same command again to resume. docs/edge.md lists the stages."""

from pathlib import Path

from keras_textdet import Detector, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution, recipe

parser = recipe.options(__doc__, minutes=150, learning_rate=2e-3, validations=10)
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training half")
parser.add_argument("--total-text", type=Path, help="Total-Text's training photos, to mix in")
parser.add_argument("--td500", type=Path, help="MSRA-TD500's training half, as backgrounds")
parser.add_argument("--scenes", action="store_true", help="mix in synthetic scenes")
parser.add_argument("--mine-with", help="a model whose false alarms to train on")
parser.add_argument("--start", default="imagenet", help="imagenet, text or a .keras file")
args = parser.parse_args()

real = [
    (*read_dataset(folder).split(), weight, training.Cropping(scale))
    for folder, weight, scale in (
        (args.icdar, 0.44, (0.6, 1.7)),
        (args.total_text, 0.25, (0.3, 1.3)),
    )
    if folder
]
run = recipe.begin(args, [held_out for _, held_out, _, _ in real])

cache = training.PhotoCache(gigabytes=9)
miner = args.mine_with and Detector(args.mine_with, threshold=0.5, max_side=cache.max_side)
sources: dict[training.Source, float] = {}
for photos, _, weight, cropping in real:
    sources[training.Photos(photos, cropping, cache)] = weight
    if miner:
        sources[training.FalseAlarms(photos, miner, cropping, cache)] = weight / 5
if args.scenes:
    backgrounds = [photos for photos, *_ in real]
    backgrounds += [read_dataset(args.td500).split()[0]] if args.td500 else []
    generator = training.SceneGenerator((576, 576), backgrounds=backgrounds, photos=cache)
    sources[training.Scenes(generator, args.seed)] = 0.2

with distribution.scope():
    model = recipe.start_from(args.start, "edge", args.precision)
    model.compile(recipe.adamw(args.learning_rate))

model.fit(training.dataset(sources, model, **recipe.sampling(args, run)), **run.fit_options())
