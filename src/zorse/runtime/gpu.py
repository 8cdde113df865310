"""Networks in PyTorch, at half precision unless they are exact."""

from collections.abc import Iterable, Iterator
from queue import SimpleQueue
from typing import Any

import numpy as np
import torch

from zorse import threads
from zorse.runtime.network import Blueprint, Row, batches, stack

BATCH_TOKENS = 32_768


class TorchNetwork:
    def __init__(self, blueprint: Blueprint, device: str) -> None:
        self._device, self._padding = torch.device(device), blueprint.padding
        precision = torch.float32 if blueprint.exact else torch.float16
        self._module = blueprint.build(False).eval().to(self._device, precision)
        self._budget = BATCH_TOKENS
        # With two CUDA streams, one batch's copy overlaps the other's arithmetic. Apple's backend
        # is not thread-safe, so it has one turn, which a server's threads share too.
        cuda = self._device.type == "cuda"
        streams: list[Any] = [torch.cuda.Stream(self._device) for _ in range(2)] if cuda else [None]
        self._in_flight, self._idle = len(streams), SimpleQueue[Any]()
        for stream in streams:
            self._idle.put(stream)
        if cuda:
            torch.cuda.synchronize(self._device)  # the weights are there for every stream

    def _infer(self, batch: list[Row]) -> np.ndarray:
        stream = self._idle.get()
        try:
            with torch.inference_mode(), torch.cuda.stream(stream):
                arrays = stack(batch, self._padding)
                outputs = self._module(*(torch.from_numpy(a).to(self._device) for a in arrays))
                return np.asarray(outputs.float().cpu())
        except RuntimeError as error:  # Apple's backend has no error class for this
            if "out of memory" not in str(error) or len(batch) == 1:
                raise
        finally:
            self._idle.put(stream)
        half = len(batch) // 2
        self._budget = min(self._budget, half * max(len(row[0]) for row in batch))
        return np.concatenate([self._infer(batch[:half]), self._infer(batch[half:])])

    def run(self, rows: Iterable[Row], count: int) -> Iterator[np.ndarray]:
        parts = batches(rows, self._budget, count)
        for outputs in threads.ahead(self._infer, parts, self._in_flight):
            yield from outputs
