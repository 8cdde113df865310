"""Ask transformers, once, what a model is and how its inputs are prepared."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer
from transformers.models.auto.image_processing_auto import AutoImageProcessor

from zorse.errors import ZorseError

SAFELY = {"trust_remote_code": False, "local_files_only": True}
_BACKBONES = ("timm_wrapper", "dinov2")
_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max", "lasttoken": "last"}


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Keep transformers quiet, and turn its complaints about a model into one message."""
    log = transformers.utils.logging
    verbosity, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise ZorseError(f"Cannot use the model {name}: {reason}") from error
    finally:
        log.set_verbosity(verbosity)
        if bars:
            log.enable_progress_bar()


def describe(name: str, folder: Path, tokenizer_file: Path) -> dict[str, Any]:
    with reading(name):
        if not any(folder.glob("model*.safetensors")):
            raise ValueError("it has no model.safetensors, and zorse never loads pickled weights.")
        config = transformers.AutoConfig.from_pretrained(folder, **SAFELY)
        if config.model_type in _BACKBONES:
            return _backbone(folder, config)
        tokens = _tokens(folder, getattr(config, "text_config", config), tokenizer_file)
        if config.model_type in ("clip", "siglip"):
            return tokens | _preprocessing(folder) | _image(folder, config)
        labels = {str(label).lower(): int(index) for index, label in config.id2label.items()}
        if entailment := [index for label, index in labels.items() if label.startswith("entail")]:
            against = next((i for label, i in labels.items() if label.startswith("contra")), None)
            against = (-1 if entailment[0] == 0 else 0) if against is None else against
            return tokens | {"kind": "entailment", "outputs": [entailment[0], against]}
        if (folder / "modules.json").exists():
            return tokens | _sentence(folder, config)
        raise ValueError(
            f"it is a {config.model_type} model, but not CLIP, fixed-resolution SigLIP, timm, "
            "DINOv2, NLI (with an 'entailment' label) or sentence-transformers (with modules.json)."
        )


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _tokens(folder: Path, config: Any, tokenizer_file: Path) -> dict[str, Any]:
    if (folder / "tokenizer.json").exists():
        shutil.copyfile(folder / "tokenizer.json", tokenizer_file)
    else:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **SAFELY)
        tokenizer.backend_tokenizer.save(str(tokenizer_file))
    named = _json(folder / "special_tokens_map.json") | _json(folder / "tokenizer_config.json")
    pad = named.get("pad_token") or named.get("eos_token")
    pad = pad["content"] if isinstance(pad, dict) else pad
    positions = getattr(config, "max_position_embeddings", 512)
    return {
        "pad": Tokenizer.from_file(str(tokenizer_file)).token_to_id(pad or "") or 0,
        "longest": int(min(positions, named.get("model_max_length", positions), 512)),
    }


def _preprocessing(folder: Path) -> dict[str, Any]:
    processor = AutoImageProcessor.from_pretrained(folder, backend="pil", **SAFELY)
    cropped = bool(getattr(processor, "do_center_crop", False))
    size = processor.crop_size if cropped else processor.size
    return {
        "size": size["height"],
        "short_side": processor.size.get("shortest_edge") if cropped else None,
        "resample": int(processor.resample),
        "mean": list(processor.image_mean),
        "std": list(processor.image_std),
    }


def timm_model(folder: Path) -> Any:
    """Without weights, and without its classifier: it gives the features just before that."""
    import timm

    return timm.create_model(f"local-dir:{folder}", num_classes=0)


def _backbone(folder: Path, config: Any) -> dict[str, Any]:
    """A model that gives images features, and has no words."""
    if config.model_type != "timm_wrapper":
        return _preprocessing(folder) | {"kind": "backbone", "dimensions": config.hidden_size}

    from timm.data import resolve_data_config

    with torch.device("meta"):
        model = timm_model(folder)
    settings = resolve_data_config(config.pretrained_cfg)
    size = settings["input_size"][-1]
    return {
        "kind": "backbone",
        "dimensions": model.head_hidden_size,
        "size": size,
        "short_side": int(size / settings["crop_pct"]),
        "resample": int(Image.Resampling[settings["interpolation"].upper()]),
        "mean": list(settings["mean"]),
        "std": list(settings["std"]),
        "timm": True,
    }


def _image(folder: Path, config: Any) -> dict[str, Any]:
    return {
        "kind": "image",
        "dimensions": getattr(config, "projection_dim", None) or config.vision_config.hidden_size,
        "sharpness": _sharpness(folder),
        "fixed_length": config.model_type == "siglip",  # it reads the last padding token
    }


def _sharpness(folder: Path) -> float:
    """What the model learnt to multiply its cosines by."""
    for path in folder.glob("model*.safetensors"):
        with safe_open(path, "pt") as weights:
            if "logit_scale" in list(weights.keys()):
                return float(weights.get_tensor("logit_scale").float().exp())
    raise ValueError("its weights lack logit_scale.")


def _sentence(folder: Path, config: Any) -> dict[str, Any]:
    facts: dict[str, Any] = {"kind": "sentence", "dense": [], "dimensions": config.hidden_size}
    for module in _json(folder / "modules.json"):
        step, settings = module["type"].split(".")[-1], folder / module["path"] / "config.json"
        if step == "Pooling":
            chosen = _json(settings)
            flagged = [way for key, way in _POOLINGS.items() if chosen.get(f"pooling_mode_{key}")]
            ways = flagged or [str(chosen.get("pooling_mode")).removesuffix("token")]
            if len(ways) != 1 or ways[0] not in _POOLINGS.values():
                raise ValueError("its pooling is not one of cls, mean, max and last token.")
            facts["pooling"] = ways[0]
        elif step == "Dense":
            activation = _json(settings)["activation_function"].split(".")[-1]
            if activation not in ("Identity", "Tanh"):
                raise ValueError(f"its dense layer's {activation} is not supported.")
            facts["dense"].append([module["path"], activation])
            facts["dimensions"] = _json(settings)["out_features"]
        elif step not in ("Transformer", "Normalize"):
            raise ValueError(f"its {step} module is not supported.")
    extras = _json(folder / "config_sentence_transformers.json")
    facts["prefix"] = extras.get("prompts", {}).get(extras.get("default_prompt_name"), "")
    facts["lower_case"] = _json(folder / "sentence_bert_config.json").get("do_lower_case", False)
    return facts
