"""Networks in PyTorch, at half precision unless they are exact."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch

from zorse.runtime import threads
from zorse.runtime.network import Blueprint, Row, batches, stack

BATCH_TOKENS = 16_384


class TorchNetwork:
    def __init__(self, blueprint: Blueprint, device: str) -> None:
        self._device, self._padding = torch.device(device), blueprint.padding
        precision = torch.float32 if blueprint.exact else torch.float16
        self._module = blueprint.build(False).eval().to(self._device, precision)
        self._budget = BATCH_TOKENS

    def _infer(self, batch: list[Row]) -> np.ndarray:
        try:
            # Each batch has a CUDA stream of its own, so its copy overlaps the other's arithmetic.
            stream = torch.cuda.Stream(self._device) if self._device.type == "cuda" else None
            with torch.inference_mode(), torch.cuda.stream(stream):
                arrays = stack(batch, self._padding)
                outputs = self._module(*(torch.from_numpy(a).to(self._device) for a in arrays))
                return np.asarray(outputs.float().cpu())
        except RuntimeError as error:  # Apple's backend has no error class for this
            if "out of memory" not in str(error) or len(batch) == 1:
                raise
        half = len(batch) // 2
        self._budget = min(self._budget, half * max(len(row[0]) for row in batch))
        return np.concatenate([self._infer(batch[:half]), self._infer(batch[half:])])

    def run(self, rows: Iterable[Row]) -> Iterator[np.ndarray]:
        in_flight = 2 if self._device.type == "cuda" else 1  # Apple's backend is not thread-safe
        for outputs in threads.ahead(self._infer, batches(rows, self._budget), in_flight):
            yield from outputs
