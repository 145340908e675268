"""AFCTPN as its paper trains it, for GPUs: 900 epochs of Adam. Run it again to resume.

For the ICDAR 2015 result, give that set's training split. For ICDAR 2013, give MLT 2017's with
--english-and-chinese, and score with recipes/afctpn_icdar2013.py.
"""

from dataclasses import replace
from pathlib import Path

import keras

from keras_textdet import models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution, recipe
from keras_textdet.training.callbacks import tenth_each_third

EPOCHS = 900

parser = recipe.options(__doc__, learning_rate=1e-3, crop_size=512, validations=30)
parser.add_argument("dataset", type=Path)
parser.add_argument("--backbone", choices=["vgg16", "resnet50"], default="vgg16")
parser.add_argument("--stride", type=int, choices=[16, 8, 4, 2], default=4)
parser.add_argument("--english-and-chinese", action="store_true", help="keep only those photos")
args = parser.parse_args()

dataset = read_dataset(args.dataset)
if args.english_and_chinese:
    kept = (p for p in dataset if {r.script for r in p.regions} & {"Latin", "Chinese"})
    dataset = replace(dataset, photos=tuple(kept))
photos, held_out = dataset.split()
if not (args.steps or args.minutes):
    args.steps = EPOCHS * len(photos) // args.batch_size
run = recipe.begin(args, [held_out], decay=tenth_each_third)

cropping = training.Cropping(
    scale=(1, 1), height=(0.8, 1.2), stretch=1, degrees=10, turned_share=0, near_text_share=0
)
sources: dict[training.Source, float] = {training.Photos(photos, cropping): 1}

with distribution.scope():
    backbone = getattr(models, args.backbone)("imagenet")
    model = models.afctpn(backbone, args.stride).copy(args.precision)
    model.balanced = False
    model.compile(keras.optimizers.Adam(args.learning_rate))

batches = training.dataset(sources, model, augment=training.relight, **recipe.sampling(args, run))
model.fit(batches, **run.fit_options())
