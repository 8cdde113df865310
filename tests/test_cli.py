import csv
import json
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).parents[1]
ZORSE = Path(sys.executable).with_name("zorse")
LABELS = ["-l", "billing", "-l", "bug report"]
TABLE = """id,subject,body,status
007,Charged,I was charged twice,open
008,Crash,The app crashes at once,=done
009,,,new
"""


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_pipe_gets_json_lines(cli):
    status, output, _ = cli("text", "I was charged twice", *LABELS, "--top", 1)
    (row,) = lines(output)
    assert status == 0
    assert list(row) == ["text", "prediction", "score", "familiarity", "status", "top", "error"]
    assert row["top"] == [{"label": "billing", "score": row["score"]}]


def test_a_terminal_gets_a_table_of_plain_text(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "160")
    _, output, _ = cli(
        "text", "[red]charged\x1b[2J twice", "Otters sleep by the river", *LABELS, "--unknown"
    )
    assert "[red]charged [2J twice" in output
    assert "billing" in output and "none of these" in output


@pytest.mark.parametrize(
    ("absent", "extra", "words"),
    [
        ("uvicorn", "serve", ["serve"]),
        ("jinja2", "plot", ["evaluate", "in.csv", "--report", "r.html"]),
        ("matplotlib", "plot", ["compare", "in.csv", "--report", "r.html"]),
        ("ray", "ray", ["text", "a", *LABELS, "--ray", "auto"]),
    ],
)
def test_a_missing_extra_names_its_install_command(absent, extra, words, tmp_path):
    program = f"import sys; sys.modules[{absent!r}] = None; from zorse.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, *words], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 2
    assert done.stderr.endswith(f'{sys.executable} -m pip install "zorse[{extra}]"\n')


def test_a_table_keeps_its_own_columns(cli):
    Path("in.csv").write_text(TABLE)
    status, _, errors = cli(
        "text", "-i", "in.csv", "--column", "Subject", "--column", "body", *LABELS, "-o", "out.csv"
    )
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert (status, errors) == (0, "zorse: 2 classified, 1 unknown. Wrote out.csv.\n")
    assert [(r["id"], r["status"], r["prediction"], r["zorse_status"]) for r in rows] == [
        ("007", "open", "billing", "unseen"),
        ("008", "'=done", "bug report", "unseen"),
        ("009", "new", "", "unknown"),
    ]
    assert json.loads(rows[0]["top"])[0]["label"] == "billing"


def test_parquet_keeps_its_types(cli):
    table = pa.table(
        {"text": ["charged twice"], "at": pa.array([1], pa.timestamp("ns")), "tags": [[1, 2]]}
    )
    pq.write_table(table, "in.parquet")
    assert cli("text", "-i", "in.parquet", *LABELS, "--multi-label", "-o", "out.parquet")[0] == 0
    written = pq.read_table("out.parquet")
    assert written.select(table.column_names).equals(pq.read_table("in.parquet"))
    assert written["prediction"].to_pylist() == [["billing"]]
    assert (
        lines(cli("text", "-i", "in.parquet", *LABELS)[1])[0]["at"]
        == "1970-01-01 00:00:00.000000001"
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["hello"], "no classes"),
        (["hello", "-l", "a", "-l", "a"], "given twice"),
        (LABELS, "nothing to classify"),
        (["in.csv", *LABELS], "use -i in.csv"),
        (["-i", "absent.csv", *LABELS], "no file or folder absent.csv"),
        (["-i", "in.csv", "--column", "nope", *LABELS], "'id', 'subject', 'body', 'status'"),
        (["-i", "in.csv", *LABELS, "-o", "in.csv", "--overwrite"], "is an input"),
        (["hello", *LABELS, "-o", "in.csv"], "add --overwrite"),
        (["hello", *LABELS, "-o", "out.doc"], "must end in .csv"),
        (["hello", *LABELS, "--coverage", "0.9"], "--calibrate"),
        (["hello", "--classifier", "in.csv"], "not a saved zorse classifier"),
    ],
)
def test_a_call_that_cannot_start_says_why(cli, words, message):
    Path("in.csv").write_text(TABLE)
    status, output, errors = cli("text", *words)
    assert (status, output) == (2, "")
    assert message in errors
    assert Path("in.csv").read_text() == TABLE


def test_standard_input_is_answered_as_it_comes():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([ZORSE, "text", "-i", "-", *LABELS], **pipes) as process:
        for text, label in [("I was charged twice", "billing"), ("It crashes", "bug report")]:
            print(text, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["prediction"] == label
    assert process.returncode == 0


def test_a_folder_of_photos(cli, photos):
    for name, photo in photos.items():
        Path("photos", name).mkdir(parents=True)
        photo.save(f"photos/{name}/1.JPG")
    assert cli("image", "--examples", "photos", "--save", "c.zorse")[0] == 0
    for name in ("broken.png", "notes.txt", ".hidden.jpg"):
        Path("photos", name).write_text("no image")
    status, output, errors = cli(
        "image", "photos", "--classifier", "c.zorse", "--adapt", "--explain"
    )
    rows = lines(output)
    assert [(row["prediction"], row["status"]) for row in rows] == [
        (None, "error"),
        ("flower", "seen"),
        ("pagoda", "seen"),
    ]
    assert rows[1]["explanation"].startswith("flower (")
    assert status == 1 and "1 unreadable, 2 hidden or of another kind" in errors


def test_a_table_of_paths_with_boxes_and_heat_maps(cli, photos, tiny_model):
    Path("job").mkdir()
    photos["flower"].save("job/a.png")
    Path("job/list.csv").write_text(
        "Path,left,top,right,bottom\na.png,0,0,99,99\na.png,,,,\na.png,5,5,5,5\n"
    )
    _, output, _ = cli(
        "image",
        "-i",
        "job/list.csv",
        "-l",
        "a",
        "-l",
        "b",
        "--model",
        tiny_model("clip"),
        "--heat-maps",
        "heat",
    )
    cropped, whole, empty = lines(output)
    assert cropped["score"] != whole["score"] and "holds no part" in empty["error"]
    assert sorted(path.name for path in Path("heat").iterdir()) == ["a.heat-2.png", "a.heat.png"]
