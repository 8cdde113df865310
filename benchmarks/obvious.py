"""Each feature as someone would write it with transformers or scikit-learn, on the same models."""

import json
from functools import cache

import numpy as np
import pandas as pd
import torch
import transformers
from peers import DEBERTA, SIGLIP
from PIL import Image
from scipy.linalg import solve_sylvester
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize

from zorse.encoders.catalogue import SHORT_NAMES
from zorse.encoders.passages import passages
from zorse.explain.text import spans

ATTRIBUTES_TIMED = 12  # DAP's regressions take minutes, so a few stand for all


@cache
def _pipeline(task, model):
    return transformers.pipeline(task, model=model, dtype=torch.float32)


def _scores(kind, classes, items, **options):
    if kind == "text":
        return _pipeline("zero-shot-classification", DEBERTA)(
            items, classes, batch_size=8, **options
        )
    run = _pipeline("zero-shot-image-classification", SIGLIP)
    return run(items, candidate_labels=classes)


@torch.inference_mode()
def _vectors(kind, items):
    def texts(name, some):
        run = _pipeline("feature-extraction", name)
        tokens = run.tokenizer(some, padding=True, truncation=True, return_tensors="pt")
        mask = tokens["attention_mask"][..., None]
        return (run.model(**tokens)[0] * mask).sum(1) / mask.sum(1)

    def batch(some):
        if kind == "text":
            return torch.hstack([texts(name, some) for name in SHORT_NAMES["vectors"]])
        run = _pipeline("zero-shot-image-classification", SIGLIP)
        images = [Image.open(path).convert("RGB") for path in some]
        return run.model.vision_model(**run.image_processor(images, return_tensors="pt"))[1]

    return np.vstack([batch(items[start : start + 16]) for start in range(0, len(items), 16)])


def classifying(kind, classes, examples, feature, items):
    """Examples and adapting use vectors alone, as they would without zorse."""
    if feature == "embed":
        return _vectors(kind, items)
    if feature == "examples":
        given, labels = map(list, zip(*examples, strict=True))
        return (
            LogisticRegression().fit(_vectors(kind, given), labels).predict(_vectors(kind, items))
        )
    if feature == "adapt":
        return KMeans(min(len(classes), len(items))).fit_predict(_vectors(kind, items))
    if (kind, feature) == ("text", "explain"):
        items = [t[:start] + t[end:] or "." for t in items for start, end in [(0, 0), *spans(t)]]
    if feature == "long text":  # the pipeline would read its start alone
        items = [part for text in items for part in passages(text)]
    return _scores(kind, classes, items, multi_label=feature in ("multi-label", "unknown"))


def standardised(features):
    features = normalize(np.asarray(features, np.float32))
    return normalize(features - features.mean(0))


def _eszsl(x, y, semantics):
    left = Ridge().fit(x, np.eye(len(semantics))[y]).coef_
    return Ridge().fit(semantics, left).coef_


def _sae(x, y, semantics):
    s = semantics[y]
    return solve_sylvester(s.T @ s, x.T @ x, 2 * s.T @ x)


def _label_activating(x, y, semantics):
    s, labels = semantics[y], np.eye(len(semantics))[y]
    return Ridge().fit(x, labels), solve_sylvester(s.T @ s, labels.T @ labels, 2 * s.T @ labels)


def _dap(x, y, semantics):
    present = (semantics > semantics.mean(0))[y].T[:ATTRIBUTES_TIMED]
    return [LogisticRegression().fit(x, attribute) for attribute in present]


def _softmax(x, y, _):
    return LogisticRegression().fit(x, y)


def _network(x, y, _):
    return MLPClassifier((512,), batch_size=64, max_iter=10).fit(x, y)


FITS = {
    "eszsl": _eszsl,
    "sae": _sae,
    "label-activating": _label_activating,
    "dap": _dap,
    "iap": _softmax,
    "conse": _softmax,
    "projection": _network,
}


def evaluating(path):
    """zorse's figures, with no intervals."""
    table = pd.read_csv(path)
    top = np.array([[each["label"] for each in json.loads(cell)] for cell in table["top"]])
    hits = top == table["label"].to_numpy()[:, None]
    return (
        metrics.classification_report(table["label"], table["prediction"]),
        [pd.Series(hits[:, :k].any(1)).groupby(table["label"]).mean().mean() for k in (3, 5)],
        pd.Series(hits[:, 0]).groupby(pd.cut(table["score"], 10), observed=True).mean(),
    )
