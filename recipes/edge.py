"""Trains `edge` with the ribbon head, on photos, receipts, web pictures and synthetic scenes.

One cosine schedule is spread over `--stages` runs: give each the last one's model as its `--start`.
Run the same command again to resume.
"""

from dataclasses import replace
from pathlib import Path

from keras_textdet import Detector, models, synthetic, training
from keras_textdet.contract import Unit
from keras_textdet.datasets import read_dataset
from keras_textdet.heads.ribbon.targets import LINE
from keras_textdet.sampling.sources import SCENE_CROPPING
from keras_textdet.training import distribution, recipe
from keras_textdet.training.callbacks.schedule import stage_of_cosine
from keras_textdet.zoo.cards import EDGE_WIDTHS

# For each training split: the unit of its labels, its weight, and the scales to crop it at.
SETS: dict[str, tuple[Unit, float, tuple[float, float]]] = {
    "icdar": ("word", 0.20, (0.7, 2.0)),
    "total_text": ("word", 0.15, (0.3, 1.3)),
    "close_ups": ("word", 0.02, (0.2, 0.9)),
    "born_digital": ("word", 0.03, (0.8, 2.2)),
    "td500": ("line", 0.04, (0.25, 1.1)),
    "mtwi": ("line", 0.11, (0.5, 1.6)),
    "sroie": ("line", 0.06, (0.5, 1.5)),
}
SCENES_WEIGHT = 0.4

parser = recipe.options(
    __doc__, minutes=88, learning_rate=1.3e-3, crop_size=288, batch_size=12, validations=1
)
for name in SETS:
    parser.add_argument(f"--{name.replace('_', '-')}", type=Path, help="its training split")
parser.add_argument("--backgrounds", type=Path, help="unlabelled photos to put behind scenes")
parser.add_argument("--start", default="edge@1d9697f640ed", help="NAME@ID or a .keras file")
parser.add_argument("--stage", type=int, default=1)
parser.add_argument("--stages", type=int, default=1)
args = parser.parse_args()

splits = {
    name: read_dataset(folder, unit).split()
    for name, (unit, *_) in SETS.items()
    if (folder := getattr(args, name))
}
validation = [held_out for _, held_out in splits.values()]
run = recipe.begin(args, validation, decay=stage_of_cosine(args.stage, args.stages))

# A receipt may fill a small part of its scan, which the usual size would make unreadable.
cache, scans = training.PhotoCache(gigabytes=7), training.PhotoCache(2200, gigabytes=2)
# The direction of reading is learned from rotated crops.
rotating = training.Cropping(stretch=1.5, turned_share=0.22)
miner = Detector("edge", threshold=0.5, max_side=cache.max_side)
sources: dict[training.Source, float] = {}
for name, (photos, _) in splits.items():
    _, weight, scale = SETS[name]
    cropping = replace(rotating, scale=scale)
    sources[training.Photos(photos, cropping, scans if name == "sroie" else cache)] = weight
    if name in ("icdar", "total_text"):
        sources[training.FalseAlarms(photos, miner, cropping, cache)] = weight / 5

backgrounds = [splits[name][0] for name in ("icdar", "total_text") if name in splits]
if args.backgrounds:
    backgrounds += 2 * [synthetic.unlabelled_photos(args.backgrounds, miner)]
generator = training.SceneGenerator(
    (640, 640), backgrounds=backgrounds, photos=cache, bent_share=0.2
)
cropping = replace(SCENE_CROPPING, scale=(0.65, 1.4), stretch=1.5, turned_share=0.1)
sources[training.Scenes(generator, args.seed + args.stage, cropping)] = SCENES_WEIGHT

with distribution.scope():
    model = parent = recipe.start_from(args.start, "edge", args.precision)
    if parent.contract.head != "ribbon":
        model = models.edge(models.mobilenetv4(None, **EDGE_WIDTHS), head="ribbon")
        recipe.adopt(model, parent)
        for name in parent.output:  # a line starts out as a word
            model.get_layer(LINE + name).set_weights(parent.get_layer(name).get_weights())
        model = model.copy(args.precision)
    recipe.freeze(model, "stem")
    model.compile(recipe.muon(args.learning_rate, head_factor=2))

sampling = recipe.sampling(args, run) | {"seed": args.seed + args.stage}
model.fit(training.dataset(sources, model, **sampling), **run.fit_options())
