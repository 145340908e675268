import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from fractions import Fraction
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from threading import Thread

import av
import numpy as np
import pytest
from pictures import TEXTDET, assert_same_boxes, contents, quads_of, records, run_batch, textdet

from keras_textdet.batch import Options
from keras_textdet.errors import PictureError
from keras_textdet.media.addresses import public_name
from keras_textdet.media.video import read_frames

FFMPEG = ["ffmpeg", "-nostdin", "-loglevel", "error"]
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="install ffmpeg")
needs_server = pytest.mark.skipif(not shutil.which("mediamtx"), reason="install mediamtx")


def ffmpeg(options, cwd):
    subprocess.run([*FFMPEG, *options.split()], cwd=cwd, check=True)


@pytest.fixture
def clip(tmp_path, sign):
    """Twelve frames of the sign, at ten a second."""
    sign[0].save(tmp_path / "sign.png")
    ffmpeg("-loop 1 -r 10 -i sign.png -frames:v 12 -pix_fmt yuv420p -bf 0 -g 4 clip.mp4", tmp_path)
    return tmp_path / "clip.mp4"


@needs_ffmpeg
def test_a_file_gives_every_frame(detector, clip, sign):
    frames = list(detector.stream(clip))
    assert [frame.index for frame, _ in frames] == list(range(12))
    np.testing.assert_allclose([frame.time for frame, _ in frames], np.arange(12) / 10, atol=1e-3)
    frame, found = frames[-1]
    assert np.abs(np.asarray(frame).astype(int) - sign[0]).mean() < 4
    assert_same_boxes(found.quads, sign[1])


@needs_ffmpeg
def test_workers_give_the_same_frames_in_order(detector, clip):
    alone, together = ([(f.index, d) for f, d in detector.stream(clip, workers=n)] for n in (1, 3))
    assert together == alone


@needs_ffmpeg
def test_a_video_that_does_not_fit_on_the_disk_is_reported(clip):
    result = textdet("detect", "clip.mp4", "--draw", "out", cwd=clip.parent, room=4000)
    assert (result.returncode, result.stderr[:40]) == (
        1,
        "textdet: out/clip.mp4: cannot be written",
    )
    assert not (clip.parent / "out").exists()


@needs_ffmpeg
def test_a_phones_rotation_flag(detector, clip, sign):
    ffmpeg("-i clip.mp4 -vf transpose=clock stored.mp4", clip.parent)
    modern = b"-display_rotation" in subprocess.check_output([*FFMPEG, "-h", "full"])
    if modern:
        ffmpeg("-display_rotation 90 -i stored.mp4 -c copy phone.mp4", clip.parent)
    else:
        ffmpeg("-i stored.mp4 -c copy -metadata:s:v rotate=90 phone.mp4", clip.parent)
    _, found = next(detector.stream(clip.parent / "phone.mp4"))
    assert_same_boxes(found.quads, sign[1])


@needs_ffmpeg
def test_the_command_draws_and_redacts_a_video(clip, sign):
    result = textdet("detect", "clip.mp4", "--draw", "out", "--redact", "safe", cwd=clip.parent)
    assert [(r["frame"], r["time"]) for r in records(result)] == [(i, i / 10) for i in range(12)]
    assert_same_boxes(quads_of(records(result)[5]), sign[1])
    assert len(list(read_frames(clip.parent / "out/clip.mp4"))) == 12
    x, y = sign[1][0].mean(0).astype(int)
    redacted = [
        frame.pixels[y, x - 30 : x + 30] for frame in read_frames(clip.parent / "safe/clip.mp4")
    ]
    assert (len(redacted), np.max(redacted) < 25) == (12, True)


def copied(detector, path, purpose, **options):
    folder = path.parent / purpose
    _, faults = run_batch(detector, path, folders={purpose: folder}, options=Options(**options))
    assert faults == []
    (copy,) = folder.iterdir()
    return copy


@needs_ffmpeg
def test_a_copy_is_h264_with_each_frames_time_and_the_pixel_aspect(detector, clip):
    uneven = "setpts=(N+7*gte(N\\,6))/10/TB,setsar=4/3,scale=479:319,setsar=4/3"
    ffmpeg(f"-i clip.mp4 -vf {uneven} -vsync vfr -c:v ffv1 uneven.mkv", clip.parent)
    for purpose in ("draw", "redact"):
        with av.open(str(copied(detector, clip.parent / "uneven.mkv", purpose))) as file:
            video = file.streams.video[0]
            assert (video.codec_context.name, video.codec_context.pix_fmt) == ("h264", "yuv420p")
            assert video.sample_aspect_ratio == Fraction(4, 3)
            times = [frame.time for frame in file.decode(video)]
        np.testing.assert_allclose(times, np.r_[0:6, 13:19] / 10, atol=1e-3)


