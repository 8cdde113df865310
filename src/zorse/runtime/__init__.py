"""Run a network fast: exported once to OpenVINO for a CPU, or in PyTorch on a GPU."""

import platform
import re
import shutil
import sys
from functools import lru_cache

from zorse.errors import ZorseError
from zorse.runtime.network import Blueprint, Network, Padding, Row

__all__ = ["Blueprint", "Network", "Padding", "Row", "choose_device", "load", "prepare"]


@lru_cache
def choose_device(asked: str | None) -> str:
    """`cpu`, `cuda[:N]` or `mps`. PyTorch is imported only where a GPU may be present."""
    if asked not in (None, "auto") and not re.fullmatch(r"cpu|mps|cuda(:\d+)?", str(asked)):
        raise ZorseError(f"Unknown device {asked!r}. Use cpu, cuda, cuda:N or mps.")
    automatic = asked in (None, "auto")
    apple = sys.platform == "darwin" and platform.machine() == "arm64"
    if asked == "cpu" or (automatic and not apple and not shutil.which("nvidia-smi")):
        return "cpu"

    import torch

    found = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    found += ["cuda"] * bool(found) + ["mps"] * torch.backends.mps.is_available()
    if automatic:
        return found[0] if found else "cpu"
    if asked not in found:
        raise ZorseError(f"PyTorch finds no {asked} device here. Use the device cpu.")
    return str(asked)


def prepare(blueprint: Blueprint, device: str) -> None:
    """Do the slow one-off work, without loading the network."""
    if device == "cpu":
        from zorse.runtime import cpu

        cpu.exported(blueprint)


def load(blueprint: Blueprint, device: str) -> Network:
    if device == "cpu":
        from zorse.runtime import cpu

        return cpu.load(blueprint)

    from zorse.runtime.gpu import TorchNetwork

    return TorchNetwork(blueprint, device)
