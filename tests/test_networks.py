"""Every network against transformers' own outputs."""

import contextlib

import numpy as np
import pytest
import torch
import transformers as hf
from safetensors.torch import load_file
from transformers.models.auto.image_processing_auto import AutoImageProcessor

import zorse
from zorse.directions import unit
from zorse.encoders import catalogue, hub
from zorse.encoders.graphs import deberta, siglip
from zorse.encoders.image import ImageEncoder
from zorse.encoders.model import resolve
from zorse.encoders.text import Judge
from zorse.encoders.tokens import TextNetwork
from zorse.runtime.gpu import TorchNetwork

TEXTS = ["Short one.", "A longer text, which pads the other: naïve café prices rose 3%!", "ok"]
PAIRS = [(text, f"This example is {name}.") for text in TEXTS for name in ("news", "a long name")]
LONG = "The committee met again on Tuesday and, as before, decided nothing at all. " * 20


@pytest.fixture
def folder(request, tiny_model):
    if record := catalogue.RECORDS.get(request.param):
        return request.param, hub.download(record.name, record.revision)
    return (tiny_model(request.param),) * 2


def load(auto, folder):
    return auto.from_pretrained(folder, dtype=torch.float32).eval().requires_grad_(False)


@pytest.mark.parametrize("folder", [catalogue.SIGLIP.name, "siglip", "clip"], indirect=True)
def test_exact_image_models_match(folder, photos):
    name, files = folder
    model, images = (
        load(hf.AutoModel, files),
        [*photos.values(), photos["flower"].rotate(90, expand=True)],
    )
    pixels = AutoImageProcessor.from_pretrained(files, backend="pil")(images, return_tensors="pt")
    padding = (
        {"padding": True} if "clip" in str(name) else {"padding": "max_length", "max_length": 64}
    )
    tokens = hf.AutoTokenizer.from_pretrained(files)(
        [t.lower() for t in TEXTS], return_tensors="pt", **padding
    )
    theirs = model(input_ids=tokens["input_ids"], **pixels)

    classifier = zorse.ImageClassifier(model=name, exact=True)
    np.testing.assert_allclose(classifier.embed(images), theirs.image_embeds, atol=2e-4)
    np.testing.assert_allclose(
        classifier.encoder.phrases([[t] for t in TEXTS]), theirs.text_embeds, atol=1e-4
    )


@pytest.mark.parametrize(
    "folder",
    [
        catalogue.MINILM.name,
        catalogue.E5.name,
        "mean_tokens",
        "cls_token",
        "max_tokens",
        "lasttoken",
    ],
    indirect=True,
)
def test_exact_embedders_match(folder):
    name, files = folder
    model, tokenizer = load(hf.AutoModel, files), hf.AutoTokenizer.from_pretrained(files)
    prefix = "query: " if name == catalogue.E5.name else ""
    states = [model(tokenizer(prefix + t, return_tensors="pt")["input_ids"])[0][0] for t in TEXTS]
    if files.name == "cls_token":
        dense = load_file(files / "2_Dense/model.safetensors")
        pooled = [torch.tanh(dense["linear.weight"] @ s[0] + dense["linear.bias"]) for s in states]
    else:
        ways = {"max_tokens": lambda s: s.amax(0), "lasttoken": lambda s: s[-1]}
        pooled = [ways.get(files.name, lambda s: s.mean(0))(s) for s in states]
    ours = zorse.TextClassifier(model=name, exact=True).embed(TEXTS)
    np.testing.assert_allclose(ours, unit(np.array(pooled)), atol=1e-4)


@pytest.mark.parametrize(
    "folder", [catalogue.DEBERTA.name, catalogue.DEBERTA_XSMALL.name, "bart", "bert"], indirect=True
)
def test_exact_entailment_matches(folder):
    name, files = folder
    model = load(hf.AutoModelForSequenceClassification, files)
    tokenizer, segments = hf.AutoTokenizer.from_pretrained(files), files.name == "bert"
    theirs = model(
        **tokenizer(PAIRS, padding=True, return_tensors="pt", return_token_type_ids=segments)
    ).logits
    columns = [0, 1] if name in catalogue.RECORDS else [2, 0]
    np.testing.assert_allclose(
        Judge(resolve(name), "cpu", exact=True).logits(PAIRS), theirs[:, columns], atol=1e-3
    )


@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("folder", [catalogue.DEBERTA_XSMALL.name], indirect=True)
def test_an_entailment_model_alone_is_the_pipeline(folder, multi_label):
    name, files = folder
    classes, text = ["Travel", "card_arrival", "cooking"], "Where is the card that I ordered?"
    pipeline = hf.pipeline("zero-shot-classification", model=files, dtype=torch.float32)
    theirs = pipeline(text, classes, multi_label=multi_label)
    (ours,) = zorse.TextClassifier(
        classes, model=name, exact=True, multi_label=multi_label
    ).classify([text])
    assert ours.scores == pytest.approx(
        dict(zip(theirs["labels"], theirs["scores"], strict=True)), abs=1e-3
    )