@needs_ffmpeg
def test_a_drawing_keeps_the_sound_and_a_redaction_keeps_only_what_is_asked(detector, clip):
    (clip.parent / "a.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nsecret\n")
    (clip.parent / "a.txt").write_text(
        ";FFMETADATA1\ntitle=secret\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=9\ntitle=secret\n"
    )
    sources = "-i clip.mp4 -f lavfi -i sine=440:d=1.2,adelay=500 -i a.srt -i a.txt"
    ffmpeg(f"{sources} -map_metadata 3 -c:v copy -c:a flac rich.mkv", clip.parent)
    rich = clip.parent / "rich.mkv"

    def sound_starts(path):
        with av.open(str(path)) as file:
            assert [stream.type for stream in file.streams] == ["video", "audio"]
            return next(
                part.time for part in file.decode(audio=0) if part.to_ndarray().max() > 0.05
            )

    assert sound_starts(copied(detector, rich, "draw")) == pytest.approx(0.5, abs=0.05)
    with av.open(str(silent := copied(detector, rich, "redact"))) as file:
        assert [stream.type for stream in file.streams] == ["video"]
    silent.unlink()
    heard = copied(detector, rich, "redact", keep_audio=True)
    assert sound_starts(heard) == pytest.approx(0.5, abs=0.05)
    assert (b"secret" in rich.read_bytes(), b"secret" in heard.read_bytes()) == (True, False)


@needs_ffmpeg
@pytest.mark.parametrize("kind", ["mp4 -movflags faststart", "matroska", "avi"])
@pytest.mark.parametrize("share", [0.5, 0.88])
def test_a_video_cut_short_is_reported(tmp_path, kind, share):
    ffmpeg(f"-f lavfi -i testsrc=d=40:s=64x64 -c:v libx264 -f {kind} long", tmp_path)
    content = (tmp_path / "long").read_bytes()
    end = content.rindex(b"idx1") if kind == "avi" else len(content)  # its index is no picture
    (tmp_path / "long").write_bytes(content[: int(share * end)])
    with pytest.raises(PictureError, match="ends at"):
        list(read_frames(tmp_path / "long"))


@needs_ffmpeg
@pytest.mark.parametrize(
    ("options", "frames"),
    [
        ("-ss 0.6 -i clip.mp4 -c copy trimmed.mp4", 6),
        ("-i clip.mp4 -f lavfi -i sine=d=5 -c:v copy -c:a flac longer-sound.mkv", 12),
        ("-i clip.mp4 -c copy broadcast.ts", 12),
        ("-i clip.mp4 -c copy camcorder.m2ts", 12),
    ],
)
def test_whole_videos_are_not_reported(detector, clip, options, frames):
    ffmpeg(options, clip.parent)
    found, faults = run_batch(detector, clip.parent / options.split()[-1])
    assert (len(found), faults, found[0]["time"]) == (frames, [], 0)


@needs_ffmpeg
def test_typescript_in_a_folder_is_not_taken_for_video(detector, clip):
    (clip.parent / "index.ts").write_text("export const answer = 42;\n")
    found, faults = run_batch(detector, clip.parent)
    assert (len(found), faults) == (13, [])


@needs_ffmpeg
@pytest.mark.parametrize("options", ["-movflags faststart -f mp4 film.m4v", "film.m3u8"])
def test_a_url_of_a_video_with_an_end_gives_each_frame_once(clip, options):
    ffmpeg(f"-i clip.mp4 -c copy {options}", clip.parent)
    handler = partial(SimpleHTTPRequestHandler, directory=clip.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        frames = read_frames(f"http://127.0.0.1:{server.server_port}/{options.split()[-1]}")
        indices = [frame.index for frame in islice(frames, 30)]
        server.shutdown()
    assert indices == list(range(12))


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://admin:hunter2@127.0.0.1:554/live", "rtsp://127.0.0.1:554/live"),
        ("rtsp://admin:h@n/t#r?2@127.0.0.1/live", "rtsp://127.0.0.1/live"),
        ("http://127.0.0.1/video?user=a&pwd=hunter2", "http://127.0.0.1/video"),
        ("rtsp://127.0.0.1/user=admin_password=hunter2_channel=1", "rtsp://127.0.0.1/"),
        ("rtsp:/admin:hunter2@127.0.0.1/live", "rtsp://127.0.0.1/live"),
        ("http://127.0.0.1/video?pwd=hun@ter2", "http://..."),
        ("admin:hunter2@127.0.0.1:554/live.mp4", "127.0.0.1:554/live.mp4"),
        ("a:hunter2@127.0.0.1", "127.0.0.1"),
        ("rtsp//admin:hunter2@127.0.0.1/live", "127.0.0.1/live"),
        ("127.0.0.1/video?user=a&p=hunter2", "127.0.0.1/video"),
        ("127.0.0.1/user=admin_password=hunter2", "127.0.0.1/"),
        (r"C:\photos\logo@2x.png", r"C:\photos\logo@2x.png"),
        ("year=2020/logo@2x.png", "year=2020/logo@2x.png"),
    ],
)
def test_passwords_are_left_out_of_names(url, shown):
    assert public_name(url) == shown


