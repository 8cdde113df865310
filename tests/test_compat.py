"""`zorse.pipeline` beside transformers' own."""

import base64

import pytest
import torch
import transformers

import zorse
from zorse.encoders import catalogue, hub
from zorse.scoring.similarity import Similarity

TEXT, LABELS = "I was charged twice for my order.", ["travel", "billing", "Billing", "cooking"]


def shape(answer):
    if isinstance(answer, dict):
        return [(key, shape(value)) for key, value in answer.items()]
    if hasattr(answer, "__iter__") and not isinstance(answer, str):
        return isinstance(answer, list), [shape(each) for each in answer]
    return type(answer)


def theirs(task, record):
    folder = hub.download(record.name, record.revision)
    return transformers.pipeline(task, model=folder, dtype=torch.float32)


def test_texts():
    task = "zero-shot-classification"
    pipelines = zorse.pipeline(task, device=-1), theirs(task, catalogue.DEBERTA_XSMALL)
    for call in (
        lambda run: run(TEXT, LABELS),
        lambda run: run([TEXT], candidate_labels="travel, billing"),
        lambda run: run([TEXT, "Boil it."], ["billing"], batch_size=2),
        lambda run: run(sequences=TEXT, candidate_labels=[1, 2], hypothesis_template="Rated {0}."),
        lambda run: run((text for text in [TEXT, TEXT]), LABELS, multi_label=True),
    ):
        ours, expected = map(call, pipelines)
        assert shape(ours) == shape(expected)

    ours = pipelines[0](TEXT, LABELS)
    assert ours["labels"][:2] == ["billing", "Billing"] and sum(ours["scores"]) == pytest.approx(1)
    old, new = (pipelines[0](TEXT, LABELS, **{k: True}) for k in ("multi_class", "multi_label"))
    assert old == new != ours


def test_images(photos, tmp_path):
    task, path = "zero-shot-image-classification", tmp_path / "flower.jpg"
    pipelines = zorse.pipeline(task), theirs(task, catalogue.SIGLIP)
    photos["flower"].save(path)
    labels, encoded = ["pagoda", "flower"], base64.b64encode(path.read_bytes()).decode()
    for call in (
        lambda run: [run(str(path), candidate_labels=labels)],
        lambda run: run(image=[photos["pagoda"], encoded], candidate_labels=labels),
    ):
        ours, expected = map(call, pipelines)
        assert shape(ours) == shape(expected)
        assert [each[0]["label"] for each in ours] == [each[0]["label"] for each in expected]
    with pytest.raises(ValueError, match="fetches no URL"):
        pipelines[0]("http://localhost/a.png", labels)


def test_a_loop_prepares_its_labels_once(monkeypatch):
    run = zorse.pipeline("zero-shot-classification")
    first = run(TEXT, ["travel", "billing"])
    monkeypatch.setattr(Similarity, "__init__", pytest.fail)
    assert run(TEXT, ["billing", "travel"]) == first
