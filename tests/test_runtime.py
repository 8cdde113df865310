import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import zorse
from zorse import threads
from zorse.encoders import catalogue, image
from zorse.encoders.model import resolve
from zorse.runtime import Blueprint, cache, cpu
from zorse.runtime.gpu import TorchNetwork
from zorse.runtime.network import batches
from zorse.runtime.openvino import AVX512

# Python's audit events also reach the forked children from which OpenVINO would report.
WATCHED = """
import os, sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "urllib.Request"):
        open(os.environ["CONNECTIONS"], "a").write(f"{event} {arguments}\\n")
        raise OSError("no network")
sys.addaudithook(watch)
"""
CLASSIFY = """
import sys, zorse
classifier = zorse.TextClassifier(["cats", "tax"], model=sys.argv[1])
print(classifier.predict_proba(["kittens purr"]).round(4))
"""
TWO_NETWORKS = """
import os, sys, numpy as np
sys.modules["openvino_telemetry"] = None
{first}
from zorse.runtime import cpu
ops = cpu.ov.opset13
x = ops.parameter([-1, 9, 128], np.float32)
graph = cpu.ov.Model([ops.relu(ops.matmul(x, np.eye(128, dtype="f"), False, True))], [x])
for network in [cpu.CpuNetwork(graph, "float32", None) for _ in range(2)]:
    list(network.run([(np.ones((9, 128), "f"),)], 1))
streams = network.compiled.get_property("NUM_STREAMS")
print(streams, os.environ.get("ONEDNN_PRIMITIVE_CACHE_CAPACITY"))
"""


def doubling(key, width=4):
    layer = torch.nn.Linear(width, width, bias=False)
    layer.weight.data = 2 * torch.eye(width)
    rows = [(np.arange(width, dtype=np.float32) + start,) for start in range(3)]
    return Blueprint("doubling", key, lambda _: layer, lambda: rows, exact=False)


def test_exports_and_warm_runs_open_no_connection(tmp_path, python):
    resolve(catalogue.MINILM.name)  # the download is the one thing that may
    log = tmp_path / "connections"
    own = {"CONNECTIONS": str(log), "ZORSE_CACHE": str(tmp_path / "cache")}
    environment = {k: v for k, v in os.environ.items() if k not in ("CI", "HF_HUB_OFFLINE")} | own
    quantising = "from zorse.runtime import export\n"
    quantising += "export.lower_precisions = lambda g, _: [('int8', export.with_int8_weights(g))]\n"
    modules = "print(sorted({'torch', 'transformers', 'nncf', 'sklearn'} & set(sys.modules)))"

    first = python(
        WATCHED + quantising + CLASSIFY + modules, catalogue.MINILM.name, env=environment
    )
    warm = python(WATCHED + CLASSIFY + modules, catalogue.MINILM.name, env=environment)
    assert not log.exists()
    assert "nncf" in first
    assert warm.splitlines() == [first.splitlines()[0], "[]"]

    python(
        WATCHED + "import socket\ntry: socket.getaddrinfo('localhost', 1)\nexcept OSError: pass",
        env=environment,
    )
    assert log.exists()


def test_two_processes_export_at_once(tmp_path, python, tiny_model):
    model, environment = tiny_model("mean_tokens"), os.environ | {"ZORSE_CACHE": str(tmp_path)}
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(lambda _: python(CLASSIFY, model, env=environment), range(2))
    assert one == other
    assert len(list(tmp_path.glob("networks/*/network.blob"))) == 1


@pytest.mark.parametrize("file", ["network.blob", "manifest.json", "precision.json"])
@pytest.mark.parametrize(
    "damage", [lambda p: p.unlink(), lambda p: p.write_bytes(bytes(p.stat().st_size))]
)
def test_a_damaged_export_is_rebuilt(file, damage):
    blueprint = doubling("damaged")
    damage(cpu.exported(blueprint) / file)
    np.testing.assert_allclose(
        next(cpu.load(blueprint).run([(np.ones(4, np.float32),)], 1)), 2, rtol=0.02
    )


def test_a_copied_entry_is_not_rebuilt():
    folder = cache.entry("tests", "copied", lambda folder: (folder / "file").write_text("content"))
    os.utime(folder / "file", (0, 0))
    assert cache.entry("tests", "copied", pytest.fail) == folder


