import os
import pty
import signal
import subprocess
from importlib.metadata import version

import numpy as np
import pytest
from pictures import TEXTDET, assert_same_boxes, quads_of, records, run_batch, textdet, written
from PIL import Image

from keras_textdet import errors
from keras_textdet.batch import Options


@pytest.fixture
def photos(tmp_path, sign):
    for name in ("a/shop.png", "b/shop.png", "b/shop.tif"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        sign[0].save(tmp_path / name)
    return tmp_path


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def test_one_photo_prints_one_line_and_nothing_else(photos, sign):
    result = textdet("detect", "a/shop.png", "--draw", "out", cwd=photos)
    (record,) = records(result)
    assert (result.returncode, result.stderr) == (0, "")
    assert list(record) == ["source", "width", "height", "boxes"]
    assert (record["source"], record["width"], record["height"]) == ("a/shop.png", 480, 320)
    assert_same_boxes(quads_of(record), sign[1])
    changed = (np.asarray(Image.open(photos / "out/shop.png")) != np.asarray(sign[0])).any(2)
    assert 0.005 < changed.mean() < 0.1


def test_bad_files_get_a_line_each_and_the_rest_go_on(photos):
    (photos / "a/empty.jpg").touch()
    (photos / "a/short.tif").write_bytes((photos / "b/shop.tif").read_bytes()[:3000])
    (photos / "a/clip.mp4").write_text("not a video")
    (photos / "a/._shop.png").write_text("left by macOS")
    (photos / "nothing").mkdir()
    result = textdet("detect", "missing.jpg", "a", "nothing", "b/shop.png", cwd=photos)
    assert result.returncode == 1
    assert [record["source"] for record in records(result)] == ["a/shop.png", "b/shop.png"]
    named = [line.split(": ")[1] for line in result.stderr.splitlines()]
    assert named == ["missing.jpg", "a/clip.mp4", "a/empty.jpg", "a/short.tif", "nothing"]


def test_equal_names_keep_their_own_outputs_and_a_rerun_does_not_read_them(photos):
    for _ in range(2):
        assert len(records(textdet("detect", ".", "--draw", "out", "--overwrite", cwd=photos))) == 3
        assert files_in(photos / "out") == ["a/shop.png", "b/shop.png", "b/shop.tif.png"]


@pytest.mark.parametrize("folder", ["a", "link"])
def test_no_output_overwrites_an_input(photos, folder):
    (photos / "link").symlink_to("a")
    before = (photos / "a/shop.png").read_bytes()
    result = textdet("detect", "a", "--redact", folder, "--overwrite", cwd=photos)
    assert (result.returncode, "is an input" in result.stderr) == (1, True)
    assert (photos / "a/shop.png").read_bytes() == before


def test_a_drawing_and_a_redaction_never_share_a_file(photos):
    result = textdet("detect", "a", "--redact", "out", "--draw", "out", cwd=photos)
    assert (result.returncode, "its own folder" in result.stderr) == (1, True)
    assert not (photos / "out/shop.png").exists()


def test_pages_lines_and_crops(tmp_path, sign):
    sign[0].save(tmp_path / "fax.tif", save_all=True, append_images=[sign[0]])
    result = textdet("detect", "fax.tif", "--lines", "--crops", "crops", cwd=tmp_path)
    assert [(r["page"], len(r["boxes"])) for r in records(result)] == [(1, 3), (2, 3)]
    expected = [f"fax.tif-page000{page}-000{line}.png" for page in (1, 2) for line in (1, 2, 3)]
    assert files_in(tmp_path / "crops") == expected


def test_lines_are_read_and_list_their_words(photos, sign):
    pytest.importorskip("rapidocr")
    options = "--lines --read --rtl --order columns --redact out --style blur".split()
    result = textdet("detect", "a", *options, cwd=photos)
    assert (result.returncode, result.stderr) == (0, "")
    lines = records(result)[0]["boxes"]
    assert [line["text"] for line in lines] == ["FRESH BREAD", "Open daily", "Bakery"]
    words = [word["quad"] for line in lines for word in line["words"]]
    assert_same_boxes(words, sign[1][[1, 0, 3, 2, 4]])
    (left, top), _, (right, bottom), _ = sign[1][0].astype(int)
    covered = np.asarray(Image.open(photos / "out/shop.png"))[top:bottom, left:right, 0]
    assert (covered.min() > 100, covered.std() < 15) == (True, True)


def test_columns_are_read_to_their_ends(tmp_path, detector):
    words = [("Morning bread", x, y, 24) for x in (30, 400) for y in range(30, 230, 36)]
    written((640, 280), words)[0].save(tmp_path / "page.png")
    (record,), _ = run_batch(detector, tmp_path, options=Options(order="columns"))
    assert (quads_of(record)[:, 0, 0] > 320).tolist() == [False] * 12 + [True] * 12


def test_a_missing_extra_is_reported_before_any_work(photos, detector, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    with pytest.raises(errors.MissingExtraError, match="'read' extra"):
        run_batch(detector, photos, options=Options(read=True), folders={"draw": photos / "out"})
    assert not (photos / "out").exists()


def test_a_password_is_not_shown_where_a_path_is_expected(photos):
    result = textdet("detect", photos, "--model=http://me:hunter2@localhost/edge")
    assert (result.returncode, "localhost/edge" in result.stderr) == (1, True)
    assert "hunter2" not in result.stderr


def test_redaction_drops_the_metadata(tmp_path, sign, detector):
    exif = Image.Exif()
    exif[270] = "secret"
    sign[0].save(tmp_path / "a.jpg", exif=exif, comment="secret", xmp=b"secret")
    textdet("detect", "a.jpg", "--redact", "out", cwd=tmp_path)
    assert b"secret" not in (tmp_path / "out/a.jpg").read_bytes()
    redacted = np.asarray(Image.open(tmp_path / "out/a.jpg"))
    assert all(
        redacted[top:bottom, left:right].max() < 30
        for (left, top), _, (right, bottom), _ in sign[1].astype(int)
    )


@pytest.mark.parametrize("ending", ["closed pipe", "interrupt"])
def test_an_early_end_is_quiet(photos, ending):
    command = [*TEXTDET, "detect", *["a/shop.png"] * 3000]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command,
        cwd=photos,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as process:
        assert process.stdout.readline().startswith(b'{"source"')
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode != 0


def test_a_terminal_gets_a_progress_bar_apart_from_the_results(photos):
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    output = subprocess.check_output([*TEXTDET, "detect", photos], stderr=terminal, env=environment)
    assert b"Detecting" in os.read(screen, 9999)
    assert [line[:9] for line in output.splitlines()] == [b'{"source"'] * 3


def test_an_unknown_model_is_one_line(photos):
    result = textdet("detect", photos, "--model", "best")
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)


def test_models():
    assert textdet("models").stdout.startswith("edge (the default)")


def test_version():
    assert textdet("--version").stdout == f"keras-textdet {version('keras-textdet')}\n"
