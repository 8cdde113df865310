"""The text classifier, with the real default models."""

import copy
from itertools import cycle, islice

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import zorse
from zorse.encoders.passages import passages
from zorse.encoders.text import Judge

CLASSES = ["billing", "BugReport", "feature_request"]
TICKETS = {
    "I was charged twice this month": "billing",
    "Please send me last quarter's invoice": "billing",
    "The app crashes when I open a photo": "BugReport",
    "Saving a file gives error 500": "BugReport",
    "Could you add a dark mode?": "feature_request",
    "It would be great to have a calendar view": "feature_request",
}
TEXTS, LABELS = list(TICKETS), list(TICKETS.values())


@pytest.fixture
def tickets():
    return zorse.TextClassifier(CLASSES)


def test_answers_carry_the_names_as_typed(tickets):
    assert tickets.predict(TEXTS).tolist() == LABELS
    assert tickets.classes_.tolist() == sorted(CLASSES)
    (answer,) = tickets.classify(TEXTS[:1])
    assert list(answer.scores.values()) == sorted(answer.scores.values(), reverse=True)
    assert sum(answer.scores.values()) == pytest.approx(1)
    assert (answer.score, answer.status) == (answer.scores["billing"], "unseen")


def test_an_answer_depends_on_its_item_alone(tickets):
    backwards = zorse.TextClassifier(CLASSES[::-1])
    alone = [backwards.predict_proba([text])[0] for text in TEXTS]
    np.testing.assert_allclose(tickets.predict_proba(TEXTS), alone, atol=1e-3)


@pytest.mark.parametrize("wrap", [np.array, pd.Series, pl.Series, pd.DataFrame, pl.DataFrame, iter])
def test_any_column_of_texts(tickets, wrap):
    assert tickets.predict(wrap(TEXTS[:3])).tolist() == LABELS[:3]


def test_odd_inputs(tickets):
    assert tickets.predict(TEXTS[0]).tolist() == ["billing"]
    assert tickets.predict_proba([]).shape == (0, 3)
    assert tickets.predict(["", " \n", None, float("nan")]).tolist() == [None] * 4
    assert [answer.status for answer in tickets.classify([3, "\ud800 refund my payment"])] == [
        "error",
        "unseen",
    ]
    with pytest.raises(zorse.ZorseError, match="item 1: a text is a str, not int"):
        tickets.predict(["fine", 3])
    with pytest.raises(zorse.ZorseError, match=r"needs \{\}"):
        tickets.set_params(template="no place").predict(TEXTS)


def test_classify_is_lazy(tiny_model):
    answers = zorse.TextClassifier(["a", "b"], model=tiny_model("mean_tokens")).classify(
        cycle(["text"])
    )
    assert len(list(islice(answers, 3))) == 3


def test_encoded_items_serve_any_classifier_of_the_same_model(tickets, tiny_model):
    encoded = zorse.TextClassifier().encode(TEXTS)
    np.testing.assert_allclose(
        tickets.predict_proba(encoded), tickets.predict_proba(TEXTS), atol=1e-4
    )
    assert tickets.predict([encoded[2], TEXTS[0]]).tolist() == ["BugReport", "billing"]
    np.testing.assert_allclose(np.linalg.norm(tickets.embed(encoded), axis=1), 1, atol=1e-5)
    with pytest.raises(zorse.ZorseError, match="another model"):
        zorse.TextClassifier(CLASSES, model=tiny_model("mean_tokens")).predict(encoded)


def test_scikit_learns_contract(tickets):
    assert is_classifier(tickets)
    assert clone(tickets).get_params() == tickets.get_params()
    assert cross_val_score(tickets, TEXTS, LABELS, cv=2, scoring="f1_macro").min() == 1
    search = GridSearchCV(
        make_pipeline(tickets), {"textclassifier__template": [None, "It is about {}."]}, cv=2
    )
    assert search.fit(TEXTS, LABELS).best_score_ == 1
    assert copy.deepcopy(tickets.fit(TEXTS, LABELS)).score(TEXTS, LABELS) == 1
    assert tickets.set_params(classes=["money", "weather"]).predict(TEXTS[:1]).tolist() == ["money"]


def test_a_lone_class_is_scored_by_its_match():
    fits, misfits = zorse.TextClassifier(["billing"]).predict_proba(
        [TEXTS[0], "What a fine sunset"]
    )[:, 0]
    assert misfits < 0.2 < 0.6 < fits < 1


def test_any_number_of_labels_may_apply():
    texts = [
        "The pizza was delicious, and then we watched the football match.",
        "My printer is out of ink.",
    ]
    both, neither = zorse.TextClassifier(["food", "sports", "politics"], multi_label=True).predict(
        texts
    )
    assert (sorted(both), neither) == (["food", "sports"], [])