def test_a_file_keeps_a_name_that_looks_like_a_password(tmp_path):
    (path := tmp_path / "10:30@home.mp4").touch()
    assert public_name(path) == str(path)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def rtsp(clip):
    """A local server's URL with a password, and a way to publish the clip on it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    permissions = [{"action": "publish"}, {"action": "read"}]
    config = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [{"user": "admin", "pass": "hunter2", "permissions": permissions}],
        "paths": {"live": {}},
    }
    (clip.parent / "server.yml").write_text(json.dumps(config))
    url = f"rtsp://admin:hunter2@127.0.0.1:{port}/live"
    send = "-re -stream_loop 200 -i clip.mp4 -c copy -f rtsp -rtsp_transport tcp".split()

    with running(["mediamtx", "server.yml"], cwd=clip.parent, stdout=subprocess.PIPE) as server:

        def wait_for(message):
            assert any(message in line for line in server.stdout)

        @contextmanager
        def publishing():
            with running([*FFMPEG, *send, url], cwd=clip.parent):
                wait_for(b"is publishing")
                yield

        wait_for(str(port).encode())
        yield url, publishing


@needs_ffmpeg
@needs_server
def test_a_stream_drops_frames_and_reconnects(detector, rtsp, sign, caplog):
    url, publishing = rtsp
    with closing(detector.stream(url)) as stream:
        with publishing():
            first, _ = next(stream)
            time.sleep(1.5)
            assert next(stream)[0].index > first.index + 3
        with publishing():
            results = [next(stream) for _ in range(5)]
    assert_same_boxes(results[-1][1].quads, sign[1])
    assert "reconnecting" in caplog.text
    assert "hunter2" not in caplog.text


@needs_ffmpeg
@needs_server
def test_a_recording_is_named_by_its_start_and_survives_being_stopped(rtsp, tmp_path):
    url, publishing = rtsp
    out = tmp_path / "out"
    command = [*TEXTDET, "detect", url, "--draw", out, "--out", out / "log.jsonl"]
    with publishing(), running(command) as process:
        while not (out / "log.jsonl").exists() and process.poll() is None:
            time.sleep(0.1)
        process.terminate()
        process.wait(60)
    log, recording = contents(out)
    assert re.fullmatch(r"stream-1-\d{4}-\d\d-\d\d-\d{6}\.mp4", recording)
    assert len(list(read_frames(out / recording))) >= len((out / log).read_text().splitlines()) > 0


@needs_ffmpeg
@needs_server
def test_two_streams_are_recorded_side_by_side_and_play_after_a_kill(rtsp, tmp_path, sign):
    url, publishing = rtsp
    command = [*TEXTDET, "detect", url, url, "--redact", tmp_path / "out"]
    with publishing(), running(command, stdout=subprocess.PIPE) as process:
        assert any(json.loads(line)["time"] > 7 for line in process.stdout)
    recordings = sorted((tmp_path / "out").glob("stream-*.mp4"))
    assert len(recordings) == 2
    x, y = sign[1][0].mean(0).astype(int)
    for recording in recordings:
        frames = list(read_frames(recording))
        assert frames[-1].time > 2
        assert max(frame.pixels[y, x - 30 : x + 30].max() for frame in frames) < 25


@needs_ffmpeg
@needs_server
def test_the_command_never_shows_a_password(rtsp):
    url, publishing = rtsp
    with publishing():
        with running([*TEXTDET, "detect", url], stdout=subprocess.PIPE) as process:
            assert json.loads(process.stdout.readline())["source"] == url.replace(
                "admin:hunter2@", ""
            )
        refused = textdet("detect", url.replace("hunter2", "hunter3"))
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert "hunter" not in refused.stderr
