"""OpenVINO, with usage reports and shared kernels switched off. Import it from here alone."""

import os
import sys

import numpy as np

# OpenVINO and NNCF fall back on silent stubs when this import fails; no user setting is touched.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
USED_BEFORE = "openvino" in sys.modules  # by the program itself, which may have shared kernels

import openvino as ov  # noqa: E402

__all__ = ["AVX512", "HALF", "USED_BEFORE", "core", "ov"]

core = ov.Core()
AVX512 = "WINOGRAD" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")  # as it is listed
HALF = core.get_property("CPU", "INFERENCE_PRECISION_HINT") != ov.Type.f32  # bfloat16 or float16


def _unshare_kernels() -> None:
    """Two streams that ask oneDNN's cache for one new float32 kernel can get a broken one.

    That stream's answers are then wrong for good: seen in a tenth of all starts, with AVX-512 and
    OpenVINO 2026.5. Each stream has a cache of its own anyway. oneDNN reads the setting as it makes
    its first kernel; it is then put back, since PyTorch would read it too.
    """
    name = "ONEDNN_PRIMITIVE_CACHE_CAPACITY"
    before, os.environ[name] = os.environ.get(name), "0"
    row = ov.opset13.parameter([1, 2], np.float32)
    core.compile_model(ov.Model([ov.opset13.softmax(row, 1)], [row]), "CPU")
    del os.environ[name]
    os.environ.update({} if before is None else {name: before})


if AVX512:
    _unshare_kernels()
