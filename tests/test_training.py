"""The protocol, its inputs, and the classifiers that it makes."""

import gzip
import json
import os
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from test_methods import SEEN, S, X, Y

import zorse
from zorse.classes import word_vectors
from zorse.classifier import saving
from zorse.encoders.image import ImageEncoder
from zorse.methods import METHODS
from zorse.training.candidates import candidates

NAMES = [f"kind {number:02}" for number in range(len(S))]
COLOURS = {f"c{r}{g}{b}": (r, g, b) for r, g, b in product((0, 1, 2), repeat=3) if (r + g + b) % 2}
UNSEEN = ["c012", "c210"]


def paint(name, seed):
    noise = np.random.default_rng(seed).normal(0, 12, (32, 32, 3))
    return Image.fromarray((np.array(COLOURS[name]) * 90 + 35 + noise).clip(0, 255).astype("u1"))


@pytest.fixture
def colours(cli, tiny_model):
    """A folder for each colour, and the words that train on it."""
    for name, number in product(COLOURS, range(6)):
        Path("images", name).mkdir(parents=True, exist_ok=True)
        paint(name, number).save(f"images/{name}/{number}.png")
    rows = [f"{name},{r},{g},{b},2" for name, (r, g, b) in COLOURS.items()]
    Path("attributes.csv").write_text(
        "\n".join(["class,red,green,blue,flat,Notes", *(f"{row},checked" for row in rows)])
    )
    Path("unseen.txt").write_text("\n".join(UNSEEN).upper())
    words = "images --semantics attributes.csv --unseen unseen.txt --features"
    return [*words.split(), tiny_model("timm")]


def dataset(tiny_model, pairs, **options):
    images, labels = [paint(*pair) for pair in pairs], [name for name, _ in pairs]
    vectors = {name: (*colour, 2) for name, colour in COLOURS.items()}
    return zorse.Dataset(images, labels, semantics=vectors, features=tiny_model("timm"), **options)


def test_train_saves_a_classifier_like_any_other(cli, colours):
    status, output, _ = cli("train", *colours, "--save", "c.zorse", "--json")
    assert status == 0 and json.loads(output)[0]["figures"]["zero-shot"] == 100

    Image.effect_noise((32, 32), 200).save("noise.png")
    items = ["images/c001/0.png", "images/c210/0.png", "noise.png"]
    _, output, _ = cli("image", *items, "--classifier", "c.zorse", "--explain")
    seen, unseen, _ = map(json.loads, output.splitlines())
    assert (seen["prediction"], unseen["prediction"]) == ("c001", "c210")
    assert "c210 is mostly" in unseen["explanation"] and "for it are red" in unseen["explanation"]
    assert zorse.load("c.zorse").seen_.sum() == len(COLOURS) - 2

    Path("more.csv").write_text("class,red,green,blue,flat\nyellow,2,2,0,2")
    Image.new("RGB", (32, 32), (215, 215, 35)).save("yellow.png")
    _, output, _ = cli("image", "yellow.png", "--classifier", "c.zorse", "-c", "more.csv")
    assert json.loads(output)["prediction"] == "yellow"
    _, _, errors = cli("image", "yellow.png", "--classifier", "c.zorse", "-l", "pink")
    assert "'pink' lacks the attribute" in errors


def test_changing_the_unseen_items_changes_nothing_that_is_learnt(tiny_model):
    pairs = list(product(COLOURS, range(6)))
    others = [(name, 99 + n) for name in UNSEEN for n in range(9)]
    others += [pair for pair in pairs if pair[0] not in UNSEEN]
    relit = [(name, n + 1) for name, n in pairs]
    one, two, control = (
        saving.to_bytes(zorse.train(dataset(tiny_model, given, unseen=UNSEEN), ["eszsl", "ale"]))
        for given in (pairs, others, relit)
    )
    assert one == two != control


@pytest.mark.parametrize("method", [*METHODS, "food-paper"])
def test_every_method_survives_saving(method, tiny_model):
    data = dataset(tiny_model, list(product(COLOURS, range(3))), unseen=UNSEEN)
    (candidate,) = candidates(method)
    quick = {"epochs": 1} if hasattr(candidate.method, "epochs") else {}
    trained = zorse.train(data, candidate.method.set_params(**quick))
    loaded = saving.from_bytes(saving.to_bytes(trained), "it")
    np.testing.assert_allclose(*(c.predict_proba(data.items) for c in (trained, loaded)), atol=1e-3)
    assert str(loaded.explain(data.items[0]))


def test_features_are_computed_once(cli, colours, monkeypatch):
    Path("images/c001/broken.png").write_text("no image")
    with pytest.warns(match="1 unreadable and left out: .*broken.png"):
        first = cli("train", *colours)
    Path("images/c001/broken.png").unlink()
    monkeypatch.setattr(ImageEncoder, "encode", pytest.fail)
    assert cli("train", *colours)[:2] == first[:2]


