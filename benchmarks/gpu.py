"""zorse on a GPU: its answers against the CPU's, and its speed beside plain PyTorch loops.

IMAGE_MODEL and TEXT_MODELS (comma-separated, the entailment model last) name other models.
"""

import os

import numpy as np
import torch
import transformers
from data import main, report
from peers import DEBERTA, SIGLIP
from PIL import Image
from speed import rate
from transformers.models.auto.image_processing_auto import AutoImageProcessor

MODELS = {
    "image": [os.environ.get("IMAGE_MODEL", SIGLIP)],
    "text": os.environ["TEXT_MODELS"].split(",") if "TEXT_MODELS" in os.environ else None,
}
ITEMS, BATCH = 16_000, 256


def image_loop(workers):
    """Files through the model's own processor and its tower in float16."""
    (name,) = MODELS["image"]
    tower = transformers.AutoModel.from_pretrained(name, dtype=torch.float16).vision_model.cuda()
    processor = AutoImageProcessor.from_pretrained(name, backend="pil")

    def collate(paths):
        return processor([Image.open(p).convert("RGB") for p in paths], return_tensors="pt")

    @torch.inference_mode()
    def run(paths):
        loader = torch.utils.data.DataLoader(paths, 64, num_workers=workers, collate_fn=collate)
        return [tower(b["pixel_values"].cuda().half()).pooler_output.cpu() for b in loader]

    return run


def text_loop(classes):
    """An entailment pass for each text and class, in float16."""
    name = (MODELS["text"] or [DEBERTA])[-1]
    auto = transformers.AutoModelForSequenceClassification
    model = auto.from_pretrained(name, dtype=torch.float16).cuda()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    @torch.inference_mode()
    def run(texts):
        pairs = [(t, f"This example is {c}.") for t in sorted(texts, key=len) for c in classes]
        for start in range(0, len(pairs), BATCH):
            tokens = tokenizer(pairs[start : start + BATCH], padding=True, return_tensors="pt")
            model(**tokens.to("cuda")).logits.cpu()

    return run


def throughput(request):
    """items a second, from files: zorse, a plain loop, and that loop with a worker a core"""
    for data in request.sets():
        items = (data.items * ITEMS)[:ITEMS]
        classifier = data.classifier(model=MODELS[data.kind], device="cuda")
        figures = {"zorse": rate(classifier.predict, items)}
        if data.kind == "image":
            figures["loop"] = rate(image_loop(0), items[:800])
            figures["workers"] = rate(image_loop(os.cpu_count()), items)
        else:
            figures["loop"] = rate(text_loop(data.classes), items[: 2 * ITEMS // len(data.classes)])
        report(data.name, **figures)


def agreement(request):
    """the lowest cosine and largest score change against the CPU, and against an item alone"""
    for data in request.sets():
        gpu, cpu = (data.classifier(model=MODELS[data.kind], device=d) for d in ("cuda", "cpu"))
        items = data.items[:: len(data.items) // 24]
        scores, alone = gpu.predict_proba(items), [gpu.predict_proba([i])[0] for i in items]
        report(
            data.name,
            cosine=f"{(gpu.embed(items) * cpu.embed(items)).sum(1).min():.5f}",
            change=f"{np.abs(scores - cpu.predict_proba(items)).max():.4f}",
            alone=f"{np.abs(scores - alone).max():.4f}",
        )


if __name__ == "__main__":
    main(__doc__, throughput, agreement)
