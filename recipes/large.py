"""Trains `large` on one GPU, on photos, receipts, web pictures and synthetic scenes.

Run the same command again to resume.
"""

import mixture

from keras_textdet import training
from keras_textdet.training import distribution, recipe

KERNEL_SIZE = 0.06  # ImageNet's are four times this

parser = recipe.options(
    __doc__, minutes=10, learning_rate=8e-4, crop_size=512, batch_size=32, mosaic_share=0.35
)
mixture.add_options(parser)
parser.add_argument("--start", default="imagenet", help="imagenet, NAME@ID or a .keras file")
args = parser.parse_args()

splits = mixture.read_splits(args)
run = recipe.begin(args, mixture.validation(splits))
sources = mixture.sources(args, splits)

with distribution.scope():
    model = recipe.start_from(args.start, "large", args.precision)
    recipe.limit_kernels(model, KERNEL_SIZE)
    recipe.freeze(model, "stem")
    model.compile(recipe.muon(args.learning_rate, head_factor=2))

model.fit(training.dataset(sources, model, **recipe.sampling(args, run)), **run.fit_options())
