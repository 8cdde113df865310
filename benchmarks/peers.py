"""transformers' pipelines, and the same jobs as an expert would tune them.

Each takes the classes and returns a function from items to labels.
"""

from functools import cache

import numpy as np
import torch
import transformers
from PIL import Image

SIGLIP = "google/siglip2-base-patch16-224"
DEBERTA = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"


@cache
def _pipeline(task, model):
    return transformers.pipeline(task, model=model)


def text_pipeline(classes):
    run = _pipeline("zero-shot-classification", "facebook/bart-large-mnli")
    return lambda texts: [run(text, classes)["labels"][0] for text in texts]


def image_pipeline(classes):
    run = _pipeline("zero-shot-image-classification", SIGLIP)
    return lambda paths: [run(path, candidate_labels=classes)[0]["label"] for path in paths]


def _openvino(model, output, **example):
    """The model, unchanged, at OpenVINO's default precision for this processor."""
    from zorse.runtime.openvino import core, ov

    class Traceable(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = model

        def forward(self, *inputs):
            return self.model(**dict(zip(example, inputs, strict=True)))[output]

    with torch.no_grad():
        graph = ov.convert_model(Traceable().eval(), example_input=tuple(example.values()))
    compiled = core.compile_model(graph, "CPU")
    return lambda *inputs: compiled(inputs)[0]


@cache
def _deberta():
    auto = transformers.AutoModelForSequenceClassification
    model = auto.from_pretrained(DEBERTA, dtype=torch.float32)
    mask = torch.ones(2, 9, dtype=torch.long).tril(7)
    network = _openvino(model, "logits", input_ids=7 * mask, attention_mask=mask)
    return network, transformers.AutoTokenizer.from_pretrained(DEBERTA)


def entailment_logits(texts, classes):
    """One pass for each text and class, in batches of like length: (texts, classes, 2)."""
    network, tokenizer = _deberta()
    pairs = [(text, f"This example is {name}.") for text in texts for name in classes]
    tokens = tokenizer(pairs, truncation="only_first", max_length=512)["input_ids"]
    logits = np.empty((len(pairs), 2))
    for batch in np.array_split(np.argsort(list(map(len, tokens))), -(-len(pairs) // 16)):
        padded = tokenizer.pad({"input_ids": [tokens[i] for i in batch]}, return_tensors="np")
        logits[batch] = network(padded["input_ids"], padded["attention_mask"])
    return logits.reshape(len(texts), len(classes), 2)


def text_tuned(classes):
    return lambda texts: np.array(classes)[entailment_logits(texts, classes)[..., 0].argmax(1)]


@cache
def _siglip():
    model = transformers.AutoModel.from_pretrained(SIGLIP, dtype=torch.float32)
    return model, _openvino(
        model.vision_model, "pooler_output", pixel_values=torch.rand(2, 3, 224, 224)
    )


def image_tuned(classes):
    model, network = _siglip()
    captions = [f"this is a photo of {name.lower()}." for name in classes]
    tokenizer = transformers.AutoTokenizer.from_pretrained(SIGLIP)
    ids = tokenizer(captions, padding="max_length", max_length=64, return_tensors="pt")["input_ids"]
    with torch.no_grad():
        vectors = torch.nn.functional.normalize(model.text_model(ids).pooler_output).numpy()

    def label(paths):
        for start in range(0, len(paths), 8):
            images = [Image.open(path).convert("RGB") for path in paths[start : start + 8]]
            pixels = np.array(
                [i.resize((224, 224), Image.Resampling.BILINEAR) for i in images], np.float32
            )
            cosines = network(pixels.transpose(0, 3, 1, 2) / 127.5 - 1) @ vectors.T
            yield from np.array(classes)[cosines.argmax(1)]

    return lambda paths: list(label(paths))


PIPELINES = {"text": text_pipeline, "image": image_pipeline}
TUNED = {"text": text_tuned, "image": image_tuned}
