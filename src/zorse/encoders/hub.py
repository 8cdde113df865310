"""The one place where zorse uses the network: to download a model."""

from contextlib import nullcontext
from pathlib import Path

from zorse.errors import ZorseError

_WANTED = ["*.json", "*.txt", "*.model", "model*.safetensors", "*_Dense/model.safetensors"]


def download(name: str, revision: str | None) -> Path:
    """The model's folder, named after its commit. Files already here are not asked for again."""
    from huggingface_hub import constants, snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        here = try_to_load_from_cache(name, "model.safetensors", revision=revision)
        with disable_progress_bars() if here else nullcontext():
            folder = snapshot_download(
                name,
                revision=revision,
                allow_patterns=_WANTED,
                ignore_patterns=["onnx/*", "openvino/*"],
            )
    except Exception as error:  # the client raises its transport's errors as well as its own
        reason = str(error).strip().partition("\n")[0]
        raise ZorseError(
            f"Cannot get the model {name!r}: it is no folder here, and the Hub said: {reason}"
        ) from error
    return Path(folder)
