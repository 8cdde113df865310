"""Networks below float32: which is chosen, how far it strays, and that batches change nothing."""

import json

import numpy as np
import pytest
import torch

import zorse
from zorse.directions import unit
from zorse.encoders import catalogue, samples
from zorse.encoders.model import resolve
from zorse.encoders.text import Judge
from zorse.encoders.tokens import TextNetwork
from zorse.runtime import Blueprint, Padding, cpu, export, gelu, int8
from zorse.runtime.openvino import core, ov

ROWS = [(np.arange(4, dtype=np.float32) + start,) for start in range(1, 4)]


def graph_of(compute, shape=(-1, 4), kind=np.float32):
    rows = ov.opset13.parameter(list(shape), kind)
    return ov.Model([compute(rows)], [rows])


def times(factor):
    return graph_of(lambda rows: ov.opset13.multiply(rows, np.float32(factor)))


def choice_among(monkeypatch, **graphs):
    monkeypatch.setattr(export, "lower_precisions", lambda *_: graphs.items())
    return export.choose(times(2), Blueprint("", "", None, list, exact=False), ROWS)[1]


def plain_and_rounded(blueprint, monkeypatch, layers):
    """Static int8's rounding is done in float32: without VNNI its own kernels saturate."""
    rows = blueprint.samples()
    graph, ranges = export.trace(blueprint, rows), np.load(blueprint.ranges)
    assert len(ranges) > layers and set(ranges) <= set(int8.linear_layers(graph))
    unfused = cpu.PRECISIONS["float32"] | {"LP_TRANSFORMS_MODE": False}
    monkeypatch.setitem(cpu.PRECISIONS, "simulated", unfused)
    for each, precision in ((graph, "float32"), (int8.quantised(graph, ranges), "simulated")):
        network = cpu.CpuNetwork(each, precision, blueprint.padding)
        yield np.stack(list(network.run(rows, len(rows))))


@pytest.mark.parametrize(
    ("first", "second", "chosen"),
    [(2.02, 2, "half"), (3, 2.02, "int8"), (np.nan, 2.02, "int8"), (3, 1, "float32")],
)
def test_the_first_precision_that_is_right_is_chosen(monkeypatch, first, second, chosen):
    choice = choice_among(monkeypatch, half=times(first), int8=times(second))
    assert (choice.precision, choice.batched) == (chosen, True)


def test_a_network_whose_batches_change_an_answer_takes_rows_alone(monkeypatch):
    ops = ov.opset13

    def leaking(rows):
        others = ops.multiply(ops.reduce_sum(rows, 0, True), np.float32(0.02))
        return ops.add(ops.add(rows, rows), others)

    choice = choice_among(monkeypatch, half=graph_of(leaking))
    assert (choice.precision, choice.batched) == ("half", False)
    network = cpu.CpuNetwork(graph_of(leaking), "int8", None, choice.batched)
    np.testing.assert_allclose(list(network.run(ROWS * 3, 9)), 2.02 * np.vstack(ROWS * 3), 1e-5)


def test_a_row_is_padded_by_its_own_length_and_never_past_the_longest():
    counting = graph_of(lambda ids: ov.opset13.reduce_sum(ids, 1, True), (-1, -1), np.int64)
    network = cpu.CpuNetwork(counting, "half", Padding((1,), longest=10))
    rows = [(np.ones(length, np.int64),) for length in (10, 9, 8, 5, 4, 1)]
    assert np.ravel(list(network.run(rows, 100))).tolist() == [10, 10, 8, 8, 4, 4]


def test_the_default_networks_answer_alike_in_a_batch_and_alone(photos):
    texts = [" ".join(samples.SENTENCES[start:][:count]) for start in range(12) for count in (1, 3)]
    judge = Judge(resolve(catalogue.DEBERTA_XSMALL.name), "cpu", exact=False)
    jobs = [
        (judge.logits, [(text, f"This is {t}.") for text in texts for t in ("news", "a bad day")]),
        (zorse.TextClassifier(model="vectors", device="cpu").embed, texts),
        (zorse.ImageClassifier(device="cpu").embed, [*photos.values(), *samples.photos()]),
    ]
    for run, items in jobs:
        np.testing.assert_allclose(run(items), np.vstack([run([i]) for i in items]), atol=1e-4)


@pytest.mark.parametrize("wide", [False, True])
def test_gelu_keeps_its_values(wide, monkeypatch):
    monkeypatch.setattr(gelu, "AVX512", wide)
    graph, values = graph_of(lambda x: ov.opset13.gelu(x, "tanh")), torch.linspace(-8, 8, 400)
    gelu.respell(graph)
    assert ("Gelu" in {node.get_type_name() for node in graph.get_ops()}) == wide
    found = core.compile_model(graph, "CPU", cpu.PRECISIONS["float32"])(values.view(-1, 4).numpy())
    np.testing.assert_allclose(found[0].ravel(), torch.nn.functional.gelu(values), atol=5e-4)


@pytest.mark.parametrize(
    ("name", "part"),
    [(catalogue.DEBERTA_XSMALL.name, "entailment"), (catalogue.E5.name, "sentence")],
)
def test_int8_weights_pass_the_check_and_can_be_kept(name, part, monkeypatch, tmp_path):
    monkeypatch.setattr(
        export, "lower_precisions", lambda graph, _: [("int8", export.with_int8_weights(graph))]
    )
    monkeypatch.setenv("ZORSE_CACHE", str(tmp_path))
    blueprint = TextNetwork(resolve(name), part, "cpu", exact=False).blueprint
    network = cpu.load(blueprint)
    record = json.loads((cpu.exported(blueprint) / cpu.CHOICE).read_text())
    assert network.precision == "int8"
    assert 0 < record["errors"]["int8"] < 0.1
    rows = blueprint.samples()
    np.testing.assert_array_equal(
        next(network.run(rows, len(rows))), next(network.run(rows[:1], 1))
    )


def test_the_shipped_ranges_fit_the_image_model(monkeypatch):
    blueprint = zorse.ImageClassifier(device="cpu").encoder.blueprint
    plain, rounded = plain_and_rounded(blueprint, monkeypatch, layers=40)
    assert 0.985 < (unit(plain) * unit(rounded)).sum(1).min() < 0.9999


@pytest.mark.parametrize("record", [catalogue.DEBERTA_XSMALL, catalogue.DEBERTA])
def test_the_shipped_ranges_fit_the_entailment_models(record, monkeypatch):
    blueprint = TextNetwork(resolve(record.name), "entailment", "cpu", exact=False).blueprint
    plain, rounded = plain_and_rounded(blueprint, monkeypatch, layers=30)
    assert 0.005 < abs(rounded - plain).mean() < 0.15  # of logits between -5 and 5
