import base64
import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as theirs

from zorse.evaluate import metrics
from zorse.evaluate.outcomes import Outcomes, Taggings
from zorse.evaluate.trade_off import TradeOff
from zorse.outputs import formats

seeds = st.integers(0, 10**6).map(np.random.default_rng)


@given(seeds)
def test_single_label_metrics_are_scikit_learns(random):
    truth, scores = random.integers(-1, 7, 200), random.dirichlet(np.ones(8), 200)
    familiarity, member = random.integers(0, 9, 200) / 9, truth >= 0
    base = Outcomes.of(list("abcdefgh"), truth, scores)
    found = metrics.figures(Outcomes(**vars(base) | {"familiarity": familiarity}))
    classes = {"labels": np.unique(truth[member]), "average": "macro"}
    balanced = 1 / np.bincount(truth[member])[truth[member]]
    expected = {
        "top-1": theirs.recall_score(truth, base.predicted, **classes),
        "macro-F1": theirs.f1_score(truth, base.predicted, **classes),
        "top-3": theirs.top_k_accuracy_score(
            truth[member], scores[member], k=3, labels=range(8), sample_weight=balanced
        ),
        "unknown AUROC": theirs.roc_auc_score(member, familiarity),
    }
    assert {name: found[name] / 100 for name in expected} == pytest.approx(expected)


@given(seeds)
def test_multi_label_metrics_are_scikit_learns(random):
    truth, scores = random.random((99, 4)) < 0.4, random.integers(0, 9, (99, 4)) / 9
    found = metrics.figures(Taggings(list("abcd"), truth, scores > 0.5, scores))
    expected = [
        theirs.average_precision_score(truth, scores),
        theirs.f1_score(truth, scores > 0.5, average="macro"),
        theirs.f1_score(truth, scores > 0.5, average="micro"),
        theirs.accuracy_score(truth, scores > 0.5),
    ]
    assert list(found.values()) == pytest.approx(100 * np.array(expected), abs=1e-3)


@given(seeds, st.floats(-2, 2))
def test_the_trade_off_is_what_each_offset_gives(random, offset):
    truth, scores, seen = np.arange(50) % 6, random.normal(size=(50, 6)), np.arange(6) < 4
    moved = metrics.figures(Outcomes.of(list("abcdef"), truth, scores - offset * seen, seen))
    found = 100 * TradeOff(scores, truth, seen).harmonic_at(offset)
    assert found == pytest.approx(moved["harmonic mean"], abs=1e-6)


def test_the_offset_that_costs_a_share_of_the_seen_accuracy():
    scores = np.column_stack([np.arange(1.0, 11), np.zeros(10)])
    assert TradeOff(scores, np.zeros(10, int), np.array([True, False])).offset_costing(0.25) == 3


def test_intervals_hold_the_true_accuracy_about_95_times_in_100():
    random, held = np.random.default_rng(0), 0
    for _ in range(40):
        predicted = (random.random(200) > 0.7).astype(int)
        outcomes = Outcomes.of("ab", np.zeros(200, int), np.eye(2)[predicted])
        _, low, high = metrics.estimates(outcomes)["accuracy"]
        held += low <= 70 <= high
        assert 9 < high - low < 16
    assert held >= 35


def answer(truth, label, status="unseen", score=0.8, **more):
    other = "=b" if label == "A a" else "A a"
    top = [{"label": label, "score": score}, {"label": other, "score": 1 - score}]
    own = {"prediction": label, "score": score, "familiarity": 0.1 if status == "unknown" else 0.9}
    return {
        "text": "<script>x",
        "label": truth,
        "status": "open",
        **own,
        "zorse_status": status,
        "top": top,
        **more,
    }


@pytest.mark.parametrize("name", ["p.csv", "p.jsonl", "p.parquet"])
def test_a_file_of_predictions(cli, name):
    rows = [answer("a_a", "A a", "seen")] * 9 + [answer("=b", "A a", "seen"), answer("=b", "=b")]
    rows += [answer("", "=b", "unknown"), answer("other", "=b"), answer("=b", "=b", "error")]
    from zorse.outputs.answers import Ranked

    columns = {key: {type(value)} for key, value in rows[0].items()} | {"top": {list[Ranked]}}
    with Path(name).open("wb") as file:
        formats.writer_for(Path(name))(file, columns, [rows])
    status, output, _ = cli("evaluate", name, "--json", "--report", "r.html")
    found = json.loads(output)
    values = {metric: each["value"] for metric, each in found["metrics"].items()}
    assert (status, found["items"], found["unreadable"]) == (0, 13, 1)
    expected = {"top-1": 75, "seen": 100, "unseen": 50, "harmonic mean": 200 / 3}
    expected |= {"unknown AUROC": 75, "strangers refused": 50, "calibration error": 1000 / 11 - 80}
    assert {metric: values[metric] for metric in expected} == pytest.approx(expected)

    page = Path("r.html").read_text()
    charts = "".join(
        base64.b64decode(svg).decode() for svg in re.findall(r'xml;base64,([^"]+)', page)
    )
    assert (
        "&lt;script&gt;x" in page
        and "<script" not in page
        and "http" not in page.replace("http-", "")
    )
    assert "not in the top 1" in charts


def test_folders_are_the_truth_and_mistakes_have_thumbnails(cli, photos):
    for name, photo in photos.items():
        Path(name).mkdir()
        photo.save(f"{name}/1.jpg")
    Path("p.csv").write_text("path,prediction\npagoda/1.jpg,flower\nflower/1.jpg,flower\n")
    _, output, _ = cli("evaluate", "p.csv", "--report", "r.html")
    assert re.search(r"top-1 +50.0", output)
    assert Path("r.html").read_text().count("data:image/jpeg") == 1
    assert "Check --truth" in cli("evaluate", "p.csv", "--truth", "path")[2]


def test_several_labels(cli):
    top = [{"label": "a", "score": 0.9}, {"label": "b", "score": 0.6}]
    rows = [{"tags": tags, "prediction": ["a", "b"], "top": top} for tags in ("a|b", "a")]
    Path("p.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = json.loads(cli("evaluate", "p.jsonl", "--truth", "tags", "--json")[1])["metrics"]
    assert [found[name]["value"] for name in ("mean average precision", "exact match")] == [75, 50]

    rows = [row | {"top": top[:1]} for row in rows]
    Path("p.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = json.loads(cli("evaluate", "p.jsonl", "--truth", "tags", "--json")[1])["metrics"]
    assert [name for name in found if "precision" in name] == ["mean average precision, top 1"]
