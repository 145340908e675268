"""Fine-tunes `frb_resnet18` on MSRA-TD500's lines, the FRB paper's second benchmark.

Run the same command again to resume.
"""

from dataclasses import replace
from pathlib import Path

from keras_textdet import training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution, recipe

FRAME = (768, 576)  # a cell must see both ends of its line

parser = recipe.options(__doc__, minutes=60, learning_rate=6e-4, crop_size=384, batch_size=8)
parser.add_argument("--td500", type=Path, required=True, help="MSRA-TD500's training split")
parser.add_argument("--mtwi", type=Path, help="more lines, mostly Chinese")
parser.add_argument("--start", default="frb_resnet18@e6b0afbbf3bd", help="NAME@ID or a .keras file")
args = parser.parse_args()

photos, held_out = read_dataset(args.td500, "line").split()
run = recipe.begin(args, [held_out])

cache = training.PhotoCache(gigabytes=4)
cropping = training.Cropping((0.3, 0.9), degrees=25, turned_share=0.1, filled_share=0.5)
sources: dict[training.Source, float] = {training.Photos(photos, cropping, cache): 0.7}
if args.mtwi:
    more, _ = read_dataset(args.mtwi, "line").split()
    sources[training.Photos(more, replace(cropping, scale=(0.5, 1.2)), cache)] = 0.3

with distribution.scope():
    model = recipe.start_from(args.start, "frb_resnet18", args.precision)
    model.contract = replace(model.contract, unit="line", frame=FRAME, mosaic=False)
    model.compile(recipe.muon(args.learning_rate, head_factor=2))

model.fit(training.dataset(sources, model, **recipe.sampling(args, run)), **run.fit_options())
