"""Trains `edge` on photos, receipts, web pictures and synthetic scenes.

Run the same command again to resume.
"""

import mixture

from keras_textdet import training
from keras_textdet.training import distribution, recipe
from keras_textdet.training.distillation import Distilling

parser = recipe.options(
    __doc__, minutes=55, learning_rate=4e-4, crop_size=288, batch_size=12, seed=11, validations=1
)
mixture.add_options(parser)
parser.add_argument("--start", default="edge@9895b0db1a55", help="NAME@ID or a .keras file")
parser.add_argument("--teacher", help="a model to learn from too: NAME@ID or a .keras file")
args = parser.parse_args()

splits = mixture.read_splits(args)
run = recipe.begin(args, mixture.validation(splits))
sources = mixture.sources(args, splits)

with distribution.scope():
    model = recipe.start_from(args.start, "edge", args.precision)
    if args.teacher:
        teacher = recipe.start_from(args.teacher, "large", args.precision)
        model = Distilling(model, teacher, imitation_weight=1.0)
    model.compile(recipe.muon(args.learning_rate))

model.fit(training.dataset(sources, model, **recipe.sampling(args, run)), **run.fit_options())
