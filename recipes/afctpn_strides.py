"""One row of the AFCTPN paper's stride ablation, on `edge`'s trained backbone at equal steps."""

from pathlib import Path

from keras_textdet import models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution, recipe
from keras_textdet.zoo.provenance import open_pinned

PARENT = "edge@781119107443"

parser = recipe.options(__doc__, learning_rate=2e-3, crop_size=192, batch_size=12, validations=1)
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training split")
parser.add_argument("--stride", type=int, choices=[16, 8, 4, 2], required=True)
args = parser.parse_args()
args.steps = args.steps or 1000

photos, held_out = read_dataset(args.icdar).split()
run = recipe.begin(args, [held_out])

with distribution.scope():
    backbone = models.mobilenetv4(None)
    recipe.adopt(backbone, open_pinned(PARENT))  # each decoder starts from nothing
    model = models.afctpn(backbone, args.stride, widths=(96, 48, 32, 16)).copy(args.precision)
    model.compile(recipe.adamw(args.learning_rate))

model.fit(training.dataset(photos, model, **recipe.sampling(args, run)), **run.fit_options())
