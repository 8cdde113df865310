"""A logistic regression on a few examples, which starts from the names' logits.

Its weights get as much freedom as the vectors show of the classes. Topics lie well apart in them;
moods hardly do, and there a free regression would learn the examples' subjects instead.
"""

from dataclasses import dataclass

import numpy as np

from zorse.decision import softmax
from zorse.descent import minimised
from zorse.scoring.linear import Head, whitening

KEPT_DOUBT = 0.1  # the prior deviation of the names' weight
USUAL_SHARE, MOST_CLARITY = 0.1, 5.0
PHANTOM_PAIRS, PHANTOM_SHARE = 10, 0.06  # what is assumed before any two examples share a class
ENOUGH_FOR_BIAS = 4  # examples a class; a lone one may just be odd
PHANTOM_EXAMPLES = 2  # at the overall mean, in every class's centre


@dataclass(frozen=True)
class Style:
    kept: float  # the prior mean of the names' weight
    freedom: float  # the prior variance of the weights, at the usual clarity
    leaning: float  # that of the biases, which make up for names that draw too much or too little
    pull: float  # of the classes' centres, added afterwards
    doubt: float  # the chance that an example is mislabelled
    whitening: float
    full_pull: int = 1  # the number of examples that the pull grows up to


def _clarity(points: np.ndarray, targets: np.ndarray, cosines: np.ndarray) -> float:
    """The share of the vectors' variance that lies between classes, over the usual one."""
    count, sizes = len(points), targets.sum(0)
    within, themselves = ((targets.T @ points) ** 2).sum(), (targets**2).sum()
    pairs, others = (sizes**2).sum() - themselves, count**2 - (sizes**2).sum()
    if others < 1:
        return 1.0
    unrelated = ((points.sum(0) ** 2).sum() - within) / others
    excess = (within - themselves - pairs * unrelated) / 2
    # How far the names tell the examples apart is a first guess.
    classes = targets.shape[1]
    named = (cosines * (targets - 1 / classes)).sum() / count * classes / (classes - 1)
    guessed = PHANTOM_PAIRS * max(0.8 * named, PHANTOM_SHARE)
    share = (excess + guessed) / (pairs / 2 + PHANTOM_PAIRS) / max(1 - unrelated, 1e-3)
    return float(np.clip(share / USUAL_SHARE, 0.1, MOST_CLARITY))


def fit(
    points: np.ndarray,
    members: np.ndarray,
    before: np.ndarray,
    judged: np.ndarray,
    sharpness: float,
    style: Style,
) -> Head:
    (count, dimensions), sizes = points.shape, members.sum(0)
    shares = members / members.sum(1, keepdims=True)
    clarity = _clarity(points, shares, before / sharpness)
    within = points - shares @ (members.T @ points / sizes[:, None])
    matrix = whitening(points, within, style.whitening * min(1.0, count / dimensions))
    mean = points.mean(0)
    placed = (points - mean) @ matrix
    # Scaled so that every parameter's prior is a standard normal. The last input is the bias's.
    leaning = style.leaning * min(clarity, 1) * min(1, sizes.mean() / ENOUGH_FOR_BIAS) ** 2
    scales = np.sqrt([*[style.freedom * clarity] * dimensions, leaning])
    inputs = (np.column_stack([placed, np.ones(count)]) * scales).astype(np.float32)
    targets = (1 - style.doubt) * shares + style.doubt * softmax(before + judged)
    offset = judged + np.log(sizes)  # having more examples is no sign of being more common
    before = before - before.mean(1, keepdims=True)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat[1:].reshape(dimensions + 1, -1).astype(np.float32)
        logits = (style.kept + KEPT_DOUBT * flat[0]) * before + offset + inputs @ weights
        error = (softmax(logits) - targets).astype(np.float32)
        misfit = np.logaddexp.reduce(logits, 1).sum() - (targets * logits).sum()
        slope = np.append(KEPT_DOUBT * (error * before).sum(), inputs.T @ error)
        return misfit + flat @ flat / 2, slope + flat

    start = np.zeros(1 + (dimensions + 1) * len(sizes))
    best = minimised(loss, start, maxiter=100)
    learnt = scales[:, None] * best[1:].reshape(dimensions + 1, -1)
    centres = placed.T @ members / (sizes + PHANTOM_EXAMPLES)
    pull = style.pull * clarity**0.5 * min(1, count / style.full_pull)
    weights = matrix @ (learnt[:-1] + pull * centres)
    bias = learnt[-1] - pull / 2 * (centres**2).sum(0) - mean @ weights
    parts = (max(0, style.kept + KEPT_DOUBT * best[0]), weights, bias)
    return Head(*(np.asarray(part, np.float32) for part in parts))
