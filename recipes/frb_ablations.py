"""Trains a narrow FRB network without each of its parts in turn, and prints their validation F.

Run the same command again to resume.
"""

from argparse import Namespace
from itertools import product
from pathlib import Path

import keras

from keras_textdet import models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import recipe
from keras_textdet.training.distillation import Distilling
from keras_textdet.training.run import Run

PARTS = ("nothing", "gabor", "attention", "irnn", "crf", "curriculum")

parser = recipe.options(__doc__, learning_rate=3e-3, crop_size=192, batch_size=12)
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training split")
parser.add_argument("--without", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
parser.add_argument("--width", type=int, default=24)
parser.add_argument("--teacher", default="edge@b24e3880629e", help="NAME@ID or a .keras file")
parser.set_defaults(steps=1500)
args = parser.parse_args()
if args.minutes:
    parser.error("the runs are compared at equal steps; give --steps")

photos, held_out = read_dataset(args.icdar).split()
cropping = training.Cropping(scale=(0.7, 1.4), degrees=10, turned_share=0.01, near_text_share=0.8)
sources = {training.Photos(photos, cropping, training.PhotoCache(gigabytes=4)): 1.0}
teacher = recipe.start_from(args.teacher, "edge", args.precision)
shared = {name: value for name, value in vars(args).items() if name not in ("without", "seeds")}

for seed, part in product(args.seeds, args.without):
    own = Namespace(**shared | {"seed": seed, "out": args.out / f"without-{part}-{seed}"})
    run = Run(own.out, [held_out], steps=args.steps, settings=vars(own), validations=1)
    if not run.finished:
        keras.utils.set_random_seed(seed)
        switches = {name: name != part for name in ("gabor", "attention", "irnn", "crf")}
        model = Distilling(models.frb(args.width, **switches).copy(args.precision), teacher)
        model.compile(recipe.muon(args.learning_rate))
        curriculum = None if part == "curriculum" else training.Curriculum(1 + 2 * args.steps // 3)
        sampling = recipe.sampling(own, run)
        batches = training.dataset(sources, model, curriculum=curriculum, **sampling)
        model.fit(batches, **run.fit_options())
    print(f"without {part}, seed {seed}: F {run.validation.best_f:.3f}", flush=True)
