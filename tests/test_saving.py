import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import zorse
from zorse.classifier import saving

RELEASED = Path(__file__).with_name("saved")


@pytest.fixture
def small(tiny_model):
    return zorse.TextClassifier(["a", "b"], model=tiny_model("mean_tokens")).fit(
        ["x y", "z"], ["a", "b"]
    )


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.zorse")), ids=lambda path: path.name)
def test_files_of_every_released_format_open_whole(path, photos):
    expected = json.loads(path.with_suffix(".json").read_text())
    classifier, items = zorse.load(path), expected.get("texts") or list(photos.values())
    answers = list(classifier.classify(items))
    assert [[answer.label, answer.status] for answer in answers] == expected["answers"]
    assert [answer.score for answer in answers] == pytest.approx(expected["scores"], abs=0.05)
    if "familiarity" in expected:
        assert [a.familiarity for a in answers] == pytest.approx(expected["familiarity"], abs=0.15)
    assert classifier.predict_set(items[:1], 0.8) == expected["sets"]
    assert classifier.learnt_.adapted is not None or classifier.trained.offset


def test_an_older_image_classifier_keeps_the_familiarity_that_it_was_calibrated_on(photos):
    def familiarity(classifier):
        return [answer.familiarity for answer in classifier.classify([photos["pagoda"].rotate(90)])]

    old = zorse.load(RELEASED / "format-1-image.zorse")
    assert familiarity(saving.from_bytes(saving.to_bytes(old), "again")) == familiarity(old)
    anew = zorse.ImageClassifier(**old.get_params())
    anew.learnt_ = old.learnt_
    assert familiarity(anew) != familiarity(old)


def test_a_new_process_answers_alike_without_the_examples(tmp_path, photos, python, tiny_model):
    paths = [tmp_path / f"{name}.png" for name in ("a", "b", "query")]
    for path, photo in zip(paths, [*photos.values(), photos["flower"].rotate(30)], strict=True):
        photo.save(path)
    classes = [zorse.Class("a", "first", paths[:1]), zorse.Class("b", attributes={"red": 1}), "c"]
    classifier = zorse.ImageClassifier(
        classes, model=tiny_model("clip"), unknown=True, template="art of {}"
    )
    classifier.adapt(paths).fit(paths[1:2], ["b"]).calibrate(paths, ["a", "b", None]).save(
        tmp_path / "c.zorse"
    )
    paths[0].unlink()
    program = "import sys, zorse; print(list(zorse.load(sys.argv[1]).classify(sys.argv[2:])))"
    assert python(program, tmp_path / "c.zorse", paths[2]).strip() == str(
        list(classifier.classify(paths[2:]))
    )
    assert zorse.load(tmp_path / "c.zorse").fit([], []).learnt_.lesson.seen.tolist() == [0]


def test_any_damage_is_noticed(small):
    content = saving.to_bytes(small)
    for place in np.random.default_rng(0).integers(len(content), size=150):
        flipped = content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
        for damaged in (flipped, content[:place]):
            with pytest.raises(zorse.ZorseError, match="damaged"):
                saving.from_bytes(damaged, "file")


def test_a_newer_file_asks_for_an_upgrade(small, monkeypatch):
    content = saving.to_bytes(small)
    monkeypatch.setattr(saving, "FORMAT", 0)
    with pytest.raises(zorse.ZorseError, match="newer zorse"):
        saving.from_bytes(content, "file")


def test_a_failed_save_leaves_the_old_file(small, tmp_path, monkeypatch):
    (tmp_path / "c.zorse").write_text("old")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(zorse.ZorseError, match="No space"):
        small.save(tmp_path / "c.zorse")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_changed_model_is_noticed(tmp_path, tiny_model):
    folder = shutil.copytree(tiny_model("mean_tokens"), tmp_path / "model")
    zorse.TextClassifier(["a"], model=folder).save(tmp_path / "c.zorse")
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_max_tokens": true}')
    with pytest.raises(zorse.ZorseError, match="has changed"):
        zorse.load(tmp_path / "c.zorse")
