"""Examples, adapting and calibration, on made-up vectors whose classes are known."""

import numpy as np
import pytest

import zorse
from zorse.decision import Calibration, Evidence, softmax
from zorse.directions import unit

NAMES = ["art", "cooking", "finance", "law", "music", "sports", "travel", "weather"]


class World:
    """Items that lie about their class's name, off to one side, in the real embedder's space."""

    def __init__(self, seed=0):
        self.random = np.random.default_rng(seed)
        self.template = self.classifier().encode(NAMES)
        self.centres = unit(self.template.vectors + 0.9 * self._noise(len(NAMES)))

    def classifier(self, **options):
        return zorse.TextClassifier(
            NAMES, model="sentence-transformers/all-MiniLM-L6-v2", **options
        )

    def _noise(self, count):  # mostly along the names, where it confuses them
        names = self.template.vectors - self.template.vectors.mean(0)
        along = self.random.normal(size=(count, len(NAMES))) @ names / len(NAMES) ** 0.5
        return along + self.random.normal(size=(count, names.shape[1])) / 25

    def draw(self, classes):
        vectors = unit(self.centres[classes] + 0.9 * self._noise(len(classes))).astype(np.float32)
        items = zorse.Encoded(vectors, self.template.encoder, ["item"] * len(classes))
        return items, np.array(NAMES)[classes]


@pytest.fixture
def world():
    return World()


EVEN = np.arange(800) % 8


def test_examples_help_and_a_second_fit_replaces_the_first(world):
    classifier, test = world.classifier(), world.draw(EVEN)
    before = classifier.score(*test)
    assert classifier.fit(*world.draw(EVEN[:32])).score(*test) > before + 0.03
    assert classifier.fit([], []).score(*test) == before


def test_seen_classes_do_not_swallow_unseen_ones(world):
    classifier, unseen = world.classifier(), world.draw(EVEN[EVEN >= 4])
    before = classifier.score(*unseen)
    assert classifier.fit(*world.draw(np.arange(64) % 4)).score(*unseen) > before - 0.02
    statuses = {(a.label in NAMES[:4], a.status) for a in classifier.classify(world.draw(EVEN)[0])}
    assert statuses - {(True, "unknown"), (False, "unknown")} == {(True, "seen"), (False, "unseen")}


def test_adapting_helps(world):
    classifier, test = world.classifier(), world.draw(EVEN)
    assert classifier.score(*test) + 0.03 < classifier.adapt(world.draw(EVEN)[0]).score(*test)


@pytest.mark.parametrize(
    "classes",
    [np.where(np.arange(800) % 10, 2, np.arange(800) // 100), EVEN % 2, EVEN[:20], EVEN[:1]],
    ids=["one class has 90%", "most classes are absent", "20 items", "1 item"],
)
def test_adapting_does_not_hurt(world, classes):
    classifier, test = world.classifier(), world.draw(classes if len(classes) > 20 else EVEN)
    assert classifier.score(*test) - 0.015 < classifier.adapt(world.draw(classes)[0]).score(*test)


def test_the_order_of_fit_and_adapt_does_not_matter(world):
    examples, (items, _) = world.draw(EVEN[:16]), world.draw(EVEN)
    one, other = (
        world.classifier().fit(*examples).adapt(items),
        world.classifier().adapt(items).fit(*examples),
    )
    np.testing.assert_allclose(one.predict_proba(items), other.predict_proba(items))


def test_bad_labels_are_named(world):
    items, _ = world.draw(EVEN[:2])
    with pytest.raises(zorse.ZorseError, match="'opera' is not one of the classes"):
        world.classifier().fit(items, ["art", "opera"])
    with pytest.raises(zorse.ZorseError, match="2 items and 1 labels"):
        world.classifier().fit(items, ["art"])


def test_learning_voids_a_calibration(world):
    items, labels = world.draw(EVEN[:80])
    classifier = world.classifier().calibrate(items, labels)
    assert (
        np.mean(
            [
                truth in names
                for truth, names in zip(labels, classifier.predict_set(items, 0.9), strict=True)
            ]
        )
        >= 0.9
    )
    with pytest.raises(zorse.ZorseError, match="needs 999 labelled items"):
        classifier.predict_set(items, 0.999)
    with pytest.raises(zorse.ZorseError, match="call calibrate"):
        classifier.adapt(items).predict_set(items)


def overconfident(random, count):
    """Evidence whose logits are three times the true ones, and each item's class."""
    logits = 1.5 * random.normal(size=(count, 6))
    members = random.multinomial(1, softmax(logits)).astype(bool)
    return Evidence(3 * logits, logits, random.normal(1, 1, count)), members


def test_calibration_finds_the_true_temperature():
    assert Calibration.fit(
        *overconfident(np.random.default_rng(0), 3000), False, -3
    ).slope == pytest.approx(1 / 3, rel=0.1)


@pytest.mark.parametrize("coverage", [0.8, 0.9])
def test_sets_cover_as_often_as_promised(coverage):
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        calibration = Calibration.fit(*overconfident(random, 59), False, -3)
        found, members = overconfident(random, 200)
        covered.append(
            (
                calibration.probabilities(found, False)[members]
                >= calibration.least_probability(coverage)
            ).mean()
        )
    assert abs(np.mean(covered) - coverage) < 3 * np.std(covered) / len(covered) ** 0.5


def test_labelled_strangers_set_the_threshold():
    found, members = overconfident(np.random.default_rng(0), 2000)
    members[1000:] = False
    found.familiarity[1000:] -= 4
    calibration = Calibration.fit(found, members, False, -3)
    assert calibration.balance == pytest.approx(-1, abs=0.4)
    assert (found.familiarity[:1000] < calibration.stranger).mean() <= 0.02


def test_only_a_code_is_lifted_for_not_fitting_its_texts(world):
    items, _ = world.draw(np.array([1, 1, 5, 5]))  # about cooking and sports
    classifier = world.classifier().set_params(classes=["K9", "law", "music"])
    code, word = classifier.fit(items, ["K9", "K9", "law", "law"]).learnt_.lesson.lift
    assert code > word == 0
