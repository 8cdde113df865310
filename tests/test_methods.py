"""Each method on data with a known answer."""

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

from zorse import ZorseError
from zorse.methods import (
    ALE,
    ESZSL,
    METHODS,
    SAE,
    ConSE,
    FeatureGAN,
    HeldOutClasses,
    LabelActivating,
    ProjectionNet,
    layers,
)
from zorse.methods.logistic import logistic
from zorse.methods.spectrum import Ridge

SEEN, CLASSES = 40, 45
QUICK = {"gan": {"epochs": 6, "hidden": 128}, "conse": {"penalty": 30}, "iap": {"penalty": 3}}


def world(dimensions=32, each=12, classes=CLASSES, attributes=12):
    """Features are a linear map of binary attributes, plus noise."""
    random = np.random.default_rng(0)
    semantics = random.integers(0, 2, (classes, attributes)).astype(float)
    y = np.repeat(np.arange(classes), each)
    features = semantics[y] @ random.normal(size=(attributes, dimensions))
    return features + random.normal(0, 0.7, features.shape), y, semantics


X, Y, S = world()
TRAIN = Y < SEEN


@pytest.mark.parametrize("name", METHODS)
def test_it_recovers_unseen_classes_but_not_from_shuffled_semantics(name):
    def accuracy(semantics):
        method = METHODS[name](**QUICK.get(name, {})).fit(X[TRAIN], Y[TRAIN], semantics)
        return method.score(X[~TRAIN], Y[~TRAIN])

    shuffled = np.vstack([np.random.default_rng(1).permutation(S[:SEEN]), S[SEEN:]])
    assert accuracy(S) > 0.85
    assert accuracy(shuffled) < 0.5


@pytest.mark.parametrize("name", METHODS)
def test_it_is_seeded_and_learns_nothing_from_unseen_semantics(name):
    method = METHODS[name]()
    method.set_params(**{"epochs": 1} if hasattr(method, "epochs") else {})
    other = np.vstack([S[:SEEN], 1 - S[SEEN:]])
    state = torch.get_rng_state()
    one, two = (clone(method).fit(X[TRAIN], Y[TRAIN], semantics) for semantics in (S, other))
    np.testing.assert_array_equal(one.decision_function(X), two.decision_function(X, S))
    assert torch.equal(state, torch.get_rng_state())


def objective(method, x, y, a):
    s, square = y @ a, lambda matrix: (matrix**2).sum()
    w = torch.tensor(method.weights_, dtype=torch.float64, requires_grad=True)
    if isinstance(method, ESZSL):
        g, lam = method.gamma, method.lam
        penalties = g * square(w @ a.T) + lam * square(x @ w) + g * lam * square(w)
        return square(x @ w @ a.T - y) + penalties, [w]
    if isinstance(method, SAE):
        return square(x - s @ w) + method.lam * square(x @ w.T - s), [w]
    v = torch.tensor(method.activation_, dtype=torch.float64, requires_grad=True)
    labels = square(x @ w - y) + method.gamma * square(w)
    return labels + square(s @ v - y) + method.beta * square(s - y @ v.T), [w, v]


@pytest.mark.parametrize("shape", [(32, 12, 20, 12), (90, 3, 8, 20)], ids=["tall", "singular"])
@pytest.mark.parametrize("method", [ESZSL(2, 0.5), SAE(0.7), LabelActivating(2, 0.3)], ids=repr)
def test_a_closed_form_is_where_its_objective_is_flat(method, shape):
    x, y, a = (part[1:] if i < 2 else part for i, part in enumerate(world(*shape)))
    method = clone(method).set_params(standardise=False).fit(x, y, a)

    def steepness():
        loss, weights = objective(method, *map(torch.tensor, (x, np.eye(len(a))[y], a)))
        return np.array([slope.norm() for slope in torch.autograd.grad(loss, weights)])

    solved = steepness()
    for name in {"weights_", "activation_"} & set(vars(method)):
        setattr(method, name, 1.1 * getattr(method, name))
    assert (solved < 1e-3 * steepness()).all()


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        (ESZSL(), [{"gamma": 1, "lam": 1}, {"gamma": 0.1}, {"standardise": False}]),
        (ALE(), [{"epochs": 3}, {"epochs": 1}, {"epochs": 2, "learning_rate": 1}]),
        (FeatureGAN(hidden=16, samples=20), [{"epochs": 1}, {"epochs": 2}]),
    ],
)
def test_a_search_gives_what_refitting_does(method, settings):
    for each, found in zip(settings, list(method.fit_each(settings, X, Y, S)), strict=True):
        refitted = clone(method).set_params(**each).fit(X, Y, S)
        np.testing.assert_allclose(found.decision_function(X), refitted.decision_function(X), 1e-5)