def test_damaged_class_vectors_are_computed_again(tiny_model, photos):
    def scores():
        return zorse.ImageClassifier(["a", "b"], model=tiny_model("clip")).predict_proba(
            photos.values()
        )

    before = scores()
    key = resolve(tiny_model("clip")).blueprint("caption", False, list).key
    for number, path in enumerate(sorted((cache.root() / "phrases" / key).iterdir())):
        path.write_bytes(path.read_bytes()[:-40] + bytes(40 * (number % 2)))
    np.testing.assert_allclose(scores(), before, atol=1e-4)


def test_a_batch_that_does_not_fit_is_halved():
    class Cramped(torch.nn.Module):
        def forward(self, rows):
            if len(rows) > 3:
                raise torch.OutOfMemoryError("CUDA out of memory.")
            return rows * 2

    network = TorchNetwork(Blueprint("cramped", "", lambda _: Cramped(), list, exact=True), "cpu")
    assert [row[0] for row in network.run([(np.array([n]),) for n in range(20)], 20)] == list(
        range(0, 40, 2)
    )


def test_the_gpu_path_decodes_in_processes_to_the_same_vectors(
    tiny_model, photos, tmp_path, monkeypatch
):
    photos["flower"].save(tmp_path / "a.png")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(image, "WORTH_PROCESSES", 2)
    model, items = resolve(tiny_model("clip")), ["a.png", "absent.png", b"no image"] * 7
    encoders = (
        image.ImageEncoder(model, device, True) for device in ("cpu", "cpu:0")
    )  # by PyTorch
    here, there = (encoder.encode(items) for encoder in encoders)
    assert here.errors == there.errors and len(here.errors) == 14
    np.testing.assert_allclose(here.vectors, there.vectors, atol=1e-4)


@given(st.lists(st.integers(1, 50)), st.integers(0, 120), st.integers(1, 9))
def test_batches_keep_order_and_budget(lengths, budget, most):
    found = [
        [len(row[0]) for row in batch]
        for batch in batches([(np.zeros(n),) for n in lengths], budget, most)
    ]
    assert [length for batch in found for length in batch] == lengths
    assert all(len(batch) == 1 or max(batch) * len(batch) <= budget for batch in found)
    assert all(len(batch) <= most for batch in found)


def test_only_items_that_come_one_by_one_get_their_own_copy(monkeypatch):
    monkeypatch.setattr(threads, "count", lambda: 4)
    graph, loaded = cpu.exported(replace(doubling("copies"), exact=True)) / cpu.GRAPH, []
    network = cpu.TwoCopies(lambda n: loaded.append(n) or cpu.CpuNetwork(graph, "float32", None, n))
    for count, copies in ((19, [4]), (1, [4]), (1, [4, 1]), (2, [4, 1])):
        rows = np.arange(4 * count, dtype=np.float32).reshape(count, 4)
        np.testing.assert_array_equal(list(network.run(zip(rows), count)), 2 * rows)
        assert loaded == copies


@pytest.mark.skipif(not AVX512, reason="other processors have no such kernels")
@pytest.mark.parametrize(("first", "streams"), [("", "2"), ("import openvino", "1")])
def test_streams_never_share_a_float32_kernel(python, first, streams):
    watched = os.environ | {"ONEDNN_VERBOSE": "profile_create", "ZORSE_THREADS": "2"}
    said = python(TWO_NETWORKS.format(first=first), env=watched)
    assert "brgconv" in said and "cache_hit" not in said
    assert said.splitlines()[-1] == f"{streams} None"


def test_work_is_done_ahead_but_not_far():
    drawn, second_began = [], threading.Event()

    def work(number):
        if number == 1:
            second_began.set()
        return second_began.wait(30) and number

    results = threads.ahead(work, (drawn.append(n) or n for n in range(1000)), 2)
    assert [next(results), next(results)] == [0, 1]
    assert len(drawn) < 10


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_threads_follow_affinity_unless_set(python):
    program = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
    program += "from zorse import threads; print(threads.count())"
    assert python(program, env=os.environ | {"ZORSE_THREADS": ""}) == "1\n"
    assert python(program, env=os.environ | {"ZORSE_THREADS": "3"}) == "3\n"


def test_an_unknown_device_is_named():
    with pytest.raises(zorse.ZorseError, match="Unknown device 'tpu'"):
        zorse.TextClassifier(["a"], device="tpu").predict(["b"])
