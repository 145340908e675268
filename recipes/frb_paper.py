"""FRB as its paper trains it, for GPUs: full width, momentum, and the curriculum.

Give the training split of ICDAR 2015, MLT 2017, COCO-Text or MSRA-TD500. The paper trains a model
for each with the same settings. Run the same command again to resume.
"""

from dataclasses import replace
from pathlib import Path

import keras

from keras_textdet import models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution, recipe
from keras_textdet.training.callbacks import tenth_each_third

STEPS = 3 * 15_000  # the rate falls to a tenth every 15,000

parser = recipe.options(__doc__, learning_rate=0.01, crop_size=512, batch_size=8, validations=15)
parser.add_argument("dataset", type=Path)
parser.add_argument("--width", type=int, default=512)
args = parser.parse_args()
if not (args.steps or args.minutes):
    args.steps = STEPS

photos, held_out = read_dataset(args.dataset).split()
run = recipe.begin(args, [held_out], decay=tenth_each_third)

with distribution.scope():
    model = models.frb(args.width, irnn="learned").copy(args.precision)
    model.contract = replace(model.contract, unit=photos.unit)  # TD500 is labelled by line
    model.balanced = False
    model.compile(keras.optimizers.SGD(args.learning_rate, momentum=0.9))

curriculum = training.Curriculum(steps=max(1, 2 * (args.steps or STEPS) // 3))
batches = training.dataset(photos, model, curriculum=curriculum, **recipe.sampling(args, run))
model.fit(batches, **run.fit_options())