def test_the_logistic_regression_is_scikit_learns():
    x, y = X[:60].astype("f") / 9, Y[:60]
    weights, bias = logistic(x, np.eye(5, dtype="f")[y], 2, exclusive=True)
    theirs = LogisticRegression(C=1 / 2, tol=1e-8).fit(x, y)
    np.testing.assert_allclose(weights.T, theirs.coef_, atol=0.01)
    weights, bias = logistic(x, (y[:, None] > 2).astype("f"), 2, exclusive=False)
    theirs = theirs.fit(x, y > 2).decision_function(x)
    np.testing.assert_allclose((x @ weights + bias)[:, 0], theirs, atol=0.01)


def test_scikit_learn_validates_on_whole_classes():
    for trained, held in HeldOutClasses(5).split(X, Y):
        assert len(set(Y[held])) == 9 and not set(Y[held]) & set(Y[trained])
    assert cross_val_score(SAE(), X, Y, cv=HeldOutClasses(5), params={"semantics": S}).min() > 0.8
    search = GridSearchCV(ConSE(), {"top": [1, 10]}, cv=HeldOutClasses()).fit(X, Y, semantics=S)
    assert search.best_params_ == {"top": 10}


def test_the_papers_network_runs_in_numpy_as_in_pytorch():
    network = layers.perceptron([32, 16, 8, 4], (0.8, 0.5), "gaussian-dropout", batch_norm=True)
    rows = torch.tensor(X, dtype=torch.float32)
    network(rows)  # moves the batch norm's statistics
    ours = X
    for weights in layers.frozen(network).values():
        last = ours @ weights[:-1] + weights[-1]
        ours = np.maximum(last, 0)
    np.testing.assert_allclose(last, network.eval()(rows).detach(), atol=1e-4)


def test_stopping_early_keeps_the_best_epoch():
    noise = np.random.default_rng(0).permutation(Y)
    recipe = ProjectionNet.food_paper(hidden=(64, 32), dropout=(0.1,), patience=2, optimiser="adam")
    stopped = clone(recipe).fit(X, noise, S)
    losses = stopped.history_["validation"]
    assert len(losses) == losses.argmin() + 3 < 65
    best = recipe.set_params(patience=None, epochs=losses.argmin() + 1).fit(X, noise, S)
    np.testing.assert_array_equal(stopped.decision_function(X), best.decision_function(X))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((np.where(np.arange(len(X))[:, None] == 7, np.nan, X), Y, S), "Row 7 of the features"),
        ((X, Y[1:], S), "540 rows of features and 539 labels"),
        ((X, Y, S[:-1]), "0 to 43"),
        ((X, 0 * Y, S), "two classes"),
    ],
)
def test_bad_arrays_are_named(given, message):
    with pytest.raises(ZorseError, match=message):
        ESZSL().fit(*given)


@pytest.mark.parametrize("count", [10, 100], ids=["wide", "tall"])
def test_a_ridge_of_zero_gives_the_shortest_solution(count):
    x = np.random.default_rng(0).normal(size=(count, 16)).astype("f")
    x, targets = np.hstack([x, x]), np.eye(5, dtype="f")[np.arange(count) % 5]
    np.testing.assert_allclose(Ridge(x, targets)(0), np.linalg.pinv(x, 1e-5) @ targets, atol=1e-4)
