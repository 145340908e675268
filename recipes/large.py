"""Trains `large` on photos, receipts, web pictures and synthetic scenes, starting from `edge`.

Run the same command again to resume.
"""

import mixture

from keras_textdet import training
from keras_textdet.models.architectures import SECOND
from keras_textdet.training import distribution, recipe
from keras_textdet.training.pairing import AlsoAlone
from keras_textdet.zoo.provenance import pinned

KERNEL_SIZE = 0.06  # ImageNet's are four times this

parser = recipe.options(
    __doc__, minutes=110, learning_rate=1.5e-3, crop_size=256, batch_size=12, validations=1
)
mixture.add_options(parser)
parser.add_argument("--start", default="imagenet", help="imagenet, NAME@ID or a .keras file")
parser.add_argument("--edge", help="NAME@ID or a .keras file, as the first network and the head")
parser.add_argument("--thaw", action="store_true", help="train every layer, as a GPU can")
args = parser.parse_args()
is_new = args.start in ("imagenet", "random")
if is_new and not args.edge:
    args.edge = pinned("edge")

splits = mixture.read_splits(args)
run = recipe.begin(args, mixture.validation(splits))
sources = mixture.sources(args, splits)

with distribution.scope():
    pair = recipe.start_from(args.start, "large", args.precision)
    if is_new:
        recipe.limit_kernels(pair, KERNEL_SIZE)
    if args.edge:
        recipe.adopt(pair, recipe.start_from(args.edge, "edge"))
    if args.thaw:
        model = pair
    else:
        recipe.freeze(pair, f"stem|blocks|decoder|{SECOND}(stem|layer1)")
        model = AlsoAlone(pair)
    model.compile(recipe.muon(args.learning_rate, head_factor=2))

model.fit(training.dataset(sources, model, **recipe.sampling(args, run)), **run.fit_options())
