"""Trains the line model, `afctpn_mobilenetv4`. Run the same command again to resume."""

from pathlib import Path

from keras_textdet import training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import Cropping, Photos, distribution, joined_into_lines, recipe

parser = recipe.options(__doc__, minutes=30, learning_rate=1.2e-3, crop_size=320, batch_size=10)
parser.add_argument("--td500", type=Path, required=True, help="MSRA-TD500's training split")
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training split")
parser.add_argument("--total-text", type=Path, required=True, help="Total-Text's training photos")
parser.add_argument(
    "--start", default="edge@781119107443", help="NAME@ID, imagenet or a .keras file"
)
args = parser.parse_args()

td500, held_out = read_dataset(args.td500, "line").split()
icdar, total_text = (read_dataset(folder).split()[0] for folder in (args.icdar, args.total_text))
run = recipe.begin(args, [held_out])

cache = training.PhotoCache(gigabytes=9)
scenes = training.SceneGenerator((576, 576), backgrounds=[td500, total_text], photos=cache)
often_rotated = Cropping(scale=(0.7, 1.4), degrees=20, turned_share=0.5, near_text_share=0.6)
sources: dict[training.Source, float] = {
    Photos(td500, Cropping(scale=(0.4, 1.3), degrees=30, turned_share=0.3), cache): 0.42,
    Photos(
        joined_into_lines(total_text), Cropping(scale=(0.3, 1.2), turned_share=0.1), cache
    ): 0.15,
    Photos(joined_into_lines(icdar), cache=cache): 0.08,
    training.Scenes(scenes, args.seed, often_rotated): 0.35,
}

with distribution.scope():
    model = parent = recipe.start_from(args.start, "afctpn_mobilenetv4", args.precision)
    if parent.contract.head != "proposals":
        model = recipe.start_from("random", "afctpn_mobilenetv4", args.precision)
        recipe.adopt(model, parent)  # the backbone, the decoder and the score
    model.compile(recipe.adamw(args.learning_rate))

model.fit(training.dataset(sources, model, **recipe.sampling(args, run)), **run.fit_options())