def test_judging_does_not_grow_with_the_classes(monkeypatch):
    asked, compute = [], Judge.log_odds
    monkeypatch.setattr(
        Judge, "log_odds", lambda judge, pairs: asked.extend(pairs) or compute(judge, pairs)
    )
    classes = [
        f"{what} {topic}"
        for what in ("old", "new", "cheap", "broken")
        for topic in zorse.encoders.samples.TOPICS
    ]
    zorse.TextClassifier(classes).predict(TEXTS[:1])
    assert 1 <= len(asked) <= 8
    asked.clear()
    zorse.TextClassifier(CLASSES, exact=True).predict(TEXTS[:1])
    assert len(asked) == 2 * len(CLASSES)


def test_a_class_works_from_its_description_alone():
    classes = {
        "P1": "a problem with a payment or an invoice",
        "P2": "a crash or an error in the software",
        "P3": "a wish for a new feature",
    }
    assert zorse.TextClassifier(classes).predict(TEXTS).tolist() == [
        "P1",
        "P1",
        "P2",
        "P2",
        "P3",
        "P3",
    ]


def test_twins_are_pointed_out():
    with pytest.warns(UserWarning, match="Hard to tell apart: 'refund' and 'refunds'"):
        zorse.TextClassifier(["refund", "refunds", "weather"]).predict(TEXTS[:1])


def test_evidence_after_two_thousand_tokens_counts(tickets):
    filler = "The minutes of the last meeting were read out, and the members then took tea. " * 140
    endings = [
        "You charged my card twice, and I want the second payment refunded.",
        "Your app crashes with an error every time I open it.",
    ]
    assert tickets.predict([filler + ending for ending in endings]).tolist() == [
        "billing",
        "BugReport",
    ]


@given(
    st.text(st.characters(codec="utf-8"), max_size=400) | st.text("ab .\n。é", max_size=400),
    st.integers(16, 100),
)
def test_passages_lose_nothing_and_fit(text, size):
    parts = passages(text, size)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(0 < len(part.encode()) <= size for part in parts)


def test_strangers_lose_their_label_only_when_expected(tickets):
    texts = [TEXTS[0], "The otters were asleep on the river bank."]
    before = tickets.predict_proba(texts)
    member, stranger = tickets.set_params(unknown=True).classify(texts)
    assert (member.label, stranger.label, stranger.status) == ("billing", None, "unknown")
    assert stranger.familiarity < 0.5 < member.familiarity
    np.testing.assert_allclose(tickets.predict_proba(texts), before)


def test_other_languages_need_the_multilingual_model():
    texts = [
        "Die Mannschaft gewann das Endspiel nach einem Tor in der letzten Minute.",
        "球队在最后一分钟进球，赢得了决赛。",
    ]
    classes = ["sports", "cooking", "politics"]
    assert all(
        a.score < 0.6 and a.status == "unknown"
        for a in zorse.TextClassifier(classes).classify(texts)
    )
    assert (
        zorse.TextClassifier(classes, model="multilingual").predict(texts).tolist()
        == ["sports"] * 2
    )


def test_jargon_is_not_taken_for_another_language():
    texts = ["invoice INV-2231 overdue", "Kubernetes ingress misconfigured", "SAML SSO OAuth error"]
    classifier = zorse.TextClassifier(["billing", "software", "travel"])
    answers = [(a.label, a.status, a.score > 0.6) for a in classifier.classify(texts)]
    assert answers == [(label, "unseen", True) for label in ("billing", "software", "software")]
    strange = ["MEIN PAKET IST NICHT ANGEKOMMEN, danke", "xQjkVbzRtwpLLmnqZ hGfdXcvKKjwq"]
    assert [answer.status for answer in classifier.classify(strange)] == ["unknown"] * 2


def test_an_explanation_quotes_what_decided(tickets):
    text = "Good morning. I hope you are well. You charged my card twice. Thanks for your time."
    explanation = tickets.explain(text)
    assert explanation.evidence[0].text == "You charged my card twice."
    assert str(explanation).startswith("billing (") and " Not " in str(explanation)
    stranger = tickets.set_params(unknown=True).explain(
        "Otters eat fish.", ["wildlife", "tax", "cars"]
    )
    assert str(stranger).startswith("None of these; it seems to be about wildlife")


def test_encoded_texts_are_not_judged_twice(monkeypatch):
    classifier = zorse.TextClassifier(["billing", "bug report"], unknown=True)
    encoded = classifier.encode(["I was charged twice", "It is wrong"])
    first = classifier.predict_proba(encoded)
    monkeypatch.setattr(Judge, "log_odds", pytest.fail)
    np.testing.assert_array_equal(classifier.predict_proba(encoded[::-1]), first[::-1])
