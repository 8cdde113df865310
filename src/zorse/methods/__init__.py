"""The classic zero-shot methods, as scikit-learn estimators on plain arrays."""

from zorse.methods.ale import ALE
from zorse.methods.base import Method
from zorse.methods.conse import ConSE
from zorse.methods.dap import DAP, IAP
from zorse.methods.eszsl import ESZSL
from zorse.methods.feature_gan import FeatureGAN
from zorse.methods.label_activating import LabelActivating
from zorse.methods.projection_net import ProjectionNet
from zorse.methods.sae import SAE
from zorse.methods.splitter import HeldOutClasses

__all__ = [
    "ALE",
    "DAP",
    "ESZSL",
    "IAP",
    "METHODS",
    "SAE",
    "ConSE",
    "FeatureGAN",
    "HeldOutClasses",
    "LabelActivating",
    "Method",
    "ProjectionNet",
]

METHODS: dict[str, type[Method]] = {  # by their names on the command line and in saved files
    "eszsl": ESZSL,
    "sae": SAE,
    "label-activating": LabelActivating,
    "dap": DAP,
    "iap": IAP,
    "conse": ConSE,
    "ale": ALE,
    "projection": ProjectionNet,
    "gan": FeatureGAN,
}
