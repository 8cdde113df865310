import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import tiny
from hypothesis import settings
from PIL import Image
from sklearn.datasets import load_sample_images

import zorse

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory):
    """Exports are made by the code under test, and the user's cache is left alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ZORSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a small model with random weights, by family."""
    root = tmp_path_factory.mktemp("models")

    def folder(family):
        if not (root / family).exists():
            tiny.build(family, root / family)
        return root / family

    return folder


@pytest.fixture(scope="session")
def photos():
    pagoda, flower = map(Image.fromarray, load_sample_images().images)
    return {"pagoda": pagoda, "flower": flower}


@pytest.fixture
def labelled_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the labelled sets")
    return SHARED_DATA


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs the command in this process, in an empty folder: (exit status, output, errors)."""
    from zorse.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*words):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["zorse", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code, *capfd.readouterr())

    return run


@pytest.fixture
def python():
    def run(program, *arguments, **options):
        words = [sys.executable, "-c", program, *map(str, arguments)]
        done = subprocess.run(words, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@contextmanager
def serving(*words):
    """`zorse serve` on a free port: its address, and its process."""
    command = [Path(sys.executable).with_name("zorse"), "serve", "--port", "0", *map(str, words)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            told = ""
            while not (found := re.search(r"Serving (http\S+)/", told)):
                told += process.stderr.readline()
                assert process.poll() is None, told
            yield found[1], process
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(tmp_path_factory, empty_cache):
    """The address of a server with the default models and the saved classifier "tickets"."""
    path = tmp_path_factory.mktemp("served") / "tickets.zorse"
    zorse.TextClassifier(["A", "B"]).fit(["charged twice", "app crashes"], ["A", "B"]).save(path)
    with serving("--classifier", path) as (address, _):
        yield address
