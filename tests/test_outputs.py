"""Nothing is replaced unasked, left broken, or written by two runs at once."""

import os
from pathlib import Path, PureWindowsPath

import pytest
from pictures import contents, run_batch, textdet
from PIL import Image

from keras_textdet.batch import Batch, Results
from keras_textdet.batch.inputs import Mirror
from keras_textdet.errors import OutputError
from keras_textdet.media.saving import locked, write_whole

OUT = Path("out")


@pytest.fixture(autouse=True)
def photos(tmp_path, sign, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("photos")
    for name in "ab":
        sign[0].save(f"photos/{name}.png")


@pytest.mark.parametrize(
    ("purpose", "name"),
    [
        ("draw", "a.png"),
        ("redact", "a.png"),
        ("redact", "a.png-page0002.png"),
        ("crops", "a.png-0003.png"),
        ("crops", "a.png-0099.png"),
    ],
)
def test_a_file_is_kept_while_other_inputs_get_theirs(detector, purpose, name):
    write_whole(OUT / name, b"mine")
    (record,), (fault,) = run_batch(detector, "photos", folders={purpose: OUT})
    assert (record["source"], name in fault, "--overwrite" in fault) == ("photos/b.png", True, True)
    assert {key: value for key, value in contents(OUT).items() if key[0] != "b"} == {name: b"mine"}
    assert run_batch(detector, "photos", folders={purpose: OUT}, overwrite=True)[1] == []
    assert b"mine" not in contents(OUT).values()


def test_surplus_crops_go_and_nothing_else_does(detector, sign):
    run_batch(detector, "photos", folders={"crops": OUT})
    write_whole(OUT / "a.png-notes.png", b"mine")
    before = contents(OUT)
    sign[0].crop((0, 0, 480, 110)).save("photos/a.png")
    Path("photos/b.png").write_bytes(b"damaged")
    run_batch(detector, "photos", folders={"crops": OUT}, overwrite=True)
    assert before.keys() - contents(OUT).keys() == {f"a.png-000{n}.png" for n in (3, 4, 5)}


def test_a_photo_given_twice_is_written_once(detector):
    done, faults = run_batch(detector, "photos", "photos/a.png", folders={"draw": OUT}, threads=2)
    assert (len(done), faults, list(contents(OUT))) == (2, [], ["a.png", "b.png"])


@pytest.mark.parametrize(
    "options", ["--format labelme --out out --draw out --crops out/crops", "--out out/all.jsonl"]
)
def test_a_full_disk_is_reported_and_breaks_nothing(options):
    for name in ("a.json", "a.png", "all.jsonl"):
        write_whole(OUT / name, b"earlier")
    before = contents(OUT)
    result = textdet("detect", "photos", "--overwrite", *options.split(), room=900)
    assert (result.returncode, contents(OUT)) == (1, before)
    for line in result.stderr.splitlines():
        assert line.startswith("textdet: out/")
        assert line.endswith("cannot be written: File too large")


def test_an_interrupted_run_leaves_the_earlier_results(detector):
    write_whole(OUT / "all.jsonl", b"earlier")
    results = Results(OUT / "all.jsonl")

    def interrupted():
        with Batch(["photos"], lambda _: detector, results=results, overwrite=True) as batch:
            next(iter(batch))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert contents(OUT) == {"all.jsonl": b"earlier"}


@pytest.mark.parametrize(
    "options",
    [
        lambda: {"folders": {"crops": OUT}},
        lambda: {"results": Results(OUT, "icdar")},
        lambda: {"results": Results(OUT / "all.jsonl")},
    ],
)
def test_a_second_run_into_one_place_is_refused(detector, options):
    with Batch(["photos/a.png"], lambda _: detector, **options()) as first:
        with pytest.raises(OutputError, match="another run"):
            run_batch(detector, "photos/b.png", **options())
        assert len(list(first)) == 1
    assert contents(OUT)
    assert not list(OUT.glob(".*"))
    assert run_batch(detector, "photos/b.png", overwrite=True, **options())[1] == []


def test_a_killed_runs_lock_holds_nobody_up():
    write_whole(OUT / ".textdet.lock", b"")
    with locked(OUT):
        pass
    assert contents(OUT) == {}


def test_a_link_its_files_permissions_and_the_longest_name_survive():
    target, link = Path("x" * 255), Path("link")
    target.touch(0o600)
    link.symlink_to(target)
    write_whole(link, b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


def test_results_can_go_to_a_pipe(detector):
    reader, writer = os.pipe()
    run_batch(detector, "photos", results=Results(Path(f"/dev/fd/{writer}")))
    os.close(writer)
    with open(reader) as pipe:
        assert len(pipe.readlines()) == 2


def test_each_frame_of_an_animation_is_redacted(detector, sign):
    Image.new("RGB", sign[0].size).save("moving.gif", save_all=True, append_images=[sign[0]])
    done, _ = run_batch(detector, "moving.gif", folders={"redact": OUT})
    assert [(record["page"], len(record["boxes"])) for record in done] == [(1, 0), (2, 5)]
    assert list(contents(OUT)) == ["moving.gif-page0001.png", "moving.gif-page0002.png"]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["C:/me/a/x.jpg", "c:/ME/b/x.jpg"], ["a/x.jpg", "b/x.jpg"]),
        (
            ["C:/me/x.jpg", "D:/x.jpg", "//nas/pics/a/x.jpg"],
            ["C/x.jpg", "D/x.jpg", "nas-pics/x.jpg"],
        ),
    ],
)
def test_inputs_on_several_windows_drives(paths, names):
    paths = list(map(PureWindowsPath, paths))
    mirror = Mirror(path.parent for path in paths)
    assert [mirror.name(path).as_posix() for path in paths] == names
    assert mirror.name(PureWindowsPath("E:/missing.jpg")).name == "missing.jpg"
