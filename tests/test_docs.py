import re
import shutil
from pathlib import Path

import cv2
import keras
import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}


@pytest.mark.parametrize("code", EXAMPLES.values(), ids=EXAMPLES)
@pytest.mark.usefixtures("eagerly")
def test_an_example_runs(code, tmp_path, monkeypatch, sign, labelled_folder):
    monkeypatch.chdir(tmp_path)
    shutil.move(labelled_folder, "my_photos")
    sign[0].save("shop.jpg")
    sign[0].save("fax.tif", save_all=True, append_images=[sign[0]])
    video = cv2.VideoWriter("clip.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 10, sign[0].size)
    video.write(np.asarray(sign[0]))
    video.release()
    fit = keras.Model.fit
    monkeypatch.setattr(
        keras.Model,
        "fit",
        lambda model, data, **_: fit(model, data, steps_per_epoch=1, shuffle=False),
    )
    names = {}
    exec(code, names)
    if "found" in names:
        assert len(names["found"]) == 5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in path.read_text("utf-8").lower()
