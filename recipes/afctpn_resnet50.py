"""Trains the shipped `afctpn_resnet50`, in hours on a CPU. Run the same command again to resume."""

from pathlib import Path

from keras_textdet import Detector, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution, recipe

parser = recipe.options(__doc__, minutes=120, crop_size=192, batch_size=10, validations=2)
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training split")
parser.add_argument("--start", default="imagenet", help="imagenet, NAME@ID or a .keras file")
parser.add_argument("--freeze", default="stem|layer1|layer4.*conv", help="layers not to train")
args = parser.parse_args()

photos, held_out = read_dataset(args.icdar).split()
run = recipe.begin(args, [held_out])

# Small crops round words, and round what `edge` takes for words, waste little on plain walls.
cache = training.PhotoCache(gigabytes=4)
cropping = training.Cropping(scale=(0.7, 1.4), degrees=10, turned_share=0.01, near_text_share=0.8)
miner = Detector("edge", threshold=0.2, max_side=cache.max_side)
sources: dict[training.Source, float] = {
    training.Photos(photos, cropping, cache): 0.85,
    training.FalseAlarms(photos, miner, cropping, cache): 0.15,
}

with distribution.scope():
    model = recipe.start_from(args.start, "afctpn_resnet50", args.precision)
    recipe.freeze(model, args.freeze)
    model.compile(recipe.adamw(args.learning_rate))

model.fit(training.dataset(sources, model, **recipe.sampling(args, run)), **run.fit_options())
