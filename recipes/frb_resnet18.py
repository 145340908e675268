"""Trains `frb_resnet18` with the paper's curriculum, and a teacher. Run it again to resume."""

from dataclasses import replace
from pathlib import Path

from keras_textdet import Detector, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution, recipe
from keras_textdet.training.distillation import Distilling

parser = recipe.options(__doc__, minutes=125, learning_rate=4e-3, crop_size=224, batch_size=12)
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training split")
parser.add_argument("--total-text", type=Path, help="its training split")
parser.add_argument("--start", default="random", help="random, NAME@ID or a .keras file")
parser.add_argument("--teacher", default="edge@b24e3880629e", help="NAME@ID or a .keras file")
parser.add_argument("--mine-with", help="a model whose false alarms to train on")
parser.add_argument("--curriculum", type=int, default=2000, help="steps to full difficulty")
args = parser.parse_args()

photos, held_out = read_dataset(args.icdar).split()
run = recipe.begin(args, [held_out])

cache = training.PhotoCache(gigabytes=6)
cropping = training.Cropping(scale=(0.7, 1.6), degrees=10, turned_share=0.01, near_text_share=0.8)
sources: dict[training.Source, float] = {training.Photos(photos, cropping, cache): 0.7}
if args.total_text:
    more, _ = read_dataset(args.total_text).split()
    sources[training.Photos(more, replace(cropping, scale=(0.25, 0.8)), cache)] = 0.18
if args.mine_with:
    miner = Detector(args.mine_with, threshold=0.4, max_side=cache.max_side)
    sources[training.FalseAlarms(photos, miner, cropping, cache)] = 0.12
curriculum = training.Curriculum(args.curriculum) if args.curriculum else None

with distribution.scope():
    student = recipe.start_from(args.start, "frb_resnet18", args.precision)
    crf = student.get_layer("frb").get_config()["aggregation"]
    if crf == "linear":  # it gains its activations, and keeps its weights
        student, parent = recipe.start_from("random", "frb_resnet18", args.precision), student
        recipe.adopt(student, parent)
    student.contract = replace(student.contract, mosaic=True)  # an older parent may lack it
    model = Distilling(student, recipe.start_from(args.teacher, "edge", args.precision))
    model.compile(recipe.muon(args.learning_rate))

batches = training.dataset(sources, model, curriculum=curriculum, **recipe.sampling(args, run))
model.fit(batches, **run.fit_options())
