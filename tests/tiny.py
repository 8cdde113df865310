"""Small models of each supported family, with random weights."""

import json
import string

import torch
import transformers as hf
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}
WORDS = [
    "<s>",
    "<pad>",
    "</s>",
    "<unk>",
    *string.printable[:94],
    *(f"##{c}" for c in string.ascii_letters),
]
TEXT = SIZES | {"vocab_size": len(WORDS), "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
NLI = {"id2label": {0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT"}, "initializer_range": 0.3}
VISION = SIZES | {"image_size": 32, "patch_size": 8}


def _tokenizer(folder, words):
    core = Tokenizer(models.WordPiece({word: i for i, word in enumerate(words)}, unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    marks = [(mark, words.index(mark)) for mark in ("<s>", "</s>")]
    core.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", "<s> $A </s> $B:1 </s>:1", marks
    )
    hf.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<pad>").save_pretrained(folder)


def _sentence_steps(folder, pooling, dense):
    steps = {"": "Transformer", "1_Pooling": "Pooling"} | ({"2_Dense": "Dense"} if dense else {})
    modules = [
        {"path": path, "type": f"sentence_transformers.models.{step}"}
        for path, step in steps.items()
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{pooling}": True}))
    if dense:
        (folder / "2_Dense").mkdir()
        settings = {"out_features": 8, "activation_function": "torch.nn.modules.activation.Tanh"}
        (folder / "2_Dense/config.json").write_text(json.dumps(settings))
        weights = {"linear.weight": torch.randn(8, 32) / 9, "linear.bias": torch.randn(8) / 9}
        save_file(weights, folder / "2_Dense/model.safetensors")


def build(family, folder):
    torch.manual_seed(0)
    words = WORDS
    if family == "timm":
        import timm

        model = timm.create_model(
            "test_convnext", pretrained_cfg_overlay={"input_size": (3, 32, 32)}
        )
        timm.models._hub.save_for_hf(model, folder, safe_serialization=True)
        return
    if family == "clip":
        words = [
            *(w if w != "</s>" else "<spare>" for w in WORDS[:-1]),
            "</s>",
        ]  # it ends on the last id
        model = hf.CLIPModel(
            hf.CLIPConfig(text_config=TEXT, vision_config=VISION, projection_dim=16)
        )
        hf.CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32).save_pretrained(folder)
    elif family == "siglip":
        model = hf.SiglipModel(hf.SiglipConfig(text_config=TEXT, vision_config=VISION))
        hf.SiglipImageProcessorPil(size={"height": 32, "width": 32}).save_pretrained(folder)
    elif family == "bart":
        halves = {
            f"{side}_{k}": v
            for side in ("encoder", "decoder")
            for k, v in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
        }
        config = hf.BartConfig(
            vocab_size=len(WORDS), d_model=32, init_std=0.3, id2label=NLI["id2label"], **halves
        )
        model = hf.BartForSequenceClassification(config)
    elif family == "bert":
        model = hf.BertForSequenceClassification(hf.BertConfig(**TEXT, **NLI))
    else:
        model = hf.BertModel(hf.BertConfig(**TEXT, initializer_range=0.3))
    model.save_pretrained(folder)
    _tokenizer(folder, words)
    if family in ("mean_tokens", "cls_token", "max_tokens", "lasttoken"):
        _sentence_steps(folder, family, dense=family == "cls_token")
