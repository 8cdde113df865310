import subprocess
import sys
from pathlib import Path

import pytest
import tiny
from hypothesis import settings
from PIL import Image
from sklearn.datasets import load_sample_images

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