def test_texts_train_on_their_classes_names_and_strangers_are_refused():
    topics = {
        "football": "striker goalkeeper penalty league", "tennis": "racket serve wimbledon volley",
        "baking": "flour oven dough yeast", "soup": "broth ladle simmer lentils",
        "stocks": "shares dividend broker index", "banking": "loan deposit mortgage overdraft",
        "rain": "drizzle umbrella puddle shower", "snow": "blizzard frost sledge flakes",
    }  # fmt: skip
    pairs = [
        (f"We talked about {a}, {b} and {topic}.", topic)
        for topic, words in topics.items()
        for a, b in product(words.split(), repeat=2)
    ]
    trained = zorse.train(zorse.Dataset(*zip(*pairs, strict=True), kind="text", unseen=["tennis"]))
    trained.add(["skiing"]).set_params(unknown=True)
    baking, stranger = trained.classify([pairs[33][0], "Segmentation fault in libc.so.6"])
    assert (baking.label, baking.status, stranger.label) == ("baking", "seen", None)
    assert "skiing" in baking.scores


def test_compare_reads_xlsa17_and_sweeps(cli):
    places = np.arange(1, len(Y) + 1)[:, None]
    held = (Y < SEEN) & (places[:, 0] % 6 == 0)
    savemat("res101.mat", {"features": X.T, "labels": Y[:, None] + 1})
    splits = {
        "trainval_loc": (Y < SEEN) & ~held,
        "test_seen_loc": held,
        "test_unseen_loc": Y >= SEEN,
    }
    names = np.array(NAMES[::-1], object)[:, None]  # not in the order that zorse sorts them in
    savemat(
        "att_splits.mat",
        {"att": S.T, "allclasses_names": names} | {k: places[v] for k, v in splits.items()},
    )
    _, output, _ = cli(
        "compare", ".", "--method", "conse", "--sweep", "top=10,1", "--seeds", 2, "--json"
    )
    good, poor = json.loads(output)
    assert (good["method"], good["picked"], len(good["settings"])) == ("conse top=10", True, 2)
    assert good["figures"]["zero-shot"] > 85
    assert good["figures"]["harmonic mean"] > poor["figures"]["harmonic mean"]
    assert "140 test items" in cli("compare", ".", "--method", "sae")[1]


def test_compare_writes_a_report_beside_the_baselines(cli, colours, tiny_model):
    words = ["--features", tiny_model("clip"), "--method", "ale", "--report", "r.html"]
    status, output, _ = cli("compare", *colours, *words)
    page = Path("r.html").read_text()
    assert status == 0 and "by name, 4 examples" in output and "probably met" in page
    for title in ("Seen against unseen", "Validation", "Training: ale", "Class vectors"):
        assert f"<h2>{title}</h2>" in page


@pytest.mark.parametrize(
    ("change", "words", "message"),
    [
        (lambda t: t.replace("c001", "c002"), [], "'c001' has no semantics in attributes.csv"),
        (lambda t: t.replace("c001,0", "c001,nan"), [], "'red' of class 'c001' is 'nan'"),
        (str, ["--seen", "unseen.txt"], "'C012' is both seen and unseen"),
        (str, ["--seen", os.devnull], "names no class"),
        (str, ["--method", "magic"], "no method 'magic'"),
        (str, ["--method", "sae", "--set", "gamma=1"], "sae has no setting 'gamma'"),
        (str, ["--method", "projection", "--set", "optimiser=best"], "'best' is not one of"),
        (str, ["--save", "unseen.txt", "--overwrite"], "is an input"),
    ],
)
def test_bad_input_names_its_cause(cli, colours, change, words, message):
    Path("attributes.csv").write_text(change(Path("attributes.csv").read_text()))
    status, _, errors = cli("train", *colours, *words)
    assert status == 2 and message in errors


def test_ready_made_features_are_checked(cli):
    np.savez("f.npz", features=np.where(Y[:, None] == 1, np.inf, X), labels=np.array(NAMES)[Y])
    assert "f.npz: item 13 (kind 01) holds NaN" in cli("train", "f.npz")[2]
    np.savez("f.npz", features=X, labels=NAMES)
    assert "f.npz has 45 labels" in cli("train", "f.npz")[2]


VECTORS = {"greek": [1, 2], "salad": [3, 6], "Greek": [9, 9], "Ice_Cream": [5, 5], "é": [0, 1]}


@pytest.mark.parametrize("name", ["w2v.txt", "glove.txt", "w2v.bin", "w2v.bin.gz"])
def test_word_vectors(name, tmp_path):
    def line(word, vector):
        text = " ".join(map(str, vector)).encode()
        return (
            word.encode() + b" " + (np.float32(vector).tobytes() if "bin" in name else text) + b"\n"
        )

    filler = {f"word{number}": [10.0, 32.0] for number in range(70_000)}  # past one block
    entries = filler | VECTORS
    header = b"salad bar 7 7\n" if "glove" in name else b"%d 2\n" % len(entries)
    content = header + b"".join(line(*entry) for entry in entries.items())
    (path := tmp_path / name).write_bytes(gzip.compress(content, 1) if "gz" in name else content)

    found = word_vectors.read(path, ["Greek_Salad", "ice cream", "É"])
    np.testing.assert_array_equal(found, [[2, 4], [5, 5], [0, 1]])
    with pytest.raises(
        zorse.ZorseError, match="no vector for 'caesar', of the class 'Caesar salad'"
    ):
        word_vectors.read(path, ["Caesar salad"])