@pytest.mark.parametrize("folder", [catalogue.DEBERTA_XSMALL.name], indirect=True)
def test_lean_deberta_is_exact_until_it_freezes_the_premise(folder):
    model = load(hf.AutoModelForSequenceClassification, folder[1])
    pairs = [*PAIRS[:3], (LONG, "This example is politics.")]  # far enough to reach the log buckets
    tokens = hf.AutoTokenizer.from_pretrained(folder[1])(
        pairs, padding=True, return_tensors="pt", return_token_type_ids=True
    )
    inputs = [tokens[key] for key in ("input_ids", "attention_mask", "token_type_ids")]
    theirs = model(*inputs[:2]).logits
    np.testing.assert_allclose(deberta.LeanDeberta(model, full_share=1)(*inputs), theirs, atol=1e-3)
    np.testing.assert_allclose(
        Judge(resolve(folder[0]), "cpu", exact=False).logits(pairs), theirs, atol=0.6
    )


@pytest.mark.parametrize("name", ["timm/resnet18.a1_in1k", "facebook/dinov2-small"])
def test_backbones_match(name, photos):
    files, images = hub.download(name, None), list(photos.values())
    pixels = AutoImageProcessor.from_pretrained(files)(images, return_tensors="pt")
    theirs = unit(load(hf.AutoModel, files)(**pixels).pooler_output.numpy())
    ours = ImageEncoder(resolve(name), "cpu", exact=True).encode(images).vectors
    assert (ours * theirs).sum(1).min() > 0.99  # crops are placed to the nearest pixel


def test_merging_keeps_the_image_vector(photos):
    flat = np.full((50, 50, 3), 255, np.uint8)  # all its patches tie
    quick, exact = (
        zorse.ImageClassifier(exact=way).embed([*photos.values(), flat]) for way in (False, True)
    )
    assert (quick * exact).sum(1).min() > 0.975


def test_merging_joins_duplicates_and_counts_them():
    states = torch.eye(3)[[0, 1, 0, 2, 0, 1]][None]
    merged, sizes = siglip.merge(states, states, torch.ones(1, 6), torch.ones(1, 6), 3)
    assert dict(zip(merged[0].argmax(1).tolist(), sizes[0].tolist(), strict=True)) == {
        0: 3,
        1: 2,
        2: 1,
    }


@pytest.mark.parametrize(
    ("name", "part", "inputs"),
    [
        (catalogue.MINILM.name, "sentence", TEXTS),
        (catalogue.DEBERTA_XSMALL.name, "entailment", PAIRS),
    ],
)
def test_half_precision_pytorch_agrees_with_openvino_on_texts(name, part, inputs):
    network = TextNetwork(resolve(name), part, "cpu", exact=False)
    halves = np.stack(
        list(TorchNetwork(network.blueprint, "cpu").run(network.rows(inputs), len(inputs)))
    )
    assert np.linalg.norm(halves - network(inputs)) < 0.1 * np.linalg.norm(halves)


def test_half_precision_pytorch_agrees_with_openvino_on_images(photos):
    classifier = zorse.ImageClassifier()
    network = TorchNetwork(classifier.models[0].blueprint("vision", False, list), "cpu")
    (half,) = network.run([(classifier.encoder.pixels(photos["flower"]),)], 1)
    assert unit(half) @ classifier.embed([photos["flower"]])[0] > 0.99


def test_pickled_weights_and_other_architectures_are_refused(tmp_path, tiny_model):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").write_bytes(b"")
    with pytest.raises(zorse.ZorseError, match="never loads pickled"):
        resolve(tmp_path)
    with pytest.raises(zorse.ZorseError, match="bert model, but not CLIP"):
        resolve(tiny_model("bare"))
    with pytest.raises(zorse.ZorseError, match="Images need"):
        zorse.ImageClassifier(["a"], model=tiny_model("bert")).predict(["x.jpg"])


def test_a_models_folder_goes_before_a_short_name(tiny_model):
    with contextlib.chdir(tiny_model("siglip").parent):
        assert zorse.ImageClassifier(model="siglip").models[0].name == str(tiny_model("siglip"))
        assert zorse.ImageClassifier().models[0].name == catalogue.SIGLIP.name


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}'
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "model.safetensors").write_bytes(b"")
    with pytest.raises(zorse.ZorseError, match="custom code"):
        resolve(tmp_path)
    assert not (tmp_path / "ran").exists()
