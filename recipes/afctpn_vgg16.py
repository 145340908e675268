"""Trains the shipped `afctpn_vgg16`, in hours on a CPU. Run the same command again to resume."""

from dataclasses import replace
from pathlib import Path

from keras_textdet import Detector, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution, recipe

parser = recipe.options(
    __doc__, minutes=125, learning_rate=4e-4, crop_size=192, batch_size=14, validations=1
)
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training split")
parser.add_argument("--total-text", type=Path, required=True, help="Total-Text's training split")
parser.add_argument("--close-ups", type=Path, required=True, help="ICDAR 2003's training split")
parser.add_argument("--start", default="imagenet", help="imagenet, NAME@ID or a .keras file")
parser.add_argument("--freeze", default="features_[0257]$", help="layers not to train")
args = parser.parse_args()

icdar, icdar_held_out = read_dataset(args.icdar).split()
close_ups, close_ups_held_out = read_dataset(args.close_ups).split()
total_text, _ = read_dataset(args.total_text).split()
run = recipe.begin(args, [icdar_held_out, close_ups_held_out])

# Small crops round words, and round what `edge` takes for words, waste little on plain walls.
cache = training.PhotoCache(gigabytes=8)
cropping = training.Cropping(scale=(0.7, 1.5), degrees=10, turned_share=0.01, near_text_share=0.85)
miner = Detector("edge", threshold=0.2, max_side=cache.max_side)
sources: dict[training.Source, float] = {}
for photos, weight, scale in (
    (icdar, 0.56, (0.7, 1.5)),
    (total_text, 0.2, (0.35, 1.1)),
    (close_ups, 0.1, (0.3, 1.0)),
):
    scaled = replace(cropping, scale=scale)
    sources[training.Photos(photos, scaled, cache)] = weight
    sources[training.FalseAlarms(photos, miner, scaled, cache)] = weight / 6

with distribution.scope():
    model = recipe.start_from(args.start, "afctpn_vgg16", args.precision)
    model.contract = replace(model.contract, mosaic=True)  # an older parent may lack it
    recipe.freeze(model, args.freeze)
    model.compile(recipe.muon(args.learning_rate, head_factor=3))

model.fit(training.dataset(sources, model, **recipe.sampling(args, run)), **run.fit_options())
