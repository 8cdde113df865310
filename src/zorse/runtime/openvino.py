"""OpenVINO, with its usage reports switched off. Import it from here alone."""

import sys

# OpenVINO and NNCF fall back on silent stubs when this import fails; no user setting is touched.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402

__all__ = ["core", "ov"]

core = ov.Core()
