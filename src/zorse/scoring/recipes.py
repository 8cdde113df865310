"""The constants of each kind of encoder. docs/accuracy.md says how they were fitted."""

from dataclasses import dataclass, replace

from zorse.encoders.catalogue import SIGLIP
from zorse.encoders.model import Model
from zorse.scoring import adapting, examples, regression


@dataclass(frozen=True)
class Recipe:
    templates: tuple[str, ...]
    rivals: str  # a vocabulary of general words
    voids: str | None  # a vocabulary for items with nothing in them
    sharpness: float  # logits for a cosine of 1
    own: float  # belonging = own x the class's logit
    rival: float  # - rival x the best rival's logit
    generality: float  # + generality x the class's mean cosine with the rivals
    bias: float  # + bias
    crowd: float  # familiarity = the best class's belonging - crowd x log(classes)
    stranger: float  # the familiarity below which at most 2% of true members fall
    lifts_words: bool  # whether its belonging is sure enough to overrule a name that is no code
    twin: float  # the cosine above which two classes can hardly be told apart
    adapting: adapting.Style
    examples: examples.Style
    signs: tuple[float, ...] = ()  # weights of familiarity.SIGNS and a bias, in place of `crowd`


TEXT = Recipe(
    templates=("{}", "This text is about {}.", "This example is {}."),
    rivals="topics",
    voids=None,
    sharpness=16,
    own=0.45,
    rival=0.45,
    generality=0,
    bias=1.3,
    crowd=0.64,
    stranger=-3.0,
    lifts_words=False,
    twin=0.92,
    adapting=adapting.Style(kept=0.5, pull=10, sharpening=2, whitening=0),
    examples=examples.Style(
        regression.Style(kept=0.7, freedom=10, leaning=12, pull=5, doubt=0, whitening=0.3),
        gate=0.75,
        unrelated=0.15,
    ),
)

# Cosines have other levels in other models, so this recipe reads differences alone.
ANY_IMAGE = Recipe(
    templates=("{}", "itap of a {}."),
    rivals="things",
    voids="voids",
    sharpness=100,
    own=0.56,
    rival=0.56,
    generality=0,
    bias=0.9,
    crowd=0.2,
    stranger=-2.4,
    lifts_words=True,
    twin=0.975,
    adapting=adapting.Style(kept=0.8, pull=7, sharpening=1, whitening=0.2),
    examples=examples.Style(
        regression.Style(kept=0.8, freedom=18, leaning=0.1, pull=0, doubt=0.2, whitening=1.5),
        gate=0.1,
        unrelated=0.65,
    ),
)
# Classifiers saved in format 1 keep this one, since their thresholds may be fitted to it.
FIRST_SIGLIP_IMAGE = replace(
    ANY_IMAGE, own=0.75, rival=0.34, generality=11.26, bias=-12.66, crowd=0.3, stranger=-3.2
)
SIGLIP_IMAGE = replace(
    FIRST_SIGLIP_IMAGE,
    signs=(0.35, 0.5, -0.3, -1.11, -5.2, -0.15, -6.44),
    examples=replace(
        ANY_IMAGE.examples, regression=replace(ANY_IMAGE.examples.regression, pull=8, full_pull=768)
    ),
)


def for_images(model: Model, first: bool) -> Recipe:
    shipped = model.revision == SIGLIP.revision  # the signs' axes are this revision's
    own = SIGLIP_IMAGE if shipped and not first else FIRST_SIGLIP_IMAGE
    recipe = own if model.name == SIGLIP.name else ANY_IMAGE
    return replace(recipe, sharpness=model.facts["sharpness"])
