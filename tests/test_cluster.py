"""Ray, on a real cluster of two nodes on this machine's loopback."""

import os
import secrets
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from test_cli import LABELS, ZORSE
from test_jobs import add_photos, rows

from zorse.runtime import cache

PROGRAM = """
import sys, ray, zorse, zorse.cluster
ray.init(sys.argv[1], log_to_driver=False)
classifier = zorse.TextClassifier(["cats", "tax"], model=sys.argv[2])
texts = [f"text {number}" for number in range(300)]
data = ray.data.from_items([{"text": text, "score": 7} for text in texts])
rows = {row["text"]: row for row in zorse.cluster.classify(classifier, data).take_all()}
gaps = [rows[t]["zorse_score"] - p.score for t, p in zip(texts, classifier.classify(texts))]
print(len(rows), rows["text 0"]["score"], max(map(abs, gaps)) < 1e-4)
"""


@contextmanager
def two_nodes():
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        # Without this file, Ray's head asks cloud metadata services where it is.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps it on the loopback
        patch.setenv("RAY_TMPDIR", home)
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 200 << 20}
        with pytest.MonkeyPatch.context() as elsewhere:
            elsewhere.setenv(
                "HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
            )
            elsewhere.setenv("ZORSE_CACHE", str(cache.root()))
            elsewhere.setenv("HOME", home)
            cluster = Cluster(
                initialize_head=True, head_node_args=node | {"include_dashboard": False}
            )
            cluster.add_node(**node)
        try:
            yield cluster.address
        finally:
            cluster.shutdown()


@pytest.fixture(scope="module")
def address():
    with two_nodes() as found:
        yield found


def workers():
    """This test's own: they descend from it."""
    found = []
    for process in psutil.Process().children(recursive=True):
        try:
            found += [process] * ("_Worker" in " ".join(process.cmdline()))
        except psutil.Error:
            continue
    return found


def test_a_worker_is_killed_midway_and_the_output_is_the_same(cli, address, tiny_model):
    Path("in.csv").write_text("id,text\n" + "".join(f"{n:05},ticket {n}\n" for n in range(12_000)))
    job = ["text", "-i", "in.csv", *LABELS, "--model", str(tiny_model("mean_tokens"))]
    cli(*job, "-o", "here.jsonl")
    journal, killed = Path(".there.jsonl.zorse-job"), threading.Event()
    with subprocess.Popen([ZORSE, *job, "-o", "there.jsonl", "--ray", address]) as run:
        while run.poll() is None and not killed.wait(0.05):
            if journal.exists() and journal.stat().st_size > 200_000 and (found := workers()):
                found[0].kill()
                killed.set()
    assert killed.is_set() and run.returncode == 0
    assert_alike("here.jsonl", "there.jsonl")


def assert_alike(*names):
    here, there = map(rows, names)
    assert [list(row) for row in here] == [list(row) for row in there]
    for one, other in zip(here, there, strict=True):
        for name, value in one.items():
            pairs = zip(value, other[name], strict=True) if isinstance(value, list) else ()
            for ours, theirs in list(pairs) or [(value, other[name])]:
                assert theirs == pytest.approx(ours, abs=1e-4)


def test_photos_with_boxes_and_errors(cli, address, tiny_model):
    add_photos("a.png", "b.png")
    Path("in.csv").write_text("path,left,top,right,bottom\na.png,0,0,1,1\nb.png,,,,\nc.png,,,,\n")
    job = ["image", "-i", "in.csv", *LABELS, "--model", str(tiny_model("clip"))]
    cli(*job, "-o", "here.jsonl")
    assert subprocess.run([ZORSE, *job, "-o", "there.jsonl", "--ray", address]).returncode == 1
    assert_alike("here.jsonl", "there.jsonl")


def test_the_python_function(python, address, tiny_model):
    assert python(PROGRAM, address, tiny_model("mean_tokens")).splitlines()[-1] == "300 7 True"


def test_the_command_starts_no_cluster_of_its_own():
    from zorse import ZorseError, cluster
    from zorse.inputs import texts

    with pytest.raises(ZorseError, match="needs a running cluster"):
        cluster.check("local", texts.from_arguments(["a"]), None)
