"""Trains `frb_resnet18`, learning from `edge` as well as the labels. Run it again to resume."""

from pathlib import Path

from keras_textdet import Detector, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution, recipe
from keras_textdet.training.distillation import Distilling
from keras_textdet.zoo.provenance import open_pinned

TEACHER = "edge@781119107443"

parser = recipe.options(__doc__, minutes=150, learning_rate=4e-3, crop_size=192, batch_size=12)
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training split")
parser.add_argument("--start", default="random", help="random, NAME@ID or a .keras file")
parser.add_argument("--mine-with", help="a model whose false alarms to train on")
parser.add_argument("--curriculum", type=int, default=0, help="steps to full difficulty; 0: none")
args = parser.parse_args()

photos, held_out = read_dataset(args.icdar).split()
run = recipe.begin(args, [held_out])

cache = training.PhotoCache(gigabytes=4)
cropping = training.Cropping(scale=(0.7, 1.4), degrees=10, turned_share=0.01, near_text_share=0.8)
sources: dict[training.Source, float] = {training.Photos(photos, cropping, cache): 0.8}
if args.mine_with:
    miner = Detector(args.mine_with, threshold=0.4, max_side=cache.max_side)
    sources[training.FalseAlarms(photos, miner, cropping, cache)] = 0.2
curriculum = training.Curriculum(args.curriculum) if args.curriculum else None

with distribution.scope():
    student = recipe.start_from(args.start, "frb_resnet18", args.precision)
    model = Distilling(student, teacher=open_pinned(TEACHER).copy(args.precision))
    model.compile(recipe.adamw(args.learning_rate))

batches = training.dataset(sources, model, curriculum=curriculum, **recipe.sampling(args, run))
model.fit(batches, **run.fit_options())
