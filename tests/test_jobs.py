"""Long runs: carrying on, sorting into folders, and files of vectors."""

import contextlib
import json
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from test_cli import LABELS, ZORSE

from zorse.encoders.image import ImageEncoder
from zorse.jobs import journal
from zorse.jobs.folders import folder_names


def add_photos(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        pixels = np.random.default_rng(list(name.encode())).integers(0, 256, (2, 2, 3), np.uint8)
        Image.fromarray(pixels).save(name)


def rows(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.fixture
def photo_job(cli, tiny_model):
    add_photos("photos/a/1.png", "photos/b/1.png", "photos/b/鳥.PNG")
    return ["image", "photos", "-l", "cat", "-l", "../dog", "--model", tiny_model("clip")]


@pytest.fixture
def encoded(monkeypatch):
    """The items that reach the image encoder."""
    met, encode = [], ImageEncoder.encode
    monkeypatch.setattr(
        ImageEncoder, "encode", lambda self, items: met.extend(items) or encode(self, items)
    )
    return met


@pytest.fixture
def text_job(cli, tiny_model):
    Path("in.csv").write_text("id,text\n" + "".join(f"{n:05},ticket {n}\n" for n in range(9000)))
    return ["text", "-i", "in.csv", *LABELS, "--model", str(tiny_model("mean_tokens"))]


def test_a_run_that_is_killed_at_random_moments_ends_as_one_that_is_not(cli, text_job):
    cli(*text_job, "-o", "whole.csv")
    draws, draft = random.Random(0), Path(".out.csv.draft")
    size = Path("whole.csv").stat().st_size
    for number, share in enumerate(sorted(draws.uniform(0, 0.7) for _ in range(4))):
        left = draft.stat().st_mtime_ns if draft.exists() else 0
        with subprocess.Popen([ZORSE, *text_job, "-o", "out.csv"], stderr=subprocess.PIPE) as run:
            while run.poll() is None:
                found = None
                with contextlib.suppress(FileNotFoundError):  # each run makes its draft anew
                    found = draft.stat()
                if found and found.st_mtime_ns > left and found.st_size > share * size:
                    time.sleep(draws.uniform(0, 0.03))
                    run.send_signal(signal.SIGINT if number == 1 else signal.SIGKILL)
                    break
                time.sleep(0.005)
            assert b"Traceback" not in run.stderr.read()
        assert not Path("out.csv").exists()
    status, _, errors = cli(*text_job, "-o", "out.csv")
    assert status == 0 and "by an earlier run" in errors
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert sorted(map(str, Path().glob(".out*"))) == [".out.csv.zorse-job"]


def test_a_full_disk_loses_nothing(cli, text_job):
    def cramp():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    cli("text", "hello", *text_job[3:])  # the model is exported while there is room
    done = subprocess.run(
        [ZORSE, *text_job, "-o", "out.jsonl"], capture_output=True, preexec_fn=cramp
    )
    assert done.returncode == 2 and b"Traceback" not in done.stderr
    assert "by an earlier run" in cli(*text_job, "-o", "out.jsonl")[2]
    assert [row["id"] for row in rows("out.jsonl")] == [f"{n:05}" for n in range(9000)]


def test_only_new_changed_and_unreadable_photos_are_classified_again(cli, photo_job, encoded):
    Path("photos/broken.png").write_text("no image")
    job = [*photo_job, "--adapt", "--save", "c.zorse", "-o", "out.jsonl"]
    assert cli(*job)[0] == 1
    before = rows("out.jsonl")
    add_photos("photos/a/0.png", "photos/broken.png")
    os.utime("photos/b/1.png", (0, 0))
    encoded.clear()
    assert cli(*job)[0] == 0
    assert encoded == ["photos/a/0.png", "photos/b/1.png", "photos/broken.png"]
    assert rows("out.jsonl")[1:4] == before[:3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _: ["-l", "more"], "The classes changed"),
        (lambda _: ["--unknown"], "The options changed"),
        (lambda model: ["--model", model("cls_token")], "The model changed"),
        (lambda _: Path("in.csv").write_text("text\nother") and [], "The input changed"),
        (lambda _: Path("out.csv").write_text("my notes") and [], "out.csv exists"),
        (lambda _: Path(".out.csv.zorse-job").unlink() or [], "out.csv exists"),
    ],
)
def test_results_are_never_mixed_or_lost(cli, text_job, tiny_model, change, message):
    Path("in.csv").write_text("text\nhello")
    job = [*text_job, "-o", "out.csv"]
    assert cli(*job)[0] == cli(*job)[0] == 0
    job += change(tiny_model)
    before = Path("out.csv").read_bytes()
    status, _, errors = cli(*job)
    assert status == 2 and message in errors and Path("out.csv").read_bytes() == before
    assert cli(*job, "--overwrite")[0] == 0


