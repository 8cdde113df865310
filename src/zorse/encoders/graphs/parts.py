"""Each network that a model offers, as a module from plain tensors to one tensor."""

from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from torch import Tensor, nn

from zorse.encoders.graphs import deberta, siglip
from zorse.encoders.graphs.facts import SAFELY, reading, timm_model


def _load(auto: Any, folder: Path) -> Any:
    model, report = auto.from_pretrained(
        folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True, **SAFELY
    )
    # transformers fills gaps with random numbers. Sentence models never use BERT's pooler.
    if missing := sorted(k for k in report["missing_keys"] if not k.startswith("pooler.")):
        raise ValueError(f"its weights lack {missing[0]}.")
    for module in model.modules():  # tracing reads every property, and this one warns if unset
        module.loss_type = "ForCausalLM"
    return model.eval()


def _load_timm(folder: Path) -> Any:
    model = timm_model(folder)
    report = model.load_state_dict(load_file(folder / "model.safetensors"), strict=False)
    if report.missing_keys:
        raise ValueError(f"its weights lack {report.missing_keys[0]}.")
    return model


def _segments(model: Any, segments: Tensor) -> dict[str, Tensor]:
    return {"token_type_ids": segments} if getattr(model.config, "type_vocab_size", 0) > 1 else {}


class Vision(nn.Module):
    """Bytes of pixels (batch, height, width, 3) to vectors."""

    mean: Tensor
    std: Tensor

    def __init__(self, folder: Path, facts: dict[str, Any], exact: bool) -> None:
        super().__init__()
        self.pooled = bool(facts.get("timm"))  # whether the tower's output is the vector itself
        model = _load_timm(folder) if self.pooled else _load(transformers.AutoModel, folder)
        self.tower = model.vision_model if facts["kind"] == "image" else model
        if not (exact or self.pooled) and siglip.supports(self.tower.config):
            self.tower, self.pooled = siglip.MergingTower(self.tower), True
        self.projection = getattr(model, "visual_projection", nn.Identity())
        for name in ("mean", "std"):  # a whole row wide: runs of three channels are slow
            self.register_buffer(name, 255 * torch.tensor(facts[name]).repeat(facts["size"]))

    def forward(self, pixels: Tensor) -> Any:
        rows = (pixels.flatten(2).to(self.std.dtype) - self.mean) / self.std
        output = self.tower(rows.unflatten(2, (-1, 3)).permute(0, 3, 1, 2))
        return self.projection(output if self.pooled else output.pooler_output)


class Caption(nn.Module):
    """Tokens to vectors in the images' space. Neither CLIP nor SigLIP needs padding masked."""

    def __init__(self, folder: Path, facts: dict[str, Any], exact: bool) -> None:
        super().__init__()
        model = _load(transformers.AutoModel, folder)
        self.tower = model.text_model
        self.projection = getattr(model, "text_projection", nn.Identity())

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor) -> Any:
        return self.projection(self.tower(input_ids=ids).pooler_output)


class Sentence(nn.Module):
    """Tokens to vectors, through the steps that sentence-transformers would take."""

    def __init__(self, folder: Path, facts: dict[str, Any], exact: bool) -> None:
        super().__init__()
        t5 = transformers.AutoConfig.from_pretrained(folder, **SAFELY).model_type == "t5"
        auto = transformers.T5EncoderModel if t5 else transformers.AutoModel
        self.model, self.pooling = _load(auto, folder), facts["pooling"]
        self.dense = nn.Sequential()
        for path, activation in facts["dense"]:
            saved = load_file(folder / path / "model.safetensors")
            weights = {key.removeprefix("linear."): value for key, value in saved.items()}
            outputs, inputs = weights["weight"].shape
            linear = nn.Linear(inputs, outputs, bias="bias" in weights)
            linear.load_state_dict(weights)
            self.dense.extend([linear, nn.Tanh() if activation == "Tanh" else nn.Identity()])

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor) -> Any:
        states = self.model(input_ids=ids, attention_mask=mask, **_segments(self.model, segments))[
            0
        ]
        real = mask[..., None].to(states.dtype)
        if self.pooling == "cls":
            return self.dense(states[:, 0])
        if self.pooling == "max":
            return self.dense((states - 1e4 * (1 - real)).amax(1))
        if self.pooling == "last":
            real = real * (real.cumsum(1) == real.sum(1, keepdim=True))
        return self.dense((states * (real / real.sum(1, keepdim=True))).sum(1))


class Entailment(nn.Module):
    """Tokens of (premise, hypothesis) pairs to the model's logits."""

    def __init__(self, folder: Path, facts: dict[str, Any], exact: bool) -> None:
        super().__init__()
        self.model = _load(transformers.AutoModelForSequenceClassification, folder)
        self.lean = not exact and deberta.supports(self.model.config)
        if self.lean:
            self.model = deberta.LeanDeberta(self.model)

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor) -> Any:
        if self.lean:
            return self.model(ids, mask, segments)
        if self.model.config.model_type == "bart":
            # BART's own way to find each last token bakes the batch's shape into a trace.
            states = self.model.model(input_ids=ids, attention_mask=mask, use_cache=False)[0]
            last = (mask.sum(1) - 1)[:, None, None].expand(-1, 1, states.shape[2])
            return self.model.classification_head(states.gather(1, last)[:, 0])
        return self.model(input_ids=ids, attention_mask=mask, **_segments(self.model, segments))[0]


_PARTS = {"vision": Vision, "caption": Caption, "sentence": Sentence, "entailment": Entailment}


def build(part: str, folder: Path, facts: dict[str, Any], exact: bool, for_cpu: bool) -> nn.Module:
    # A GPU waits for decoding anyway, and merging would let a batch's rounding change an answer.
    whole = exact or (part == "vision" and not for_cpu)
    with reading(folder), torch.no_grad():
        module: nn.Module = _PARTS[part](folder, facts, whole)
        if not for_cpu and isinstance(module, Sentence):  # cuDNN plans anew for every shape
            module.model.set_attn_implementation("eager")
        return module.eval()
