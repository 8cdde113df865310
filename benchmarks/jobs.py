"""Big jobs through the command line: memory, the cost of files, and vectors."""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from data import load, main, report
from PIL import Image
from speed import ZORSE, label_options

sys.path.append(str(Path(__file__).parents[1] / "tests"))

SIZES = (10_000, 100_000)
LABELS = label_options(["billing", "bug report", "delivery"])


def process(*words, stdin=None):
    """Seconds and peak megabytes. A small parent starts it: a child inherits its parent's peak."""
    program = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start, command = time.perf_counter(), [sys.executable, "-c", program, ZORSE, *map(str, words)]
    done = subprocess.run(command, stdin=stdin, capture_output=True, check=True)
    return time.perf_counter() - start, int(done.stdout) / 1024


def write_texts(count):
    rows = [{"id": f"{n:07}", "text": f"ticket {n}"} for n in range(count)]
    pyarrow.csv.write_csv(pa.Table.from_pylist(rows), "in.csv")
    pq.write_table(pa.Table.from_pylist(rows), "in.parquet")
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Path("in.txt").write_text("\n".join(row["text"] for row in rows))


def memory(request):
    """peak megabytes at 10,000 and 100,000 items with tiny models, and the whole cost of an item"""
    import tiny

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for family in ("mean_tokens", "clip"):
            tiny.build(family, Path(family))
        Image.new("RGB", (8, 8)).save("one.png")
        text, image = (
            ["text", *LABELS, "--model", "mean_tokens"],
            ["image", *LABELS, "--model", "clip"],
        )
        process(*text, "warm"), process(*image, "one.png")
        jobs = {
            "csv to parquet": [*text, "-i", "in.csv", "-o", "1.parquet"],
            "parquet to jsonl": [*text, "-i", "in.parquet", "-o", "2.jsonl"],
            "jsonl to csv": [*text, "-i", "in.jsonl", "-o", "3.csv"],
            "lines to a pipe": [*text, "-i", "in.txt"],
            "a pipe to a pipe": [*text, "-i", "-"],
            "photos to csv": [*image, "photos", "-o", "4.csv"],
        }
        found = {name: [] for name in jobs}
        for count in SIZES:
            write_texts(count)
            for number in range(count):
                (place := Path("photos", str(number // 1000))).mkdir(parents=True, exist_ok=True)
                (place / f"{number}.png").write_bytes(Path("one.png").read_bytes())
            for name, words in jobs.items():
                with Path("in.txt").open() as lines:
                    found[name].append(process(*words, "--overwrite", stdin=lines))
            for journal in Path().glob(".*.zorse-job"):
                journal.unlink()
    for name, ((soon, small), (late, large)) in found.items():
        each = 1000 * (late - soon) / (SIZES[1] - SIZES[0])
        report(name, small=small, large=large, growth=large / small, milliseconds=each)


def vectors(request):
    """images a second from a file of 500,000 vectors, start included, to each format"""
    data, count = load(request.root, "image", "food101"), 500_000
    with tempfile.TemporaryDirectory() as folder:
        few, many = Path(folder, "few.parquet"), Path(folder, "many.parquet")
        process("embed", *data.items[::12], "-o", few)
        table, random = pq.read_table(few), np.random.default_rng(0)
        with pq.ParquetWriter(many, table.schema, use_dictionary=False) as writer:
            for _ in range(count // 4000):  # noise keeps the file from compressing
                part = table.take(list(islice(cycle(range(len(table))), 4000)))
                numbers = np.asarray(part["vector"].combine_chunks().flatten())
                noisy = numbers + random.standard_normal(len(numbers), np.float32) / 1000
                column = pa.FixedSizeListArray.from_arrays(noisy, type=table.schema.field(1).type)
                writer.write_table(part.set_column(1, table.schema.field(1), column))
        for classes in (data.classes[:10], data.classes):
            process("image", few, *label_options(classes))
            rates = {
                suffix: count
                / process(
                    "image",
                    many,
                    *label_options(classes),
                    "-o",
                    f"{folder}/{len(classes)}.{suffix}",
                )[0]
                for suffix in ("jsonl", "csv", "parquet")
            }
            report(f"{len(classes)} classes", **rates)


if __name__ == "__main__":
    main(__doc__, memory, vectors)