def test_two_runs_cannot_share_an_output(cli, photo_job):
    with journal.opened(Path(".out.csv.zorse-job"), "image"):
        assert "Another run" in cli(*photo_job, "-o", "out.csv")[2]


@pytest.mark.parametrize("copy", [[], ["--copy"]])
def test_sorting_into_folders(cli, photo_job, copy):
    def tree(root):
        return {p: p.read_bytes() for p in Path(root).rglob("*") if p.suffix.lower() == ".png"}

    for name in ("cat", "_._dog", "unknown"):
        Path("sorted", name).mkdir(parents=True)
        Path("sorted", name, "1.png").write_text("the user's own")
    photos, own = tree("photos"), tree("sorted")
    _, output, _ = cli(*photo_job, "--sort-into", "sorted", *copy)
    first = tree("sorted")
    assert cli(*photo_job, "--sort-into", "sorted", *copy)[0] == 0
    assert tree("photos") == photos and tree("sorted") == first and own.items() <= first.items()

    placed = {content: path for path, content in first.items() if path not in own}
    assert len(placed) == len(first) - len(own) == 3
    for row in map(json.loads, output.splitlines()):
        path = placed[photos[Path(row["path"])]]
        label = "unknown" if row["status"] == "unknown" else row["prediction"]
        assert path.parent == Path("sorted", label.replace("../", "_._"))
        assert path.is_symlink() != bool(copy)
    assert "does not mix" in cli(*photo_job, "-l", "hen", "--sort-into", "sorted")[2]
    assert "is inside photos" in cli(*photo_job, "--sort-into", "photos/sorted")[2]


@given(st.lists(st.text("./\\aA: \0unkow", min_size=1) | st.just("Unknown"), unique=True))
def test_no_class_name_leads_outside_or_shares_a_folder(classes):
    names = list(folder_names(classes).values())
    assert len({name.casefold() for name in [*names, "unknown"]}) == len(classes) + 1
    assert all((Path("/root") / name).resolve().parent == Path("/root") for name in names)


def test_vectors_give_the_photos_answers_without_the_photos(cli, photo_job, encoded):
    Path("photos/broken.png").write_text("no image")
    expected = cli(*photo_job)[1]
    assert cli("embed", "photos", *photo_job[-2:], "-o", "v.parquet")[0] == 1
    assert pq.read_table("v.parquet").column_names == ["path", "vector", "error"]
    encoded.clear()
    assert cli("image", "v.parquet", *photo_job[2:-2], "--sort-into", "sorted")[1] == expected
    assert not encoded and sum(p.is_file() for p in Path("sorted").glob("*/*")) == 3
    assert "vectors of images" in cli("text", "-i", "v.parquet", *LABELS)[2]
    assert "another model" in cli("image", "v.parquet", "-l", "a", "--model", "siglip")[2]


def test_vectors_of_texts_keep_their_columns_and_long_texts(cli, text_job):
    Path("in.csv").write_text(f"vector,a,b\n007,one,two\n008,,\n009,{'long text. ' * 200},end")
    columns = ["--column", "a", "--column", "b"]
    assert cli("embed", "-i", "in.csv", *columns, *text_job[-2:], "-o", "v.parquet")[0] == 0
    assert cli("text", "-i", "v.parquet", *LABELS)[1] == cli(*text_job, *columns)[1]


def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(cli, photo_job, text_job):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    def told(*words):
        options = {"env": os.environ | {"ZORSE_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}}
        done = subprocess.run([ZORSE, *words], capture_output=True, preexec_fn=cap, **options)
        return (done.stdout[-999:] + done.stderr).decode()

    cli(*photo_job), cli("text", "hello", *text_job[3:])
    Image.new("1", (20_000, 13_000)).save("vast.png")
    Path("long.txt").write_text("word " * 2_000_001)
    Path("many.txt").write_text("\n".join(map(str, range(100_001))))
    assert "over 250,000,000 pixels" in told("image", "vast.png", *photo_job[2:])
    assert "longer than 10,000,000" in told("text", "-i", "long.txt", *text_job[3:])
    assert "the limit is 100,000" in told("text", "hello", "-c", "many.txt")
