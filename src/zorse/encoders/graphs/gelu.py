"""GELU in the form that processors compute fastest."""

import torch
from torch import Tensor, nn
from transformers import activations

_GELUS = (activations.GELUActivation, activations.GELUTanh)


class SigmoidGelu(nn.Module):
    """The tanh form of GELU, rewritten: oneDNN's tanh and erf cost a tenth of a whole network."""

    def forward(self, x: Tensor) -> Tensor:
        return x * torch.sigmoid(x * (1.5957691216 + 0.0713548163 * x * x))


def use_sigmoid_gelu(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, _GELUS):
                setattr(parent, name, SigmoidGelu())
